// Both kinds of apply, beside the real server and kubectl. For a long run: DIFFERENTIAL_CASES=2000 DIFFERENTIAL_SEED=11.
import * as assert from 'uvu/assert';
import { builtInKind } from '../../lib/validator/built-in/apis.js';
import { loadBuiltInValidator, validateDefinition } from '../../lib/validator/index.js';
import { edited, OBJECTS } from '../built-in/edits.js';
import { clusterSuite } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { compareApplies, kubectlApply, serverSideApply } from './differential/applies.js';
import { assertAgreement, CRDS, DRY_RUN, inParallel, isAccepted, kubernetesVersion } from './differential/server.js';
import { crdOf, listOf, objectOf, rules, TEXT } from './support.js';

const cases = Number(process.env.DIFFERENTIAL_CASES ?? 100);
const seed = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const builtIn = await loadBuiltInValidator({ kubernetesVersion });
const test = clusterSuite('applies beside the server');

function collectionOf({ apiVersion, kind, metadata }) {
  const { plural, isNamespaced } = builtInKind(apiVersion, kind)!;
  const namespace = isNamespaced ? `namespaces/${metadata.namespace ?? 'default'}/` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/${namespace}${plural}`;
}
const addressOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

const configMap = (name: string, rest: object, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  ...rest,
});
const deployment = (name: string, container = {}, spec = {}, rest = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    selector: { matchLabels: { app: 'a' } },
    template: { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'a', image: 'a', ...container }] } },
    ...spec,
  },
  ...rest,
});
const definition = (name: string, spec: object) => crdOf(spec, { group: `${name}.example.org` });
const twice = { ...TEXT, ...rules('true', 'true') };

test('manifests on which the three ways differ', async ({ plane }) => {
  const objects = [
    deployment('variables', { env: [{ name: 'A' }, { name: 'A' }] }),
    deployment('ports', { ports: [{ containerPort: 80 }, { containerPort: 80, protocol: 'TCP' }] }),
    deployment('protocols', { ports: [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }] }),
    deployment('empty', { env: null, resources: null }, { replicas: null }),
    deployment('unknown-null', { imag: null }),
    configMap('finalizers', {}, { finalizers: ['a.io/a', 'a.io/a'] }),
    configMap('bytes', { binaryData: { a: [1, 2] } }),
    configMap('managed', {}, { managedFields: [] }),
    configMap('uid', {}, { uid: '6f1c2a9e-3b7d-4e58-9a04-c5d2e8f1b736' }),
    configMap('null-key', { data: { 'a b': null } }),
    configMap('null-annotation', {}, { annotations: { a: null } }),
    // At the limit of annotations, and one byte past it.
    ...[0, 1].map((over) => configMap(`large-${over}`, { data: { a: `<${'x'.repeat(262_144 - 178 + over)}` } })),
    definition('twice', objectOf({ a: twice })),
    definition('twice-in-items', listOf(twice, { maxItems: 1 })),
    definition('large', { ...TEXT, description: 'x'.repeat(270_000) }),
  ];
  const applied = kubectlApply(plane, objects);
  const verdicts = { theirs: {}, ours: {} };
  for (const [i, object] of objects.entries()) {
    const isCrd = object.kind === 'CustomResourceDefinition';
    const collection = isCrd ? CRDS : collectionOf(object);
    const answers = {
      create: await plane.request('POST', collection + DRY_RUN, object),
      apply: applied[i],
      'server-side-apply': await serverSideApply(plane, `${collection}/${object.metadata.name}`, object),
    };
    for (const [as, answer] of Object.entries(answers) as any) {
      const errors = isCrd
        ? validateDefinition(object, { as, kubernetesVersion })
        : builtIn.validate(object, { as }).errors;
      verdicts.theirs[`${object.metadata.name} ${as}`] = isAccepted(answer);
      verdicts.ours[`${object.metadata.name} ${as}`] = errors.length === 0;
    }
  }
  assert.equal(verdicts.ours, verdicts.theirs);
  assert.equal(
    [0, 1].map((over) => verdicts.theirs[`large-${over} apply`]),
    [true, false],
  );
});

test("a defaulted rollingUpdate outlives a server-side apply of Recreate, and not kubectl's", async ({ plane }) => {
  const send = {
    apply: (object) => kubectlApply(plane, [object], false)[0],
    'server-side-apply': (object) => serverSideApply(plane, addressOf(object), object, false),
  };
  for (const as of ['apply', 'server-side-apply'] as const) {
    await send[as](deployment(as));
    const next = deployment(as, {}, { strategy: { type: 'Recreate' } });
    const { body: old } = await plane.request('GET', addressOf(next));
    assert.is(isAccepted(await send[as](next)), as === 'apply');
    assert.is(builtIn.validate(next, { as, old }).valid, as === 'apply');
  }
});

test('random edits of built-in kinds', ({ plane }) =>
  assertAgreement(async (report) => {
    const random = new Random(seed);
    await plane.request(
      'POST',
      '/api/v1/namespaces',
      OBJECTS.find(({ kind }) => kind === 'Namespace'),
    );
    const originals = OBJECTS.filter(
      ({ kind, metadata }) => metadata.name && !['APIService', 'CustomResourceDefinition'].includes(kind),
    );
    const writes = Array.from({ length: cases * 2 }, (_, i) => {
      const original = random.pick(originals);
      return edited({ ...original, metadata: { ...original.metadata, name: `edit-${i}` } }, random);
    }).filter(({ object }) => /^edit-/.test(object.metadata?.name));
    const applied = kubectlApply(
      plane,
      writes.map(({ object }) => object),
    );
    await inParallel([...writes.entries()], 8, async ([i, { object, edits }]) => {
      // Where we differ on the create, the cause is a rule or this cluster, and not the way of writing.
      const created = await plane.request('POST', collectionOf(object) + DRY_RUN, object);
      if (isAccepted(created) !== builtIn.validate(object).valid) return;
      const answers = {
        apply: applied[i],
        'server-side-apply': await serverSideApply(plane, addressOf(object), object),
      };
      for (const [as, answer] of Object.entries(answers) as any) {
        const { valid, errors } = builtIn.validate(object, { as });
        report.record(as, answer, isAccepted(answer) !== valid && 'verdict', { of: object.kind, edits, errors });
      }
    });
  }));

test('random custom resources', ({ plane }) => assertAgreement((report) => compareApplies(plane, report, seed, cases)));

test.run();
