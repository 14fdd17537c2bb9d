import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { ConfigMap, Event } from '../../lib/k8s/core/v1.js';
import { defineIndex, generationChanged, labelsChanged } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { managerCases } from './manager.cases.js';
import { gate, inBatches, runWidgets as run, withScenes, type Scene } from './support/harness.js';
import { testKind, Widget, widgetCrd } from './support/widget.js';

const planet = testKind('Planet', { scope: 'Cluster' });
const test = clusterSuite<{ scene: Scene; widgets: any }>('controller', { crds: [widgetCrd, planet.crd] });
withScenes(test);
test.before.each((context) => void (context.widgets = context.scene.admin.client(Widget)));

const statusOf = (widgets, name, check = (_status) => true) =>
  eventually(async () => {
    const { status } = await widgets.get(name);
    return status !== undefined && check(status) && status;
  });
const errorsIn = (lines) => lines.filter(({ level }) => level === 'error');

/** Events arrive in order, so once a new object is reconciled, all that came before it has been seen. */
async function settle(widgets, seen: string[]) {
  const { name } = (await widgets.create({ metadata: { generateName: 'marker-' } })).metadata;
  await eventually(() => seen.includes(name));
}

test("its own status writes don't loop it, while another's is put right", async ({ scene, widgets }) => {
  const seen: string[] = [];
  await run(scene, {
    async reconcile({ metadata: { name } }, { setStatus, client }) {
      await setStatus({ stamp: Math.random() });
      await client(Widget).patchStatus(name, { other: Math.random() });
      seen.push(name);
    },
  });
  await widgets.create({ metadata: { name: 'a' } });
  await eventually(() => seen.includes('a'));
  await settle(widgets, seen);
  assert.is(seen.filter((name) => name === 'a').length, 1);

  await widgets.patchStatus('a', { stamp: 'tampered' });
  await statusOf(widgets, 'a', ({ stamp }) => stamp !== 'tampered');
});

test('a change during a reconcile is reconciled after it, never beside it', async ({ scene, widgets }) => {
  const active = new Set<string>();
  const [allBusy, release] = [gate(), gate()];
  let overlaps = 0;
  await inBatches(6, (i) => widgets.create({ metadata: { name: `w${i}` }, spec: { size: 0 } }));
  await run(scene, {
    workers: 4,
    async reconcile({ metadata: { name }, spec }, { setStatus }) {
      if (active.has(name) || active.size === 4) overlaps++;
      if (active.add(name).size === 4) allBusy.open();
      await release.opened;
      await setStatus({ size: spec.size }).finally(() => active.delete(name));
    },
  });
  await allBusy.opened;
  await inBatches(6, (i) => widgets.patch(`w${i}`, { spec: { size: 1 } }));
  release.open();
  // Back and forth, so that a stale cached status would often look as if it needed no write.
  await inBatches(6, async (i) => {
    for (const size of [0, 1, 0, 1, 0, 1]) await widgets.patch(`w${i}`, { spec: { size } });
  });
  await eventually(async () => (await widgets.list()).items.every(({ status }) => status?.size === 1));
  assert.is(overlaps, 0);
});

test('while the watch lags, it reads its own writes and writes to no successor', async ({ scene, widgets }) => {
  const { proxy, connection } = await scene.relayed();
  const [lagging, replaced, counts] = [gate(), gate(), [] as number[]];
  let outcome: string | undefined;
  async function reconcile({ status: { count = 0 } = {} }, { setStatus }) {
    counts.push(count);
    await (count < 3 ? lagging : replaced).opened;
    await setStatus({ count: count + 1 }).catch((error) => (outcome = error.name));
    if (!outcome) return { requeueAfterMs: 0 };
  }
  const { logged } = await run(scene, { reconcile }, { connection });
  await logged(/Started/);
  await widgets.create({ metadata: { name: 'a' } });
  await eventually(() => counts.length === 1);
  proxy.silenceWatches();
  lagging.open();
  await eventually(() => assert.equal(counts, [0, 1, 2, 3]));

  await widgets.delete('a');
  await widgets.create({ metadata: { name: 'a' } });
  replaced.open();
  await eventually(() => outcome === 'ObjectGoneError');
  assert.is((await widgets.get('a')).status, undefined);
});

test('a reconciler cannot corrupt the cache', async ({ scene, widgets }) => {
  const notes: string[] = [];
  await widgets.create({ metadata: { name: 'a' }, spec: { note: 'clean' } });
  await run(scene, {
    reconcile(widget, { cache }) {
      for (const copy of [widget, cache.get(Widget, 'a'), ...cache.list(Widget)]) {
        notes.push(copy.spec.note);
        copy.spec.note = 'dirty';
      }
      if (notes.length < 6) return { requeueAfterMs: 1 };
    },
  });
  await eventually(() => notes.length === 6);
  assert.equal([...new Set(notes)], ['clean']);
});

