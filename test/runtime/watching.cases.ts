// What a controller watches, and how much of it is kept.
import * as assert from 'uvu/assert';
import { ConfigMap, Secret } from '../../lib/k8s/core/v1.js';
import { selectorTest } from '../../lib/runtime/cache/selectors.js';
import { child, defineController, labelsChanged, ownerReference, SHARD_LABEL } from '../../lib/runtime/index.js';
import { eventually } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { fetchText, inBatches, namesOf, runWidgets } from './support/harness.js';
import { testKind, Widget } from './support/widget.js';

export function watchingCases(test) {
  test('an optional kind may be absent, appear and go again', async ({ scene, widgets, plane }) => {
    const { resource: Monitor, crd } = testKind('Monitor');
    await widgets.create({ metadata: { name: 'a' } });
    const { manager, lines } = await runWidgets(
      scene,
      {
        owns: [{ resource: Monitor, optional: true }],
        async reconcile({ metadata }, { applyChildren, owned, setStatus }) {
          await applyChildren([child(Monitor, { metadata: { name: 'a' } })]);
          await setStatus({ report: `${metadata.generation}: ${owned(Monitor).length}` });
        },
      },
      { probePort: 0 },
    );
    const reports = (text) => eventually(async () => assert.is((await widgets.get('a')).status?.report, text));
    await reports('1: 0');
    assert.is(await fetchText(manager.ports.probes, '/readyz'), '200 ok\n');
    assert.not(lines.some(({ level }) => level === 'error' || level === 'warn'));
    await plane.installCrds(crd);
    await reports('1: 1');
    await plane.request('DELETE', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`);
    await widgets.patch('a', { spec: { size: 1 } });
    await reports('2: 0');
  });

  test('metadataOnly fetches and keeps no data, and a transform chooses what is kept', async ({ scene, widgets }) => {
    const { proxy, connection } = await scene.relayed();
    const secret = (name) => ({
      metadata: { name, annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' } },
      stringData: { password: 'hunter2' },
    });
    const widget = await widgets.create({ metadata: { name: 'a' } });
    await scene.admin.client(Secret).create(secret('listed'));
    await scene.admin
      .client(ConfigMap)
      .create({ metadata: { name: 'm', ownerReferences: [ownerReference(widget)] }, data: { a: '1', b: '2' } });
    let seen;
    const definition = {
      owns: [{ resource: ConfigMap, transform: ({ data }) => ({ data: { a: data.a } }) }],
      watches: [{ resource: Secret, metadataOnly: true, map: () => [{ name: 'a' }] }],
      async reconcile(_, { cache, owned, client }) {
        await client(Secret).apply(secret('written'));
        seen = { secrets: cache.list(Secret), maps: owned(ConfigMap) };
      },
    };
    await runWidgets(scene, definition, { connection });
    await eventually(() => seen !== undefined);
    await scene.admin.client(Secret).create(secret('watched'));
    await eventually(() => assert.equal(namesOf(seen.secrets), ['listed', 'watched', 'written']));
    for (const { metadata, ...rest } of seen.secrets) assert.equal(rest, { apiVersion: 'v1', kind: 'Secret' });
    assert.not.match(JSON.stringify(seen.secrets), 'hunter2');
    assert.equal([namesOf(seen.maps), seen.maps[0].data], [['m'], { a: '1' }]);
    const reads = proxy.requests.filter(({ method, url }) => method === 'GET' && url.includes('/secrets?'));
    assert.equal(
      reads.map(({ headers }) => /as=(\w+)/.exec(headers.accept)?.[1]),
      ['PartialObjectMetadataList', 'PartialObjectMetadata'],
    );
  });

  test('"when" chooses which updates of a child count', async ({ scene, widgets }) => {
    const maps = scene.admin.client(ConfigMap);
    for (const name of ['a', 'b']) {
      await maps.create({
        metadata: { name, ownerReferences: [ownerReference(await widgets.create({ metadata: { name } }))] },
      });
    }
    const seen: string[] = [];
    await runWidgets(scene, {
      owns: [{ resource: ConfigMap, when: [labelsChanged] }],
      reconcile: ({ metadata }) => void seen.push(metadata.name),
    });
    await eventually(() => seen.length === 2);
    await maps.patch('a', { data: { ignored: 'yes' } });
    await maps.patch('b', { metadata: { labels: { counts: 'yes' } } });
    await eventually(() => seen.length > 2);
    assert.equal(seen, ['a', 'b', 'b']);
  });

  test('a source asks for reconciles, is started again if it throws, and is told to stop', async ({
    scene,
    widgets,
  }) => {
    await widgets.create({ metadata: { name: 'a' } });
    const [seen, contexts]: any[][] = [[], []];
    const source = (context) => {
      if (contexts.push(context) === 1) throw new Error('no broker');
    };
    const { manager, logged } = await runWidgets(scene, {
      sources: [source],
      reconcile: ({ metadata }) => void seen.push(metadata.name),
    });
    await logged(/no broker.*A source failed/);
    await eventually(() => contexts.length === 2 && seen.length === 1);
    contexts[1].enqueue({ namespace: scene.namespace, name: 'missing' });
    contexts[1].enqueue({ namespace: scene.namespace, name: 'a' });
    await eventually(() => assert.equal(seen, ['a', 'a']));
    await manager.stop();
    assert.ok(contexts[1].signal.aborted);
  });

  test('a list whose continue token has expired starts afresh, without what has gone since', async ({
    scene,
    widgets,
  }) => {
    await inBatches(5, (i) => widgets.create({ metadata: { name: `w${i}` } }));
    const { proxy, connection } = await scene.relayed();
    proxy.fault = async ({ url }) => url.includes('continue=') && (await widgets.delete('w0'), { code: 410 });
    assert.equal(namesOf((await connection.client(Widget).list({ pageSize: 2 })).items), ['w1', 'w2', 'w3', 'w4']);
    assert.is(proxy.requests[0].headers['accept-encoding'], 'gzip');
  });

  test('selectors are judged as the server judges them', async ({ scene }) => {
    const maps = scene.admin.client(ConfigMap);
    const labelSets = [{}, { a: '1' }, { a: '' }, { a: '7', in: 'notin' }, { 'x.io/b': 'in' }];
    for (const [i, labels] of labelSets.entries()) await maps.create({ metadata: { name: `m${i}`, labels } });
    const { items } = await maps.list();
    const labelSelectors = [
      'a',
      '!a',
      '! a',
      'a=1',
      'a==1',
      'a = 1',
      'a=',
      'a!=1',
      'a!=',
      'a in (1, 7)',
      'a notin (1)',
      'a in ()',
      'a>3',
      'a<3',
      'a,in=notin',
      'a=,!in',
      'x.io/b in (in),!a',
    ];
    const fieldSelectors = ['metadata.name=m1', 'metadata.name!=m1,metadata.name!=m2', 'metadata.name==a\\,b'];
    for (const options of [
      ...labelSelectors.map((labelSelector) => ({ labelSelector })),
      ...fieldSelectors.map((fieldSelector) => ({ fieldSelector })),
    ] as any[]) {
      const ours = items.filter(selectorTest(options.labelSelector, options.fieldSelector));
      assert.equal(namesOf(ours), namesOf((await maps.list(options)).items), JSON.stringify(options));
    }
  });

  for (const [title, watches] of [
    ['', []],
    [', where its kind is also watched', [{ resource: Widget, map: () => [] }]],
  ] as const) {
    test(`an object that changes shard is never lost${title}`, async ({ scene, widgets }) => {
      const shards = ['blue', 'green'];
      const [finalized, tasksRun]: string[][] = [[], []];
      for (const shard of [undefined, ...shards]) {
        const controller = defineController({
          for: Widget,
          watches,
          reconcile: ({ spec }, { setStatus }) => setStatus({ by: `${shard ?? 'main'} ${spec.size}` }),
          finalizer: { name: 'example.com/ours', finalize: ({ metadata }) => void finalized.push(metadata.name) },
        });
        const tasks = [() => void tasksRun.push(shard ?? 'main')];
        await scene.manage({ controllers: [controller], tasks, shard, shards, leaderElection: { name: 'lock' } });
      }
      const random = new Random(1);
      const move = (i, size) => {
        const label = random.pick([null, 'blue', 'green', 'retired']);
        return widgets.patch(`w${i}`, { metadata: { labels: { [SHARD_LABEL]: label } }, spec: { size } });
      };
      await inBatches(8, (i) => widgets.create({ metadata: { name: `w${i}` }, spec: { size: 0 } }));
      for (const size of [1, 2, 3, 4]) await inBatches(8, (i) => move(i, size));
      await eventually(async () => {
        for (const { metadata, status } of (await widgets.list()).items) {
          assert.is(status?.by, `${shards.find((shard) => shard === metadata.labels?.[SHARD_LABEL]) ?? 'main'} 4`);
        }
      });
      await inBatches(8, (i) => move(i, 5).then(() => widgets.delete(`w${i}`)));
      await eventually(async () => (await widgets.list()).items.length === 0);
      assert.equal([new Set(finalized).size, tasksRun], [8, ['main']]);
      const leases = await scene.admin.request(
        'GET',
        `/apis/coordination.k8s.io/v1/namespaces/${scene.namespace}/leases`,
      );
      assert.equal(namesOf(leases.items), ['lock', 'lock-blue', 'lock-green']);
    });
  }
}
