// The manager, in this process. These share the control plane of controller.test.ts.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { Lease } from '../../lib/k8s/coordination/v1.js';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { defineController } from '../../lib/runtime/index.js';
import { eventually } from '../support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { failureOf, fetchText, gate } from './support/harness.js';
import { Widget } from './support/widget.js';

const controllersWith = (reconcile) => [defineController({ for: Widget, reconcile })];
const idle = controllersWith(() => {});

export function managerCases(test) {
  test('only the leader runs tasks, restarts one that throws, and keeps the lease until they end', async ({
    scene,
  }) => {
    const steps: string[] = [];
    const replica = (identity) => {
      let attempts = 0;
      const task = async ({ connection, signal }) => {
        if (++attempts === 1) throw new Error('first try');
        await connection.client(ConfigMap).create({ metadata: { name: identity } });
        steps.push(`${identity} starts`);
        await sleep(600_000, undefined, { signal }).catch(() => sleep(700));
        steps.push(`${identity} ends`);
      };
      return scene.manage({ tasks: [task], leaderElection: { name: 'tasks', identity } });
    };
    const first = await replica('a');
    await first.logged(/first try.*A task failed/);
    await eventually(() => steps.length === 1);
    await (await replica('b')).logged(/Waiting for the lease/);
    await first.manager.stop();
    assert.equal(steps, ['a starts', 'a ends']);
    await eventually(() => steps[2] === 'b starts');
  });

  test('custom readiness checks are named when they fail', async ({ scene }) => {
    let isUp = false;
    const readinessChecks = { flag: () => isUp, database: async () => assert.ok(isUp, 'no route') };
    const { manager } = await scene.manage({ tasks: [() => {}], readinessChecks, probePort: 0 });
    assert.is(await fetchText(manager.ports.probes, '/readyz'), '503 flag: not ready\ndatabase: no route\n');
    isUp = true;
    assert.is(await fetchText(manager.ports.probes, '/readyz'), '200 ok\n');
  });

  test('controllers share one informer for each kind, and an unchanged status is not written', async ({
    scene,
    widgets,
  }) => {
    await widgets.create({ metadata: { name: 'a' } });
    let runs = 0;
    const reconcile = async (_, { setStatus }) => {
      await setStatus({ nested: { same: true }, absent: undefined });
      if (++runs < 3) return { requeueAfterMs: 1 };
    };
    const failing = defineController({
      name: 'failing',
      for: Widget,
      workers: 3,
      reconcile: () => Promise.reject('no'),
    });
    const { manager } = await scene.manage({ controllers: [...controllersWith(reconcile), failing], metricsPort: 0 });
    await eventually(async () => {
      const text = await fetchText(manager.ports.metrics, '/metrics');
      for (const line of [
        /^controller_runtime_reconcile_total{controller="widget",result="success"} 1$/m,
        /^controller_runtime_reconcile_total{controller="widget",result="requeue_after"} 2$/m,
        /^controller_runtime_reconcile_errors_total{controller="failing"} [1-9]/m,
        /^controller_runtime_reconcile_time_seconds_count{controller="widget"} 3$/m,
        /^controller_runtime_max_concurrent_reconciles{controller="failing"} 3$/m,
        /^workqueue_depth{name="widget",controller="widget"} 0$/m,
        /^workqueue_adds_total{name="widget",controller="widget"} 3$/m,
        /^rest_client_requests_total{code="200",method="GET",host=".*"} 2$/m,
        /^rest_client_requests_total{code="200",method="PATCH",host=".*"} 1$/m,
        /^process_cpu_seconds_total /m,
      ]) {
        assert.match(text, line);
      }
    });
  });

  test('a 403 is a clear message, a failing readiness probe and a retry', async ({ scene, widgets }) => {
    const token = await scene.newAccountToken();
    const { manager, logged, lines } = await scene.manage({
      connection: await scene.connect({ token }),
      controllers: controllersWith((_, { setStatus }) => setStatus({ done: true })),
      probePort: 0,
    });
    const probe = (urlPath) => fetchText(manager.ports.probes, urlPath);
    assert.match((await logged(/Not allowed to list and watch widgets.test/)).error.message, 'cannot list resource');
    assert.is(await probe('/healthz'), '200 ok\n');
    assert.is(await probe('/readyz?verbose'), '503 waiting to list widgets.test.example.com\n');
    assert.is(await probe('/metrics'), '404 not found\n');

    await widgets.create({ metadata: { name: 'a' } });
    await scene.grant([
      { apiGroups: [Widget.group], resources: ['widgets'], verbs: ['get', 'list', 'watch'] },
      { apiGroups: [Widget.group], resources: ['widgets/status'], verbs: ['patch'] },
    ]);
    await eventually(async () => (await widgets.get('a')).status.done);
    assert.is(await probe('/readyz'), '200 ok\n');
    assert.not.match(JSON.stringify(lines), token);
    assert.match(
      (await failureOf(scene.manage({ controllers: idle, probePort: manager.ports.probes }))).message,
      /Cannot serve/,
    );
  });

  test('a stop drains running work before it frees the lease', async ({ scene, widgets }) => {
    const [started, release] = [gate(), gate()];
    const leaderElection = (identity) => ({ name: 'lock', identity, leaseDurationMs: 30_000 });
    const reconcile = async (_, { setStatus }) => {
      started.open();
      await release.opened;
      await setStatus({ finished: true });
    };
    await widgets.create({ metadata: { name: 'a' } });
    await widgets.create({ metadata: { name: 'b' } });
    const options = { controllers: controllersWith(reconcile), leaderElection: leaderElection('first'), probePort: 0 };
    const { manager } = await scene.manage(options);
    await started.opened;
    const lease = async () => (await scene.admin.client(Lease).get('lock')).spec;

    const stopped = manager.stop();
    assert.is(await fetchText(manager.ports.probes, '/readyz'), '503 shutting down\n');
    assert.is((await lease()).holderIdentity, 'first');
    release.open();
    await Promise.all([stopped, manager.done]);
    assert.equal(
      (await widgets.list()).items.map(({ status }) => status),
      [{ finished: true }, undefined],
    );
    assert.is((await lease()).holderIdentity, '');

    const second = await scene.manage({ controllers: idle, leaderElection: leaderElection('second'), metricsPort: 0 });
    await eventually(() => second.manager.isLeader, { timeoutMs: 20_000 });
    const { holderIdentity, leaseDurationSeconds, leaseTransitions } = await lease();
    assert.equal([holderIdentity, leaseDurationSeconds, leaseTransitions], ['second', 30, 1]);
    assert.match(
      await fetchText(second.manager.ports.metrics, '/metrics'),
      'leader_election_master_status{name="lock"} 1',
    );
  });

  test('the lease passes to client-go, in kube-controller-manager, and back', async ({ scene, plane }) => {
    const elect = (identity) =>
      scene.manage({ controllers: idle, leaderElection: { name: 'lock', identity, leaseDurationMs: 9000 } });
    const lease = async () => (await scene.admin.client(Lease).get('lock')).spec;
    const first = await elect('first');
    await eventually(() => first.manager.isLeader);
    const rival = spawn(path.join(plane.binaries, 'kube-controller-manager'), [
      `--kubeconfig=${plane.kubeconfig}`,
      '--controllers=ttl-controller',
      '--secure-port=0',
      '--leader-elect-resource-name=lock',
      `--leader-elect-resource-namespace=${scene.namespace}`,
      '--leader-elect-lease-duration=4s',
      '--leader-elect-renew-deadline=3s',
      '--leader-elect-retry-period=200ms',
      '--v=4',
    ]);
    scene.atEnd(() => rival.kill('SIGKILL'));
    let output = '';
    rival.stderr.on('data', (chunk) => (output += chunk));
    await eventually(() => /held by.*first/.test(output));
    await first.manager.stop();
    await eventually(async () => !['', 'first'].includes((await lease()).holderIdentity));

    const started = performance.now();
    const last = await elect('last');
    rival.kill('SIGKILL');
    await eventually(() => last.manager.isLeader);
    assert.ok(performance.now() - started >= 4000);
    assert.is((await lease()).leaseTransitions, 2);
  });

  test('a stop aborts work that runs out of time', async ({ scene, widgets }) => {
    const started = gate();
    const reconcile = (_, { signal }) => (started.open(), sleep(600_000, undefined, { signal }));
    await widgets.create({ metadata: { name: 'a' } });
    const { manager, logged } = await scene.manage({ controllers: controllersWith(reconcile), shutdownTimeoutMs: 10 });
    await started.opened;
    await manager.stop();
    await logged(/The manager is shutting down/);
  });

  test('a leader that is cut off stops, and can write no more, before the other starts', async ({
    scene,
    widgets,
    plane,
  }) => {
    const proxy = await startFaultProxy(plane.url);
    scene.atEnd(proxy.close);
    const order: string[] = [];
    const leaderElection = { name: 'lock', leaseDurationMs: 4000 };
    const stubborn = async (_, { signal, client }) => {
      order.push('first works');
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      proxy.state.refusing = false;
      order.push((await failureOf(client(ConfigMap).create({ metadata: { name: 'late' } }))).message);
    };
    await widgets.create({ metadata: { name: 'a' } });
    const first = await scene.manage({
      connection: await scene.connect(proxy),
      controllers: controllersWith(stubborn),
      leaderElection,
    });
    const lost = failureOf(first.manager.done);
    await eventually(() => order.length === 1);
    await scene.manage({ controllers: controllersWith(() => void order.push('second works')), leaderElection });

    proxy.state.refusing = true;
    proxy.reset();
    await eventually(() => order.length === 3);
    assert.equal(order, ['first works', (await lost).message, 'second works']);
    assert.match(order[1], /Lost the lease .*lock: it was not renewed in time/);
  });
}