test('predicates choose updates, and a resync takes every object', async ({ scene, widgets }) => {
  const [seen, resynced]: string[][] = [[], []];
  await widgets.create({ metadata: { name: 'a' } });
  await run(scene, {
    when: [generationChanged, labelsChanged],
    reconcile: ({ metadata }) => void seen.push(metadata.name),
  });
  const runsAfter = async (patch) => {
    await widgets.patch('a', patch);
    await settle(widgets, seen);
    return seen.filter((name) => name === 'a').length;
  };
  await eventually(() => seen.length === 1);
  assert.is(await runsAfter({ metadata: { annotations: { a: 'b' } } }), 1);
  assert.is(await runsAfter({ metadata: { labels: { a: 'b' } } }), 2);
  assert.is(await runsAfter({ spec: { size: 1 } }), 3);

  await run(scene, { resyncMs: 20, reconcile: ({ metadata }) => void resynced.push(metadata.name) });
  await eventually(() => resynced.filter((name) => name === 'a').length >= 3);
});

test('children are applied, owned and repaired, and never stolen', async ({ scene, widgets }) => {
  const maps = scene.admin.client(ConfigMap);
  await maps.create({ metadata: { name: 'theirs' }, data: { size: 'theirs' } });
  const { logged } = await run(scene, {
    owns: [ConfigMap],
    async reconcile({ spec }, { applyOwned, owned, setStatus }) {
      const metadata = { name: spec.note, ...spec.extra };
      await applyOwned(ConfigMap, { metadata, data: { size: `${spec.size}` } }, { adopt: spec.size === 9 });
      await setStatus({ children: owned(ConfigMap).map((child) => child.metadata.name) });
    },
  });
  const owner = await widgets.create({ metadata: { name: 'a' }, spec: { note: 'child', size: 1 } });
  await statusOf(widgets, 'a', ({ children }) => children[0] === 'child');
  assert.is((await maps.get('child')).metadata.ownerReferences![0].uid, owner.metadata.uid);
  await maps.patch('child', { data: { size: 'wrong' } });
  await eventually(async () => (await maps.get('child')).data!.size === '1');
  await maps.delete('child');
  await eventually(() => maps.get('child'));

  await widgets.create({ metadata: { name: 'b' }, spec: { note: 'child', size: 9 } });
  await logged(/already exists, and belongs to Widget/);
  await widgets.create({ metadata: { name: 'c' }, spec: { note: 'far', extra: { namespace: 'default' } } });
  await logged(/outside its own namespace/);
  await widgets.create({ metadata: { name: 'd' }, spec: { note: 'theirs' } });
  await logged(/already exists without an owner/);
  assert.equal([(await maps.get('child')).data, (await maps.get('theirs')).data], [{ size: '1' }, { size: 'theirs' }]);
  await widgets.patch('d', { spec: { size: 9 } });
  await eventually(async () => (await maps.get('theirs')).data!.size === '9');
});

test('watches map through an index, within a selector, and survive a throwing map', async ({ scene, widgets }) => {
  const maps = scene.admin.client(ConfigMap);
  const bySource = defineIndex(Widget, ({ spec }) => [spec.note]);
  const map = ({ metadata: { name } }, cache) => {
    if (name === 'bad') throw new Error('bad map');
    return cache.lookUp(bySource, name).map(({ metadata }) => metadata);
  };
  const reconcile = ({ spec }, { cache, setStatus }) => setStatus({ text: cache.get(ConfigMap, spec.note)?.data.text });
  const selectors = [{ resource: ConfigMap, labelSelector: 'shared' }];
  const { logged } = await run(scene, { watches: [{ resource: ConfigMap, map }], reconcile }, { selectors });
  await logged(/Started/);
  await widgets.create({ metadata: { name: 'a' }, spec: { note: 'source' } });
  await maps.create({ metadata: { name: 'bad', labels: { shared: '' } } });
  await logged(/bad map/);
  await maps.create({ metadata: { name: 'source', labels: { shared: '' } }, data: { text: 'one' } });
  await statusOf(widgets, 'a', ({ text }) => text === 'one');
  await maps.patch('source', { metadata: { labels: null } });
  await statusOf(widgets, 'a', ({ text }) => text === undefined);
});

test('a cluster-scoped kind owns namespaced children', async ({ scene }) => {
  const maps = scene.admin.client(ConfigMap);
  const reconcile = (_, { applyOwned }) => applyOwned(ConfigMap, { metadata: { name: 'moon' } }).then(() => {});
  await run(scene, { for: planet.resource, owns: [ConfigMap], reconcile });
  await scene.admin.client(planet.resource).create({ metadata: { name: 'earth' } });
  await eventually(() => maps.delete('moon').then(() => true));
  await eventually(() => maps.get('moon'));
});

test('a finalizer comes before any work, and goes only after clean-up succeeds', async ({ scene, widgets }) => {
  const steps: string[] = [];
  const finalizers = async () => (await widgets.get('a')).metadata.finalizers.join();
  await run(scene, {
    when: [labelsChanged],
    reconcile: async () => void steps.push(`reconcile ${await finalizers()}`),
    finalizer: {
      name: 'example.com/ours',
      async finalize() {
        steps.push(`finalize ${await finalizers()}`);
        if (steps.length === 2) throw new Error('not yet');
        if (steps.length === 3) return { requeueAfterMs: 1 };
      },
    },
  });
  await widgets.create({ metadata: { name: 'a', finalizers: ['example.com/theirs'] } });
  await eventually(() => steps.length === 1);
  await widgets.delete('a');
  await eventually(async () => (await finalizers()) === 'example.com/theirs');
  const both = 'example.com/theirs,example.com/ours';
  assert.equal(steps, [`reconcile ${both}`, ...Array(3).fill(`finalize ${both}`)]);
});

