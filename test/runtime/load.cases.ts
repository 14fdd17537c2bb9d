// A controller under load, and when its reconciles fail.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { Event } from '../../lib/k8s/core/v1.js';
import { findCondition, TerminalError } from '../../lib/runtime/index.js';
import { eventually } from '../support/cluster.js';
import { gate, inBatches, runWidgets } from './support/harness.js';
import { Widget } from './support/widget.js';

const onError = (error, _, { setCondition }) =>
  setCondition({ type: 'Ready', status: false, reason: error.reason ?? 'Failed', message: error.message });

export function loadCases(test) {
  test('new and edited objects go before the unchanged ones of a start', async ({ scene, widgets }) => {
    await inBatches(20, async (i) => {
      await widgets.create({ metadata: { name: `w${i}` } });
      await widgets.patchStatus(`w${i}`, { observedGeneration: 1 });
    });
    await widgets.patch('w8', { spec: { note: 'edited while no operator ran' } });
    const [seen, release] = [[] as string[], gate()];
    let cache;
    async function reconcile({ metadata }, context) {
      cache = context.cache;
      seen.push(metadata.name);
      await release.opened;
    }
    await runWidgets(scene, { reconcile });
    await eventually(() => seen.length === 1);
    await widgets.patch('w9', { spec: { size: 1 } });
    await widgets.create({ metadata: { name: 'z' } });
    await eventually(() => cache.get(Widget, 'z') !== undefined).finally(release.open);
    await eventually(() => seen.length === 21);
    assert.equal(seen.slice(0, 3), ['w8', 'w9', 'z']);
  });

  test('an outage costs a bounded number of requests and log lines, and ends at once', async ({ scene, widgets }) => {
    await inBatches(100, (i) => widgets.create({ metadata: { name: `w${i}` } }));
    const { proxy, connection } = await scene.relayed();
    proxy.fault = ({ method }) => method === 'PATCH' && { code: 503 };
    const started = performance.now();
    const reconcile = (_, { setStatus }) => setStatus({ done: true });
    const { lines, manager } = await runWidgets(scene, { workers: 8, reconcile }, { connection });
    const writes = () => proxy.requests.filter(({ method }) => method === 'PATCH').length;
    await eventually(() => writes() >= 150);
    await sleep(1000);
    assert.ok(writes() <= 150 + (performance.now() - started) / 100, `${writes()} requests`);
    proxy.fault = () => undefined;
    await eventually(async () => (await widgets.list()).items.every(({ status }) => status?.done));
    await manager.stop();
    const errors = lines.filter(({ level }) => level === 'error');
    assert.ok(errors.length <= 11 * Math.ceil((performance.now() - started) / 10_000), `${errors.length} lines`);
    assert.ok(errors.some(({ msg }) => /^\d+ more failures had the same cause/.test(msg)));
  });

  test('a failed reconcile waits as long as Retry-After asks', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    proxy.fault = ({ method }) => method === 'PATCH' && { code: 503, headers: { 'retry-after': '120' } };
    await widgets.create({ metadata: { name: 'a' } });
    const { logged } = await runWidgets(
      scene,
      { reconcile: (_, { setStatus }) => setStatus({ a: 1 }) },
      { connection },
    );
    assert.ok((await logged(/Reconcile failed/)).retryInMs >= 120_000);
  });

  test('similar Events are combined, and an object gets a limited burst', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    await widgets.create({ metadata: { name: 'a' } });
    let runs = 0;
    function reconcile(_, { recordEvent }) {
      recordEvent('Normal', 'Tried', `Attempt ${++runs}`);
      if (runs > 20) recordEvent('Normal', `Reason${runs}`, 'Each is of its own sort.');
      if (runs < 100) return { requeueAfterMs: 1 };
      recordEvent('Warning', 'GaveUp', 'Warnings have a burst of their own.');
    }
    const { manager } = await runWidgets(scene, { reconcile }, { connection });
    await eventually(() => runs === 100);
    const events = scene.admin.client(Event);
    await eventually(async () => (await events.list()).items.some(({ reason }) => reason === 'GaveUp'));
    await manager.stop();
    const tried = (await events.list()).items.filter(({ reason }) => reason === 'Tried');
    const combined = tried.filter(({ message }) => message.startsWith('(combined from similar events): Attempt'));
    assert.equal([tried.length, combined.length], [10, 1]);
    assert.is(proxy.requests.filter(({ url }) => url.includes('/events')).length, 26);
  });

  test('onError puts a failure on the object, and a TerminalError waits for an edit', async ({ scene, widgets }) => {
    const runs: string[] = [];
    async function reconcile({ spec: { note } }, { setCondition, signal }) {
      runs.push(note);
      if (note === 'terminal') throw new TerminalError('No such region.', { reason: 'UnknownRegion' });
      if (note === 'passing') return Promise.reject('Not even an Error.');
      if (note === 'slow') await once(signal, 'abort').then(() => signal.throwIfAborted());
      await setCondition({ type: 'Ready', status: true, reason: 'Done' });
    }
    const { lines } = await runWidgets(scene, { reconcile, onError, timeoutMs: 1500 });
    const shows = async (note, expected) => {
      const { generation } = (await widgets.apply({ metadata: { name: 'a' }, spec: { note } })).metadata;
      await eventually(async () => {
        const { status, reason, message, observedGeneration } = findCondition<any>(await widgets.get('a'), 'Ready');
        assert.equal([`${status} ${reason} ${message}`, observedGeneration], [expected, generation]);
      });
    };
    await shows('fine', 'True Done ');
    await shows('terminal', 'False UnknownRegion No such region.');
    const failure = await eventually(() => lines.findLast(({ error }) => error?.name === 'TerminalError') ?? false);
    assert.is(failure.retryInMs, undefined);
    await shows('passing', 'False Failed Not even an Error.');
    await eventually(() => runs.filter((note) => note === 'passing').length > 2);
    await shows('slow', 'False Failed The reconcile took more than 1500 ms.');
    await shows('fine', 'True Done ');
  });

  test('a terminal failure is retried until onError has reported it, and onError can set the delay', async ({
    scene,
    widgets,
  }) => {
    await widgets.create({ metadata: { name: 'a' } });
    let reports = 0;
    const { logged } = await runWidgets(scene, {
      reconcile: () => Promise.reject(new TerminalError('Wrong.')),
      onError: () => (++reports === 1 ? Promise.reject(new Error('No pager.')) : { requeueAfterMs: 654_321 }),
    });
    await logged(/No pager.*onError failed/);
    await logged(/"retryInMs":654321/);
  });
}
