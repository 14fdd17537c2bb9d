// CRDs as nobody should write them, but as the server takes many of them.
import type { Random } from '../support/random.js';

const NAMES = [
  'a',
  'name',
  'spec',
  'status',
  'metadata',
  'items',
  'x-y',
  'on',
  '1',
  'constructor',
  '__proto__',
  'é',
  'a b',
  '$ref',
  'time',
  'record',
];
const TEXTS = [
  'plain',
  'a */ b',
  'a *\\/ b',
  '@minimum 1',
  'x @default y',
  '"quoted"',
  "'q'",
  'two\n@lines',
  '```',
  ' lead',
  'a *',
  '\u2028',
  '${x}`',
  '\\',
  'no',
  '{"a": 1}',
  '=b',
  '[x',
  '12',
];
const PATTERNS = ['^a.b$', '\\s+', '(?i)x', '^a*/$', ' @x', '[[:alpha:]]\\z', '"a"', '/^a/', '^\\pL+$', '\\Qa.\\E'];

function someOf(random: Random, choices: Record<string, () => unknown>, probability = 0.2) {
  return Object.fromEntries(
    Object.entries(choices).flatMap(([key, make]) => (random.chance(probability) ? [[key, make()]] : [])),
  );
}

function scalarSchema(random: Random) {
  const limit = () => random.pick([0, 1, -3, 0.5, 100, 2147483647, 9223372036854775807n, 1e21]);
  const text = () => random.pick(TEXTS);
  const numeric = {
    minimum: limit,
    maximum: limit,
    exclusiveMinimum: () => random.chance(0.7),
    exclusiveMaximum: () => true,
    multipleOf: () => random.pick([2, 0.01]),
  };
  const textual = {
    minLength: () => random.integer(0, 5),
    maxLength: () => random.integer(0, 40),
    pattern: () => random.pick(PATTERNS),
  };
  const arms = [{ type: 'integer' }, { type: 'string' }];
  return random.pick<() => object>([
    () => ({
      type: 'string',
      ...someOf(random, {
        ...textual,
        format: () => random.pick(['date-time', 'byte', 'duration', 'made up']),
        example: text,
      }),
    }),
    () => ({ type: 'string', default: text() }),
    () => ({ type: 'string', enum: random.list(1, 3, () => random.pick([...TEXTS, null, 1])) }),
    () => ({
      type: 'string',
      anyOf: [{ format: 'ipv4' }, { enum: [text()] }],
      ...someOf(random, { not: () => ({ maxLength: 1 }) }),
    }),
    () => ({
      type: 'integer',
      ...someOf(random, { ...numeric, format: () => random.pick(['int32', 'int64', 'date']), maxLength: () => 3 }, 0.3),
    }),
    () => ({ type: random.pick(['integer', 'number']), enum: random.list(1, 3, limit) }),
    () => ({
      type: 'number',
      ...someOf(random, { ...numeric, allOf: () => [{ minimum: 1, exclusiveMinimum: true }] }),
    }),
    () => ({
      type: 'boolean',
      ...someOf(random, { enum: () => random.pick([[true], [false, true]]), default: () => true }),
    }),
    () => ({
      'x-kubernetes-int-or-string': true,
      ...someOf(random, { ...textual, anyOf: () => arms, enum: () => [1, 'a'], minimum: limit }, 0.3),
    }),
    () => ({ 'x-kubernetes-int-or-string': true, allOf: [{ anyOf: arms }, { maxLength: 2 }] }),
    () => ({
      'x-kubernetes-preserve-unknown-fields': true,
      ...someOf(random, { default: text, enum: () => [1, 'a'], minimum: limit }),
    }),
  ])();
}

