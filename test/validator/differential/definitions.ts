// Random CRDs with random edits, judged by the server and by us.
import { placesIn } from '../../../lib/validator/definition/places.js';
import { validateDefinition } from '../../../lib/validator/index.js';
import { cloneJson } from '../../../lib/core/json.js';
import { Random } from '../../support/random.js';
import { withTypos } from './formats.js';
import { randomCrd } from './schemas.js';
import { CRDS, DRY_RUN, inParallel, isAccepted, type Report } from './server.js';
import { anyValue, randomMetadata, randomValue } from './values.js';

const TEXT = { type: 'string' };
const INT_OR_STRING = [{ type: 'integer' }, TEXT];

const KEYWORD_VALUES: Record<string, unknown[]> = {
  type: [undefined, '', 'object', 'array', 'string', 'integer', 'null', 'text', ['string']],
  nullable: [true, false],
  description: ['d', ''],
  title: ['t'],
  example: [1],
  externalDocs: [{ url: 'u' }, {}],
  format: ['int32', 'date', 'byte', 'unheard'],
  pattern: ['^a$', '(?=a)', '(a)\\1', 'a{1001}', '[[:alpha:]]\\z', '(', '\\u0041', '(?<n>a)'],
  uniqueItems: [true, false],
  minimum: [1, '1'],
  exclusiveMinimum: [true, 1],
  multipleOf: [0, -1],
  maxItems: [undefined, 0, -1, 1.5, 1e6, 1e9],
  maxLength: [undefined, 0, -1, 1e7],
  maxProperties: [undefined, 0, 1e7],
  required: [undefined, [], ['nowhere'], true],
  enum: [[], [null], ['a', 1]],
  items: [undefined, TEXT, {}, [TEXT], [], true, { const: 1, ...TEXT }],
  properties: [
    undefined,
    {},
    { a: TEXT },
    { a: null },
    { metadata: { type: 'object' } },
    { kind: { type: 'integer' } },
  ],
  additionalProperties: [undefined, true, false, TEXT, {}, 'yes', { ...TEXT, default: 1 }],
  anyOf: [INT_OR_STRING, INT_OR_STRING.toReversed(), [], [{}], [{ properties: { nowhere: {} } }], [{ items: {} }]],
  allOf: [
    [{ anyOf: INT_OR_STRING }],
    [{}, { anyOf: INT_OR_STRING }],
    [{ properties: { spec: { properties: { nowhere: {} } } } }],
  ],
  oneOf: [[{ required: ['a'] }, { description: 'd' }], [{ additionalProperties: false }], [{ default: 0 }]],
  not: [{}, { required: ['a'] }, { properties: { metadata: {} } }],
  $ref: ['#/a', ''],
  $schema: ['http://json-schema.org/draft-04/schema#'],
  id: ['a'],
  const: [1],
  definitions: [{ a: TEXT }, {}],
  dependencies: [{ a: ['b'] }, {}],
  patternProperties: [{ a: TEXT }, {}],
  additionalItems: [false, true],
  'x-kubernetes-int-or-string': [true, false],
  'x-kubernetes-preserve-unknown-fields': [undefined, true, false],
  'x-kubernetes-embedded-resource': [true, false],
  'x-kubernetes-list-type': [undefined, 'atomic', 'set', 'map', '', 'bag'],
  'x-kubernetes-list-map-keys': [undefined, [], ['id'], ['id', 'id'], ['a'], ['b', 'port']],
  'x-kubernetes-map-type': [undefined, 'atomic', 'granular', ''],
};

const RULE_VALUES: Record<string, unknown[]> = {
  rule: [
    '',
    ' ',
    'true ||\nfalse',
    'true\n',
    '1',
    'self == oldSelf',
    'size(self) > 0',
    'self.all(a, self.all(b, a == b))',
    "self.matches('^[a-z]+$')",
    'has(self.a)',
  ],
  message: ['m', ' ', 'a\nb', 'a\n'],
  messageExpression: ["'m'", ' ', '1', 'string(self)', "'a' + self", 'string(oldSelf)'],
  reason: ['FieldValueForbidden', 'FieldValueTooLong', ''],
  fieldPath: ['.a', "['a']", '.a.b', 'a', '.', '.a[0]', "['p.q']", '.two words', ' ', '..', '.[', "['a\\']", '.k.a'],
  optionalOldSelf: [true, false],
};

const service = (extra: object) => ({ service: { name: 's', namespace: 'n', ...extra } });
const URLS = [
  'https://a.example.com/x',
  'http://a.example.com',
  'https://u@a.example.com',
  'https://a.example.com?q',
  '',
];

function editSchema(random: Random, crd) {
  const { schema } = random.pick(placesIn(crd.spec.versions[0].schema.openAPIV3Schema, [])) as any;
  const target = random.chance(0.1) ? crd.spec.versions[0].schema.openAPIV3Schema : schema;
  const fromTable = (table, key = random.pick(Object.keys(table))) => ({ [key]: cloneJson(random.pick(table[key])) });
  const edit = random.pick([
    () => fromTable(KEYWORD_VALUES),
    () => fromTable(KEYWORD_VALUES),
    () => ({ default: random.chance(0.3) ? anyValue(random) : randomValue(random, target, 0.1) }),
    () => ({ 'x-kubernetes-validations': [{ rule: 'true', ...fromTable(RULE_VALUES), ...fromTable(RULE_VALUES) }] }),
  ]);
  Object.assign(target, edit());
}

