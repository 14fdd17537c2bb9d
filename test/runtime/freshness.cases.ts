// A controller never acts on what is no longer true.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { defineController, generationChanged, ownerReference } from '../../lib/runtime/index.js';
import { eventually } from '../support/cluster.js';
import { fetchText, gate, inBatches, namesOf, runWidgets } from './support/harness.js';
import { testKind, Widget } from './support/widget.js';

export function freshnessCases(test) {
  test("a standby whose watch went silent does not undo its predecessor's work", async ({ scene, widgets }) => {
    const maps = scene.admin.client(ConfigMap);
    const replica = (seen: string[], options = {}) => {
      const reconcile = async ({ metadata: { name }, spec }, { applyOwned }) => {
        await applyOwned(ConfigMap, { metadata: { name }, data: { note: spec.note } });
        seen.push(`${name} ${spec.note}`);
      };
      return runWidgets(scene, { owns: [ConfigMap], reconcile }, { leaderElection: { name: 'lock' }, ...options });
    };
    const [first, second]: string[][] = [[], []];
    for (const name of ['doomed', 'kept']) await widgets.create({ metadata: { name }, spec: { note: 'old' } });
    const leader = await replica(first);
    await eventually(() => first.includes('kept old'));
    const { proxy, connection } = await scene.relayed();
    await replica(second, { connection });
    await eventually(() => proxy.openWatches === 2);
    proxy.silenceWatches();
    await widgets.delete('doomed');
    await widgets.patch('kept', { spec: { note: 'new' } });
    await eventually(() => first.includes('kept new'));
    await maps.delete('doomed');

    await leader.manager.stop();
    await eventually(() => second.length > 0);
    assert.is(second[0], 'kept new');
    assert.equal(namesOf((await maps.list()).items), ['kept']);
  });

  test('a reconcile sees every write of earlier ones while the watches are silent', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    const { resource: Part, crd } = testKind('Part');
    await scene.plane.installCrds(crd);
    const labels = { cached: 'yes' };
    const make = (parts, metadata, widget) =>
      parts.create({
        metadata: { labels, ...metadata, ownerReferences: [ownerReference(widget)] },
        spec: { replicas: 1 },
      });
    const steps: [(parts, widget) => Promise<unknown>, string][] = [
      [(parts, widget) => make(parts, { name: 'a' }, widget), 'a1'],
      [(parts) => parts.patch('a', { spec: { replicas: 2 } }), 'a2'],
      [(parts) => parts.patch('a', { spec: { replicas: 9 } }, { dryRun: true }), 'a2'],
      [(parts) => parts.scale('a', 3), 'a3'],
      [(parts) => parts.patch('a', { metadata: { labels: null } }), ''],
      [(parts) => parts.patch('a', { metadata: { labels } }), 'a3'],
      [(parts) => parts.delete('a'), ''],
      [(parts, widget) => make(parts, { name: 'a', finalizers: ['example.com/hold'] }, widget), 'a1'],
      [(parts, widget) => make(parts, { name: 'b' }, widget), 'a1 b1'],
      [(parts) => parts.deleteCollection(), 'a1 going'],
      [(parts) => parts.patch('a', { metadata: { finalizers: null } }), ''],
    ];
    const views: string[] = [];
    const describe = ({ metadata, spec }) =>
      metadata.name + spec.replicas + (metadata.deletionTimestamp ? ' going' : '');
    async function reconcile(widget, { owned, client }) {
      if (views.length === 0) await eventually(() => proxy.openWatches === 2).then(() => proxy.silenceWatches());
      const step = steps[views.push(owned(Part).map(describe).join(' ')) - 1];
      await step?.[0](client(Part), widget);
      if (step) return { requeueAfterMs: 0 };
    }
    await widgets.create({ metadata: { name: 'w' } });
    const selectors = [{ resource: Part, labelSelector: 'cached in (yes)' }];
    await runWidgets(scene, { owns: [Part], reconcile }, { connection, selectors });
    await eventually(() => views.length > steps.length);
    assert.equal(views, ['', ...steps.map(([, view]) => view)]);
  });

  test('a generateName child is made once, though the watch lags and answers are lost', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    let creates = 0;
    proxy.lagMs = 300;
    proxy.fault = ({ method }) => method === 'POST' && ++creates % 5 === 0 && 'lose';
    await inBatches(20, (i) => widgets.create({ metadata: { name: `w${i}` } }));
    const settled = new Set();
    async function reconcile(widget, { owned, client }) {
      if (owned(ConfigMap).length > 0) return void settled.add(widget.metadata.name);
      await client(ConfigMap).create({ metadata: { generateName: 'c-', ownerReferences: [ownerReference(widget)] } });
      return { requeueAfterMs: 0 };
    }
    await runWidgets(scene, { owns: [ConfigMap], workers: 4, reconcile }, { connection });
    await eventually(() => settled.size === 20);
    assert.is((await scene.admin.client(ConfigMap).list()).items.length, 20);
  });

  test('a list brings a default that the CRD has gained', async ({ scene, plane }) => {
    const { resource, crd } = testKind('Grower');
    await plane.installCrds(crd);
    const growers = scene.admin.client(resource);
    await growers.create({ metadata: { name: 'a' }, spec: {} });
    const { proxy, connection } = await scene.relayed();
    const notes: unknown[] = [];
    const reconcile = ({ spec }) => void notes.push(spec.note);
    await runWidgets(scene, { for: resource, when: [generationChanged], reconcile }, { connection });
    await eventually(() => notes.length === 1);
    const path = `/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/note/default`;
    await scene.admin.request('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`, {
      body: [{ op: 'add', path, value: 'gained' }],
      contentType: 'application/json-patch+json',
    });
    await eventually(async () => (await growers.list()).items[0].spec.note === 'gained');
    await eventually(() => (proxy.expireWatches(), notes.includes('gained')));
  });

  test('the signal aborts when the finalizer is removed by force', async ({ scene, widgets }) => {
    const steps: string[] = [];
    const finalize = async ({ metadata }, { signal }) => {
      steps.push(`${metadata.name} waits`);
      await once(signal, 'abort');
      steps.push(`${metadata.name} aborted`);
    };
    await runWidgets(scene, { reconcile() {}, finalizer: { name: 'example.com/ours', finalize } });
    for (const [name, left] of [
      ['alone', []],
      ['held', ['example.com/other']],
    ] as const) {
      await widgets.create({ metadata: { name, finalizers: [...left, 'example.com/ours'] } });
      await widgets.delete(name);
      await eventually(() => steps.includes(`${name} waits`));
      await widgets.patch(name, { metadata: { finalizers: left } });
      await eventually(() => steps.includes(`${name} aborted`));
    }
  });

  test('a blind cache shows in probes, metrics and logs, and is not acted on', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    const notes: string[] = [];
    await widgets.create({ metadata: { name: 'a' }, spec: { note: 'old' } });
    const reconcile = ({ spec }) => (notes.push(spec.note), { requeueAfterMs: 5 });
    const { manager, logged } = await runWidgets(scene, { reconcile }, { connection, probePort: 0, metricsPort: 0 });
    const [readiness, metrics] = [
      () => fetchText(manager.ports.probes, '/readyz'),
      () => fetchText(manager.ports.metrics, '/metrics'),
    ];
    await eventually(() => notes.length > 0 && proxy.openWatches === 1);
    assert.match(await metrics(), /^crdgen_watch_healthy{resource="widgets.test.example.com",.*} 1$/m);

    proxy.fault = () => ({ code: 403 });
    proxy.breakWatches();
    await logged(/"ageMs":\d+.*Not allowed to list and watch/);
    await logged(/Paused until widgets/);
    notes.length = 0;
    await widgets.patch('a', { spec: { note: 'new' } });
    assert.is(await readiness(), '503 not watching widgets.test.example.com\n');
    for (const line of [
      /^crdgen_watch_healthy{.*} 0$/m,
      /^crdgen_watch_age_seconds{.*} \d/m,
      /^crdgen_watch_failures_total{.*} [1-9]/m,
    ]) {
      assert.match(await metrics(), line);
    }
    // An open watch is not yet one that has brought what was missed.
    proxy.lagMs = 200;
    proxy.fault = () => undefined;
    await eventually(() => notes.length > 0);
    assert.is(notes[0], 'new');
    assert.is(await readiness(), '200 ok\n');
  });

  test('a synchronous call keeps the lease, and a stuck process loses it and writes no more', async ({
    scene,
    widgets,
    plane,
  }) => {
    const leaderElection = { name: 'lock', leaseDurationMs: 7500 };
    // Blocks until a byte comes on its standard input.
    const program = `
      import { readSync, writeSync } from 'node:fs';
      import { defineController, runManager } from '${new URL('../../dist/lib/runtime/index.js', import.meta.url)}';
      const reconcile = async ({ metadata }, { setStatus }) => {
        writeSync(1, '<' + metadata.name + '>');
        readSync(0, Buffer.alloc(1));
        await setStatus({ by: 'blocked' });
      };
      const controllers = [defineController({ for: ${JSON.stringify(Widget)}, reconcile })];
      await runManager({ controllers, namespaces: ['${scene.namespace}'], leaderElection: ${JSON.stringify(leaderElection)} });`;
    const env = { KUBECONFIG: plane.writeKubeconfig({ namespace: scene.namespace }) };
    const child = spawn(process.execPath, ['--input-type=module', '-e', program], { env });
    scene.atEnd(() => child.kill('SIGKILL'));
    const [exited, output] = [once(child, 'exit'), [] as string[]];
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => output.push(String(bytes)));

    await widgets.create({ metadata: { name: 'slow' } });
    await eventually(() => output.join('').includes('<slow>'));
    await sleep(5500); // 11 of 15 seconds.
    child.stdin.write('.');
    await eventually(async () => (await widgets.get('slow')).status?.by === 'blocked' || child.exitCode !== null);
    assert.is(child.exitCode, null, output.join(''));

    await widgets.create({ metadata: { name: 'stuck' } });
    await eventually(() => output.join('').includes('<stuck>'));
    const tookOver = gate();
    await scene.manage({ controllers: [defineController({ for: Widget, reconcile: tookOver.open })], leaderElection });
    await tookOver.opened;
    child.stdin.write('.');
    assert.equal(await exited, [1, null]);
    assert.is((await widgets.get('stuck')).status, undefined);
  });
}