function objectSchema(random: Random, depth: number) {
  const names = [...new Set(random.list(0, 4, () => random.pick(NAMES)))];
  const repeated = schema(random, depth - 1);
  const fields = names.map((name) => [name, random.chance(0.3) ? repeated : schema(random, depth - 1)]);
  return {
    type: 'object',
    ...(names.length > 0 && { properties: Object.fromEntries(fields) }),
    ...someOf(random, { required: () => [random.pick([...names, ...names, 'undeclared'])] }, 0.4),
    ...someOf(
      random,
      {
        'x-kubernetes-preserve-unknown-fields': () => true,
        'x-kubernetes-map-type': () => 'atomic',
        'x-kubernetes-validations': () => [
          {
            rule: random.pick(['true', '1 <\n 2', '"*/" != " @a"']),
            message: random.pick(['m', 'a @message b', '"q"']),
          },
        ],
        oneOf: () => [{ required: [random.pick(NAMES)] }, { not: { required: ['a'] } }],
        additionalProperties: () => true,
        minProperties: () => 1,
      },
      0.1,
    ),
  };
}

function schema(random: Random, depth: number) {
  const untyped = () => ({
    ...objectSchema(random, depth),
    type: undefined,
    'x-kubernetes-preserve-unknown-fields': true,
  });
  const containers = [
    () => objectSchema(random, depth),
    () => objectSchema(random, depth),
    () => ({
      type: 'object',
      additionalProperties: schema(random, depth - 1),
      ...someOf(random, { required: () => ['a'], default: () => ({}) }),
    }),
    () => ({
      type: 'array',
      items: schema(random, depth - 1),
      ...someOf(random, {
        maxItems: () => random.integer(0, 3),
        uniqueItems: () => false,
        'x-kubernetes-list-type': () => 'atomic',
      }),
    }),
    () => ({ type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true }),
    () => (random.chance(0.3) ? untyped() : scalarSchema(random)),
  ];
  const text = () => random.pick(TEXTS);
  return {
    ...(depth > 0 && random.chance(0.6) ? random.pick(containers)() : scalarSchema(random)),
    ...someOf(random, { description: text }, 0.4),
    ...someOf(random, { title: text, nullable: () => random.chance(0.8) }, 0.1),
  };
}

export function randomCrd(random: Random, index: number) {
  const kind = random.pick(['Thing', 'Record', 'Condition', 'Odd-One']);
  const group = `g${index}.example.com`;
  const spec = schema(random, 3);
  const column = () => ({
    name: random.pick([...TEXTS, 'Age']),
    type: random.pick(['string', 'date', 'integer']),
    jsonPath: random.pick([
      '.spec.a',
      '.metadata.creationTimestamp',
      '.spec.items[*].name',
      ".spec['a b']",
      '.status.c[?(@.type == "A")].x',
    ]),
    ...someOf(random, { description: () => random.pick(TEXTS), priority: () => 1, format: () => 'int32' }),
  });
  const versions = random.list(1, 2, (number) => ({
    name: `v${number + 1}`,
    served: random.chance(0.9),
    storage: number === 0,
    ...(random.chance(0.2) && {
      deprecated: true,
      deprecationWarning: random.pick(['use another', '@storage', '"q"', 'true']),
    }),
    ...someOf(
      random,
      { subresources: () => ({ status: {} }), additionalPrinterColumns: () => random.list(1, 3, column) },
      0.4,
    ),
    schema: {
      openAPIV3Schema: random.chance(0.1)
        ? { type: 'object', ...someOf(random, { 'x-kubernetes-preserve-unknown-fields': () => true }, 0.6) }
        : {
            type: 'object',
            properties: {
              spec: random.chance(0.6) ? spec : schema(random, 2),
              ...someOf(random, { status: () => objectSchema(random, 1) }, 0.5),
            },
            ...someOf(
              random,
              { required: () => [random.pick(['spec', 'status', 'metadata'])], description: () => random.pick(TEXTS) },
              0.4,
            ),
          },
    },
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `things.${group}`, annotations: { note: random.pick([...TEXTS, '']) } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural: 'things', singular: 'thing', listKind: `${kind}List` },
      versions,
    },
  };
}
