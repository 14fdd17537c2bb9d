// Random structural schemas, nearly all of which the server installs.
import { thingCrd } from '../../support/crd.js';
import { randomRule } from '../../support/random-rules.js';
import type { Random } from '../../support/random.js';
import { FORMAT_EXAMPLES } from './formats.js';
import { NUMBERS, randomValue } from './values.js';

const NAMES = ['a', 'b', 'c', 'name', 'x-y', 'p.q', 'two words', 'kind', 'constructor'];
const PATTERNS = ['^a', 'b$', '^[a-z]*$', '(?i)^A', '^.{2}$', '\\d'];
const REASONS = ['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'];
const TRANSITIONS = ['self == oldSelf', 'self != oldSelf'];

function some(random: Random, probability: number, makers: Record<string, () => unknown>) {
  const chosen = Object.entries(makers).filter(() => random.chance(probability));
  return Object.fromEntries(chosen.map(([key, make]) => [key, make()]));
}

/** The keywords that may stand in an arm as well as on a field. */
function valueChecks(random: Random, schema, probability: number) {
  const [low, high] = [() => random.integer(0, 2), () => random.integer(1, 4)];
  const choices = () => random.list(1, 4, () => randomValue(random, schema, 0.1));
  const numeric = {
    minimum: () => random.pick([0, 1, 0.5, -1.5, -1e19]),
    maximum: () => random.pick([5, 65, 2.5, 1e19, 2 ** 53]),
    exclusiveMinimum: () => true,
    exclusiveMaximum: () => true,
    multipleOf: () => random.pick([1, 2, 0.5, 1.5, 0.01]),
    format: () => random.pick(['int32', 'int64', 'float', 'double', 'date']),
  };
  const textual = {
    minLength: low,
    maxLength: () => random.integer(1, 12),
    pattern: () => random.pick(PATTERNS),
    format: () => random.pick(Object.keys(FORMAT_EXAMPLES)),
  };
  const names = Object.keys(schema.properties ?? { a: 0, b: 0 });
  const byType = {
    string: textual,
    integer: numeric,
    number: numeric,
    boolean: {},
    array: { minItems: low, maxItems: high },
    object: { minProperties: low, maxProperties: high, required: () => random.list(1, 2, () => random.pick(names)) },
  };
  const makers = byType[schema.type] ?? { ...numeric, ...textual };
  return { ...some(random, probability, makers), ...some(random, probability / 3, { enum: choices }) };
}

function arm(random: Random, schema, depth: number) {
  const result = { ...valueChecks(random, schema, 0.35), ...(depth > 0 && combinators(random, schema, depth - 1)) };
  const names = Object.keys(schema.properties ?? {}).filter((name) => name !== 'metadata' && random.chance(0.5));
  if (names.length > 0) {
    result.properties = Object.fromEntries(names.map((name) => [name, arm(random, schema.properties[name], 0)]));
  }
  if (schema.items && random.chance(0.5)) result.items = arm(random, schema.items, 0);
  return result;
}

function combinators(random: Random, schema, depth = 1) {
  const arms = () => random.list(1, 3, () => arm(random, schema, depth));
  return {
    ...some(random, 0.04, { allOf: arms, anyOf: arms, oneOf: arms }),
    ...some(random, 0.02, { not: () => arm(random, schema, depth) }),
  };
}

function ruleText(random: Random, schema) {
  if (random.chance(0.35)) return randomRule(random, schema, { depth: 2 });
  const field = random.pick(Object.keys(schema.properties ?? {}).filter((name) => /^[a-c]$/.test(name)));
  if (field) return random.pick([`has(self.${field})`, `!has(self.${field})`, `self.${field} == self.${field}`]);
  if (schema.type === 'integer') return random.pick(['self > 0', '10 / self > 0']);
  if (schema.type === 'boolean') return 'self';
  const hasSize =
    schema.items || typeof schema.additionalProperties === 'object' || (schema.type === 'string' && !schema.format);
  return hasSize ? `size(self) != ${random.integer(0, 2)}` : random.pick(['true', 'true', 'false']);
}

function rule(random: Random, schema, hasOldValue: boolean) {
  const extras = some(random, 0.25, {
    message: () => 'fixed message',
    messageExpression: () => random.pick(["'computed ' + 'message'", "' '", "'a\\nb'", "['a'][1]"]),
    reason: () => random.pick(REASONS),
  });
  const name = random.pick(Object.keys(schema.properties ?? (schema.additionalProperties ? { k: 0 } : {})));
  if (name && random.chance(0.3)) extras.fieldPath = /^\w+$/.test(name) ? `.${name}` : `['${name}']`;
  if (!hasOldValue || random.chance(0.6)) return { rule: ruleText(random, schema), ...extras };
  if (random.chance(0.6)) return { rule: random.pick(TRANSITIONS), ...extras };
  return { rule: random.pick(['oldSelf.hasValue()', '!oldSelf.hasValue()']), optionalOldSelf: true, ...extras };
}

function objectSchema(random: Random, depth: number, hasOldValue: boolean) {
  const names = random.shuffled(NAMES).slice(0, random.integer(1, 4));
  const fields = names.map((name) => [name, randomSchema(random, depth - 1, hasOldValue)]);
  return { type: 'object', properties: Object.fromEntries(fields) };
}

function keyedList(random: Random, depth: number, hasOldValue: boolean) {
  const items: any = objectSchema(random, depth, hasOldValue);
  const keys = random.pick([['id'], ['id', 'port']]);
  items.properties.id = { type: 'string', ...some(random, 0.3, { default: () => 'a' }) };
  items.properties.port = { type: 'integer', default: 1 };
  if (items.properties.id.default === undefined) items.required = ['id'];
  if (random.chance(0.3)) items['x-kubernetes-validations'] = [rule(random, items, hasOldValue)];
  return { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys };
}