function editHeader(random: Random, { metadata, spec }) {
  const typo = (text: string) => withTypos(random, text, 'aZ1-._/ ');
  const [version, other] = spec.versions;
  const paths = () =>
    random.list(1, 2, () => ({
      jsonPath: random.pick([
        '.spec.a',
        '.spec.b',
        '.spec.name',
        '.spec',
        ".spec['a']",
        '.metadata.name',
        '',
        '.spec.a.k',
      ]),
    }));
  const clientConfig = () =>
    random.pick([
      undefined,
      {},
      { url: random.pick(URLS) },
      service({ path: typo('/a/b') }),
      service({ port: random.pick([0, 1, 65536]) }),
      service({ name: '' }),
      { ...service({}), caBundle: typo('YWJj') },
    ]);
  random.pick([
    () => (metadata.name = typo(metadata.name)),
    () => Object.assign(metadata, randomMetadata(random, 0.2), random.chance(0.3) && { namespace: typo('n') }),
    () => {
      spec.group = random.pick(['nodot', 'a.k8s.io', 'kubernetes.io', 'x-k8s.io', typo('a.io')]);
      metadata.name = `things.${spec.group}`;
      metadata.annotations = {
        'api-approved.kubernetes.io': random.pick([undefined, 'unapproved, test', 'yes', ...URLS]),
      };
    },
    () => (spec.scope = random.pick([undefined, 'namespaced', 'Cluster'])),
    () =>
      (spec.names[random.pick(['kind', 'listKind', 'singular'])] = random.pick([
        typo('thing'),
        'Thing',
        'A'.repeat(60),
      ])),
    () => (spec.names[random.pick(['shortNames', 'categories'])] = [typo('t1')]),
    () => (spec.preserveUnknownFields = random.chance(0.5)),
    () => (version.name = random.pick([typo('v1'), 'loose'])),
    () => (random.pick([version, other])[random.pick(['storage', 'served'])] = random.chance(0.5)),
    () => (other.schema = random.pick([undefined, {}, version.schema, version.schema])),
    () => spec.versions.splice(random.integer(0, 1)),
    () =>
      Object.assign(version, {
        deprecated: random.chance(0.8),
        deprecationWarning: random.pick(['old', '', 'a\tb', 'é'.repeat(129), 'a\u00a0b']),
      }),
    () =>
      (version.additionalPrinterColumns = [
        {
          name: typo('A'),
          type: random.pick(['string', 'date', 'object', '']),
          format: random.pick([undefined, 'byte', 'uri']),
          jsonPath: typo('.a'),
        },
      ]),
    () =>
      (version.subresources = {
        scale: {
          specReplicasPath: typo('.spec.a'),
          statusReplicasPath: '.status.a',
          labelSelectorPath: random.pick([undefined, '', '.spec.s', '.s']),
        },
      }),
    () => (version.selectableFields = paths()),
    () => {
      const spec = { type: 'object', properties: { a: TEXT, b: TEXT } };
      for (const each of [version, other]) {
        each.schema = { openAPIV3Schema: { type: 'object', title: random.pick(['a', 'b']), properties: { spec } } };
        each.selectableFields = random.list(0, 1, () => ({ jsonPath: random.pick(['.spec.a', '.spec.a', '.spec.b']) }));
      }
    },
    () => (version.selectableFields = other.selectableFields = paths()),
    () =>
      (spec.conversion = {
        strategy: random.pick(['Webhook', 'Webhook', 'Webhook', 'None', undefined]),
        webhook: {
          clientConfig: clientConfig(),
          conversionReviewVersions: random.pick([['v1'], ['v1'], ['v1'], [], ['v2'], ['v1', 'v1']]),
        },
      }),
    () =>
      (random.pick([spec, version, spec.names])[random.pick(['names', 'served', 'kind', 'unheard'])] =
        anyValue(random)),
  ])();
}

function editedCrd(random: Random) {
  let crd = cloneJson(randomCrd(random, 'edits.example.com'));
  // Most start out sound, so that the edit decides the verdict.
  while (validateDefinition(crd).length > 0 && random.chance(0.9)) crd = cloneJson(randomCrd(random, crd.spec.group));
  if (random.chance(0.3)) editHeader(random, crd);
  else editSchema(random, crd);
  return cloneJson(crd);
}

export function faultOf(answer, errors) {
  if (isAccepted(answer) !== (errors.length === 0)) return 'verdict';
  // The server may blame a default for a broken rule below it, or name only the root of a schema it cannot read.
  const fields = answer.body.details?.causes?.map(({ field }) => field.replace(/\.default\b.*/, '')) ?? [];
  const isNamed = (path: string) => fields.some((field) => path.startsWith(field) || field.startsWith(path));
  return answer.status === 422 && !errors.some(({ path }) => isNamed(path)) && 'fields';
}

/** The server's handler panics and hangs up on a fieldPath that leads through `additionalProperties: true`. */
function asRefusal(thrown) {
  if (thrown.code !== 'ECONNRESET') throw thrown;
  return { status: 500, body: { message: thrown.message } };
}

export async function compareDefinitions(plane, report: Report, seed: number, count: number) {
  const seeds = Array.from({ length: count }, (_, i) => seed * 1_000_003 + i);
  await inParallel(seeds, 4, async (caseSeed) => {
    const crd = editedCrd(new Random(caseSeed));
    const answer = await plane.request('POST', CRDS + DRY_RUN, crd).catch(asRefusal);
    const errors = validateDefinition(crd);
    report.record('definition', answer, faultOf(answer, errors), { ours: { errors }, crd });
  });
}
