// Our verdicts on built-in kinds beside the real server's. For a long run: DIFFERENTIAL_CASES=20000 DIFFERENTIAL_SEED=11.
import * as assert from 'uvu/assert';
import { builtInKind } from '../../lib/validator/built-in/apis.js';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { clusterSuite, onDefaultServer } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { DRY_RUN, inParallel, isAccepted } from '../validator/differential/server.js';
import { edited, OBJECTS } from './edits.js';

const cases = Number(process.env.DIFFERENTIAL_CASES ?? 900);
const seed = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const validator = await loadBuiltInValidator({ kubernetesVersion: process.env.CRDGEN_KUBERNETES_VERSION });
const test = clusterSuite('built-in kinds beside the server');

/** Refusals that come from this cluster's flags and contents, which are not known offline. */
const OF_THIS_CLUSTER =
  /does not match the namespace|when serviceAccountName is not set|disallowed by cluster policy|is forbidden: |failed to allocate|not in the valid range|already allocated|not configured (on this cluster|for dual-stack)|already exists/;
/** What admission plugins, allocators and generators add. */
const ADDED = new RegExp(
  String.raw`^\.status|\.status$|\.metadata\.(uid|resourceVersion|generation|creationTimestamp|managedFields|namespace|name|finalizers)$|` +
    String.raw`\.spec\.(priority|preemptionPolicy|tolerations|taints|clusterIPs?|ipFamil\w+|healthCheckNodePort)$|\.nodePort$|deprecated\.daemonset`,
);

function pathOf({ apiVersion, kind, metadata }) {
  const { plural, isNamespaced } = builtInKind(apiVersion, kind)!;
  const namespace = isNamespaced ? `namespaces/${metadata.namespace ?? 'default'}/` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/${namespace}${plural}`;
}

function* differences(ours, theirs, path = ''): Generator<string> {
  if (ADDED.test(path) || ours === theirs) return;
  const [a, b] = [ours ?? {}, theirs ?? {}];
  if (typeof a !== 'object' || typeof b !== 'object')
    yield `${path}: ${JSON.stringify(ours)}, not ${JSON.stringify(theirs)}`;
  else for (const key of Object.keys({ ...a, ...b })) yield* differences(a[key], b[key], `${path}.${key}`);
}

/** Edits each object in turn, and sorts the answers by how ours compare. */
async function compare(objects: any[], count: number, write: (original, object) => Promise<{ answer; result }>) {
  const random = new Random(seed);
  const tally = { accepted: 0, undecodable: 0, broken: 0, wrong: [] as string[], missed: [] as string[] };
  const originals = Array.from({ length: count }, (_, i) => objects[i % objects.length]);
  await inParallel(
    originals.map((original) => ({ original, ...edited(original, random) })),
    8,
    async ({ original, object, edits }) => {
      const { answer, result } = await write(original, object);
      const line = (said: string) =>
        `${object.kind} ${original.metadata.name} ${edits.join('; ')} => ${said.split('\n')[0]}`.replace(
          /x{50,}/g,
          (xs) => `x*${xs.length}`,
        );
      if (isAccepted(answer)) {
        tally.accepted++;
        // A dry run allocates no port, and so takes one that a real write refuses.
        const refusal = result.errors.find(({ path }) => !path.endsWith('.nodePort'));
        if (refusal) tally.wrong.push(line(`we refuse ${refusal.path}: ${refusal.message}`));
      } else if (/cannot be handled as/.test(answer.body.message)) {
        tally.undecodable++;
        // The schemas are those of the default server, and an older one knows fewer fields.
        if (process.env.CRDGEN_KUBERNETES_VERSION && answer.body.message.includes('unknown field')) return;
        if (!result.errors.some(({ type }) => type === 'Malformed' || type === 'UnknownField'))
          tally.wrong.push(line(answer.body.message));
      } else if (!OF_THIS_CLUSTER.test(answer.body.message)) {
        tally.broken++;
        if (result.valid) tally.missed.push(line(answer.body.message));
      }
    },
  );
  if (process.env.DIFFERENTIAL_CASES) {
    console.log([...tally.wrong.sort(), ...tally.missed.sort().map((line) => `missed ${line}`)].join('\n'));
    console.log({ ...tally, wrong: tally.wrong.length, missed: tally.missed.length });
  }
  assert.is(tally.wrong.length, 0, tally.wrong.slice(0, 20).join('\n'));
  assert.ok(tally.accepted > 0 && tally.undecodable > 0 && tally.broken > 0);
  return { share: 1 - tally.missed.length / tally.broken, missed: tally.missed.slice(0, 20).join('\n') };
}

// Quotas get a namespace of their own, so that they do not bear on the Pods.
test.before(({ plane }) => plane.request('POST', '/api/v1/namespaces', { metadata: { name: 'quotas' } }));

onDefaultServer(test)(
  'the unedited objects are valid, and get the defaults that the server gives them',
  async ({ plane }) => {
    const found: string[] = [];
    for (const object of OBJECTS) {
      const answer = await plane.request('POST', pathOf(object) + DRY_RUN, object);
      assert.ok(isAccepted(answer), answer.body.message);
      const { errors, stored } = validator.validate(object);
      assert.equal(errors, [], object.kind);
      const generated = /^\.spec\.(selector|template\.metadata\.labels)|^\.metadata\.labels.*(job-name|controller-uid)/;
      found.push(
        ...[...differences(stored, answer.body)]
          .filter((line) => object.kind !== 'Job' || !generated.test(line))
          .map((line) => object.kind + line),
      );
    }
    assert.equal(found, []);
  },
);

test('no create that the server takes is refused, and nearly all others are', async ({ plane }) => {
  const { share, missed } = await compare(OBJECTS, cases, async (original, object) => {
    return {
      answer: await plane.request('POST', pathOf(original) + DRY_RUN, object),
      result: validator.validate(object),
    };
  });
  assert.ok(share >= 0.95, missed);
});

test('a nodePort is refused where a real create is', async ({ plane }) => {
  const specs = [{ type: 'NodePort' }, { type: 'LoadBalancer' }, {}, { type: 'ExternalName', externalName: 'a.test' }];
  for (const [index, spec] of specs.entries()) {
    for (const nodePort of [30100 + index, 70000]) {
      const metadata = { name: `port-${index}-${nodePort}` };
      const object = {
        apiVersion: 'v1',
        kind: 'Service',
        metadata,
        spec: { ...spec, ports: [{ port: 80, nodePort }] },
      };
      const answer = await plane.request('POST', pathOf(object), object);
      assert.is(validator.validate(object).valid, isAccepted(answer), JSON.stringify(object.spec));
    }
  }
});

test('no update that the server takes is refused, and most others are', async ({ plane }) => {
  const address = (object) => `${pathOf(object)}/${object.metadata.name}`;
  const live: object[] = [];
  // The server keeps writing to an APIService, so an update of one would conflict.
  for (const object of OBJECTS.filter(({ kind }) => kind !== 'APIService')) {
    await plane.request('POST', pathOf(object), object);
    const { body } = await plane.request('GET', address(object));
    live.push({ ...body, metadata: { ...body.metadata, managedFields: undefined }, status: undefined });
  }
  const { share, missed } = await compare(live, cases / 2, async (old, object) => ({
    answer: await plane.request('PUT', address(old) + DRY_RUN, object),
    result: validator.validate(object, { old }),
  }));
  assert.ok(share >= 0.85, missed);
});

test.run();
