// Each row of the table of versions beside the server. `npm run test:versions` runs this on every minor version.
import * as assert from 'uvu/assert';
import { createValidator, validateDefinition } from '../../lib/validator/index.js';
import { FIRST_VERSION, minorVersion } from '../../lib/validator/versions.js';
import { clusterSuite } from '../support/cluster.js';
import { kubectlApply, serverSideApply } from './differential/applies.js';
import { collectionPath, CRDS, DRY_RUN, install, isAccepted, kubernetesVersion } from './differential/server.js';
import { crdOf, FREE, INTEGER, listOf, objectOf, resourceOf, rules, TEXT } from './support.js';

const test = clusterSuite('what differs by version');
const minor = minorVersion(kubernetesVersion);

const SHORT = { ...TEXT, maxLength: 20 };
const INT_OR_STRING = { 'x-kubernetes-int-or-string': true, maxLength: 10 };
const withRule = (rule: string) => crdOf(objectOf({ a: SHORT, namespace: SHORT }, rules(rule)));
const loop = (rule: string) => `[${Array(100).fill(1)}].all(i, ${rule})`;

/** CRDs that a server takes from that row's version on. */
const TAKEN_FROM = {
  network: withRule('isIP(self.a)'),
  optionalTypeName: withRule('type(self.?a) == optional_type'),
  formats: withRule('!format.dns1123Label().validate(self.a).hasValue()'),
  keywordFields: withRule("self.namespace != ''"),
  cheapEquality: withRule("quantity(self.a) == quantity('1')"),
  chainedOptMap: withRule('self.?a.optMap(x, x.size()).optMap(n, n > 0).orValue(true)'),
  twoVariableMacros: withRule('[1].all(i, x, x > i)'),
  listOptionals: withRule('[1].first().hasValue()'),
  literalItemSizes: withRule("dyn('abc').contains(self.a)"),
  semver: withRule('isSemver(self.a)'),
  boundedIntOrString: crdOf(
    listOf({ ...INT_OR_STRING, ...rules("type(self) == int || self.matches('^[0-9]+%$')") }, { maxItems: 100 }),
  ),
  listExtensions: withRule('[2, 1].sort() == [1, 2]'),
  boundedNames: crdOf(FREE, { root: rules(loop("self.metadata.name.matches('^[a-z]+$')")) }),
};

/** A `spec` that a server refuses from that row's version on. */
const REFUSED_FROM = {
  nameFormats: [{ ...TEXT, format: 'k8s-short-name' }, 'a.b'],
  numberFormats: [{ ...INTEGER, format: 'int32' }, 2 ** 31],
} as const;

/** The server's answer, and our verdict for the versions on each side of the row's, must all fit the table. */
function assertRow(row: string, answer, isValidOn: (kubernetesVersion: string) => boolean, isTakenLater = true) {
  const since = FIRST_VERSION[row];
  assert.equal([isValidOn(`1.${since - 1}`), isValidOn(`1.${since}`)], [!isTakenLater, isTakenLater], row);
  assert.is(isAccepted(answer), minor >= since === isTakenLater, `${row}: ${answer.body.message}`);
}

const isSound = (crd) => (version: string) => validateDefinition(crd, { kubernetesVersion: version }).length === 0;
const isValid =
  (crd, object, options = {}) =>
  (version: string) =>
    createValidator(crd).validate(object, { ...options, kubernetesVersion: version }).valid;

const things = crdOf(
  objectOf({
    ...Object.fromEntries(Object.entries(REFUSED_FROM).map(([row, [schema]]) => [row, schema])),
    small: { ...INTEGER, ...rules('self < 5') },
    fixed: objectOf({ a: { ...TEXT, nullable: true } }, rules('self == oldSelf')),
  }),
  {
    group: 'rows.example.com',
    root: { properties: { status: objectOf({ a: SHORT }) } },
    version: { subresources: { status: {} } },
  },
);
things.spec.versions.push(crdOf(FREE, { version: { name: 'loose', storage: false } }).spec.versions[0]);
const address = (name: string, version = 'v1') => `${collectionPath(things, version)}/${name}`;
const thing = (name: string, spec: object) => resourceOf(things, { metadata: { name }, spec });

async function stored(plane, name: string, spec: object) {
  await serverSideApply(
    plane,
    address(name, 'loose'),
    { ...thing(name, spec), apiVersion: 'rows.example.com/loose' },
    false,
  );
  return (await plane.request('GET', address(name))).body;
}

test.before(({ plane }) => install(plane, things));

for (const [row, crd] of Object.entries(TAKEN_FROM)) {
  test(row, async ({ plane }) => assertRow(row, await plane.request('POST', CRDS + DRY_RUN, crd), isSound(crd)));
}

for (const [row, [, value]] of Object.entries(REFUSED_FROM)) {
  test(row, async ({ plane }) => {
    const object = thing('new', { [row]: value });
    assertRow(row, await serverSideApply(plane, address('new'), object), isValid(things, object), false);
  });
}

test('nameFormatsInDefaults', async ({ plane }) => {
  const crd = crdOf({ ...TEXT, format: 'k8s-short-name', default: 'a.b' });
  assertRow('nameFormatsInDefaults', await plane.request('POST', CRDS + DRY_RUN, crd), isSound(crd), false);
});

test('selectableFields', async ({ plane }) => {
  const crd = crdOf(objectOf({ a: TEXT }), { version: { selectableFields: [{ jsonPath: '.spec.a' }] } });
  const { body } = await plane.request('POST', CRDS + DRY_RUN, crd);
  assertRow('selectableFields', { status: body.spec.versions[0].selectableFields ? 200 : 400, body }, isSound(crd));
});

test('statusRatcheting', async ({ plane }) => {
  const old = await stored(plane, 'large', { small: 9 });
  const object = { ...old, status: { a: 'a' } };
  const answer = await plane.request('PUT', `${address('large')}/status`, object);
  assertRow('statusRatcheting', answer, isValid(things, object, { old, subresource: 'status' }));
});

test('statusInPaths', async ({ plane }) => {
  const old = await stored(plane, 'plain', {});
  const object = { ...old, status: { a: 'a'.repeat(21) } };
  const { body } = await plane.request('PUT', `${address('plain')}/status`, object);
  const pathOn = (version: string) =>
    createValidator(things).validate(object, { old, subresource: 'status', kubernetesVersion: version }).errors[0].path;
  assertRow(
    'statusInPaths',
    { status: body.details.causes[0].field === 'status.a' ? 200 : 400, body },
    (version) => pathOn(version) === 'status.a',
  );
});

test('nullFieldEquality', async ({ plane }) => {
  const old = await stored(plane, 'null', { fixed: { a: null } });
  const object = { ...old, metadata: { ...old.metadata, labels: { a: 'a' } } };
  assertRow('nullFieldEquality', await plane.request('PUT', address('null'), object), isValid(things, object, { old }));
});

test('applyDropsNulls', ({ plane }) => {
  const object = thing('new', { unknown: null });
  assertRow('applyDropsNulls', kubectlApply(plane, [object])[0], isValid(things, object, { as: 'apply' }));
});

test.run();