test('an object deleted during its reconcile is no error, and its successor gets no stale status', async ({
  scene,
  widgets,
}) => {
  const started = gate();
  const { lines } = await run(scene, {
    async reconcile({ spec }, { setStatus, signal }) {
      if (spec.note === 'old')
        await new Promise((resolve) => (signal.addEventListener('abort', resolve), started.open()));
      await setStatus({ [spec.note]: true });
    },
  });
  await widgets.create({ metadata: { name: 'a' }, spec: { note: 'old' } });
  await started.opened;
  await widgets.delete('a');
  await widgets.create({ metadata: { name: 'a' }, spec: { note: 'new' } });
  assert.equal(await statusOf(widgets, 'a'), { new: true });
  assert.equal(errorsIn(lines), []);
});

test('a timeout aborts the signal, and the reconcile is retried', async ({ scene, widgets }) => {
  const { logged } = await run(scene, {
    timeoutMs: 20,
    reconcile: (_, { signal }) => sleep(60_000, undefined, { signal }),
  });
  await widgets.create({ metadata: { name: 'a' } });
  assert.match((await logged(/"failures":2/)).error.cause.message, 'more than 20 ms');
});

test('a copy of the context has its signal', async ({ scene, widgets }) => {
  const { logged } = await run(scene, {
    timeoutMs: 20,
    reconcile: (_, context) => sleep(60_000, undefined, { signal: { ...context }.signal }),
  });
  await widgets.create({ metadata: { name: 'a' } });
  assert.match((await logged(/"failures":1/)).error.cause.message, 'more than 20 ms');
});

test('a delay that is not a number is an error, not a spin', async ({ scene, widgets }) => {
  const { logged } = await run(scene, { reconcile: () => ({ requeueAfterMs: NaN }) });
  await widgets.create({ metadata: { name: 'a' } });
  await logged(/must be a number, not NaN/);
});

test('a large number that comes back as a bigint is no change', async ({ scene, widgets }) => {
  const results: unknown[] = [];
  await widgets.create({ metadata: { name: 'a' } });
  const reconcile = async ({ status }, { setStatus }) => {
    await setStatus({ results: [1e18, 2 ** 60] });
    if (results.push(status?.results) < 3) return { requeueAfterMs: 0 };
  };
  const { manager } = await run(scene, { reconcile }, { metricsPort: 0 });
  await eventually(() => results.length === 3);
  assert.equal(results[2], [10n ** 18n, 1152921504606847000n]);
  assert.match(await (await fetch(`http://127.0.0.1:${manager.ports.metrics}/metrics`)).text(), /method="PATCH".* 1\n/);
});

test('conditions follow the generation, and keep their time until their status changes', async ({ scene, widgets }) => {
  const lastTransitionTime = '2020-01-01T00:00:00Z';
  await widgets.create({ metadata: { name: 'a' }, spec: { size: 1 } });
  await widgets.patchStatus('a', {
    conditions: ['Other', 'Ready'].map((type) => ({ type, status: 'True', lastTransitionTime })),
  });
  await run(scene, {
    reconcile: ({ spec }, { setCondition }) => setCondition({ type: 'Ready', status: spec.size > 0, reason: 'Sized' }),
  });
  const at = (generation) =>
    statusOf(widgets, 'a', ({ conditions }) => conditions[1].observedGeneration === generation);
  assert.equal((await at(1)).conditions, [
    { type: 'Other', status: 'True', lastTransitionTime },
    { type: 'Ready', status: 'True', lastTransitionTime, reason: 'Sized', message: '', observedGeneration: 1 },
  ]);
  await widgets.patch('a', { spec: { size: 0 } });
  const [, ready] = (await at(2)).conditions;
  assert.is(ready.status, 'False');
  assert.ok(ready.lastTransitionTime > lastTransitionTime);
});

test('repeats of an Event are counted in one, which kubectl shows', async ({ scene, widgets, plane }) => {
  let runs = 0;
  await run(scene, {
    reconcile(_, { recordEvent }) {
      recordEvent('Warning', 'Wobbly', 'It wobbles.');
      if (++runs < 5) return { requeueAfterMs: 1 };
    },
  });
  const name = `${'a'.repeat(229)}.${'b'.repeat(23)}`;
  await widgets.create({ metadata: { name } });
  await eventually(async () => (await scene.admin.client(Event).list()).items.map(({ count }) => count).join() === '5');
  assert.match(
    await plane.kubectl(['describe', 'widget', name, '-n', scene.namespace]),
    /Warning +Wobbly .* widget +It wobbles/,
  );
});

managerCases(test);
test.run();