function embedded(random: Random, depth: number, hasOldValue: boolean) {
  const { kind: _, ...properties } = objectSchema(random, depth, hasOldValue).properties;
  const labels = { type: 'object', additionalProperties: { type: 'string', maxLength: 3 } };
  const name = { type: 'string', ...some(random, 0.3, { default: () => 'given', maxLength: () => 4 }) };
  if (random.chance(0.4)) properties.metadata = { type: 'object', properties: { name, labels } };
  const keeps = random.chance(0.5) && { 'x-kubernetes-preserve-unknown-fields': true };
  return {
    type: 'object',
    properties: { c: { type: 'string' }, ...properties },
    'x-kubernetes-embedded-resource': true,
    ...keeps,
  };
}

function bareSchema(random: Random, depth: number, hasOldValue: boolean): any {
  const scalar = () => ({ type: random.pick(['string', 'string', 'integer', 'number', 'boolean']) });
  const free = { 'x-kubernetes-preserve-unknown-fields': true };
  const leaves = [
    () => ({ 'x-kubernetes-int-or-string': true }),
    () => ({ 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, { type: 'string' }] }),
    () => ({ ...free }),
    () => ({
      type: 'object',
      ...random.pick([{}, free, { additionalProperties: true }, { additionalProperties: false }]),
    }),
  ];
  if (depth <= 0 || random.chance(0.3)) return random.chance(0.75) ? scalar() : random.pick(leaves)();
  const setItems = () =>
    random.pick([scalar(), scalar(), { ...objectSchema(random, 1, false), 'x-kubernetes-map-type': 'atomic' }]);
  return random.pick([
    () => objectSchema(random, depth, hasOldValue),
    () => objectSchema(random, depth, hasOldValue),
    () => ({
      ...objectSchema(random, depth, hasOldValue),
      ...random.pick([free, { ...free, type: undefined }, { additionalProperties: true }]),
    }),
    () => ({ type: 'object', maxProperties: 8, additionalProperties: randomSchema(random, depth - 1, hasOldValue) }),
    () => ({
      type: 'array',
      maxItems: 8,
      items: randomSchema(random, depth - 1, false),
      ...(random.chance(0.15) && free),
    }),
    () => ({ type: 'array', maxItems: 8, items: setItems(), 'x-kubernetes-list-type': 'set' }),
    () => ({ ...keyedList(random, depth, hasOldValue), maxItems: 8 }),
    () => embedded(random, depth, hasOldValue),
  ])();
}

export function randomSchema(random: Random, depth: number, hasOldValue = true) {
  const schema = bareSchema(random, depth, hasOldValue);
  Object.assign(schema, valueChecks(random, schema, 0.12));
  if (!schema.anyOf) Object.assign(schema, combinators(random, schema));
  if (random.chance(0.15)) schema.nullable = true;
  if (random.chance(0.12)) schema.default = randomValue(random, schema, 0);
  if (schema.type && random.chance(0.2)) {
    schema['x-kubernetes-validations'] = random.list(1, 2, () => rule(random, schema, hasOldValue));
  }
  return schema;
}

/** A CRD whose version `v1` has a random schema. Its version `loose` takes anything, to store invalid objects with. */
export function randomCrd(random: Random, group: string) {
  const [spec, status] = [objectSchema(random, 3, true), objectSchema(random, 2, true)];
  const root: any = { type: 'object', properties: { spec, status } };
  const subresources: any = some(random, 0.5, { status: () => ({}) });
  if (random.chance(0.3)) {
    subresources.scale = {
      specReplicasPath: '.spec.replicas',
      statusReplicasPath: '.status.replicas',
      labelSelectorPath: '.status.selector',
    };
    spec.properties.replicas = { type: 'integer', maximum: random.pick(NUMBERS.slice(2, 6)) };
    status.properties.replicas = randomSchema(random, 0);
    status.properties.selector = random.pick([{ type: 'string' }, randomSchema(random, 0)]);
  }
  if (random.chance(0.2)) Object.assign(status, { default: {} });
  if (random.chance(0.3)) root.required = [random.pick(['spec', 'spec', 'status'])];
  if (random.chance(0.1)) root['x-kubernetes-preserve-unknown-fields'] = true;
  if (random.chance(0.3))
    root.properties.metadata = { type: 'object', properties: { name: { type: 'string', maxLength: 7 } } };
  if (random.chance(0.3)) {
    const rules = ['has(self.spec)', '!has(self.status)', 'size(self.metadata.name) < 8', 'has(oldSelf.spec)'];
    root['x-kubernetes-validations'] = [{ rule: random.pick(rules) }];
  }
  if (!subresources.status) Object.assign(root, combinators(random, root));

  const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const versions = [
    { name: 'v1', served: true, storage: true, subresources, schema: { openAPIV3Schema: root } },
    { name: 'loose', served: true, storage: false, schema: { openAPIV3Schema: anything } },
  ];
  if (random.chance(0.1)) {
    // Reading and writing pass through a storage version that has other fields and other defaults.
    const older = { type: 'object', properties: { spec: objectSchema(random, 1, true), status } };
    versions[0].storage = false;
    versions.push({ name: 'older', served: false, storage: true, schema: { openAPIV3Schema: older as any } });
  }
  return thingCrd(group, random.pick(['Namespaced', 'Cluster']), versions);
}
