// An operator as a process: replicas, signals and exits. These share the control plane of examples.test.ts.
import * as assert from 'uvu/assert';
import { SimpleMath } from '../../generated/clients/math.io/v1/index.js';
import { Lease } from '../../lib/k8s/coordination/v1.js';
import { eventually } from '../support/cluster.js';
import { runExample } from './operator-process.js';

export function processCases(test) {
  test('the leader is killed, the next is frozen and resumed, and the last is asked to stop', async ({ scene }) => {
    const maths = scene.admin.client(SimpleMath);
    const lease = {
      CRDGEN_LEASE_NAME: 'math',
      CRDGEN_LEASE_NAMESPACE: scene.namespace,
      CRDGEN_LEASE_DURATION_SECONDS: '5',
    };
    const startStandby = async () => {
      const replica = runExample(scene, 'simple-math', lease);
      await replica.logged(/Waiting for the lease/);
      return replica;
    };
    let round = 0;
    const change = async () => {
      const spec = { number1: ++round, number2: 10, operation: 'add' };
      for (const name of ['kept', `round-${round}`]) await maths.apply({ metadata: { name }, spec });
      if (round > 1) await maths.delete(`round-${round - 1}`);
    };
    const converged = () =>
      eventually(async () =>
        assert.equal(
          (await maths.list()).items.map(({ status }) => status?.result),
          [round + 10, round + 10],
        ),
      );

    const first = await startStandby();
    await change();
    await converged();
    const second = await startStandby();
    assert.not.match(second.output(), 'Started');
    first.signal('SIGKILL');
    await change();
    await converged();
    await second.logged(/Became the leader/);

    const third = await startStandby();
    second.signal('SIGSTOP');
    await change();
    await third.logged(/Became the leader/);
    await converged();
    // What the frozen one has yet to read from its watch is out of date by the time that it wakes.
    await change();
    await converged();
    const { items: before } = await maths.list();
    second.signal('SIGCONT');
    assert.is(await second.exitCode(), 1);
    assert.match(second.output(), /"level":"error".*Lost the lease/);
    assert.equal((await maths.list()).items, before);

    third.signal('SIGTERM');
    assert.is(await third.exitCode(), 0);
    assert.match(third.output(), /Shutting down.*Freed the lease.*Stopped/s);
    const { holderIdentity, leaseTransitions } = (await scene.admin.client(Lease).get('math')).spec;
    assert.equal([holderIdentity, leaseTransitions], ['', 2]);
  });

  test('without credentials, or with a bad setting, it says so in one line and exits 1', async ({ scene }) => {
    for (const [env, message] of [
      [{ KUBECONFIG: `${scene.plane.folder}/missing` }, /^No credentials: KUBECONFIG is/],
      [{ CRDGEN_PROBE_PORT: 'http' }, /^CRDGEN_PROBE_PORT must be a port number/],
    ] as const) {
      const operator = runExample(scene, 'box', env);
      assert.is(await operator.exitCode(), 1);
      const { msg, error } = JSON.parse(operator.output());
      assert.match(msg, message);
      assert.is(error, undefined);
    }
  });
}
