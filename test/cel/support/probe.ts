// One schema and value with a field of every kind, and what an expression comes to on them.
import { compileRule, RULE_ESTIMATE_LIMIT } from '../../../lib/validator/cel/index.js';
import type { Schema, ValidationRule } from '../../../lib/validator/crd.js';

export const text = (maxLength = 30, rest: Schema = {}): Schema => ({ type: 'string', maxLength, ...rest });
export const list = (items: Schema, maxItems = 6, rest: Schema = {}): Schema => ({
  type: 'array',
  items,
  maxItems,
  ...rest,
});
export const map = (values: Schema, maxProperties = 5): Schema => ({
  type: 'object',
  additionalProperties: values,
  maxProperties,
});
export const object = (properties: Record<string, Schema>, rest: Schema = {}): Schema => ({
  type: 'object',
  properties,
  ...rest,
});
export const integer = (): Schema => ({ type: 'integer' });

const set = (items: Schema) => list(items, 6, { 'x-kubernetes-list-type': 'set' });
const keyedBy = (key: string) =>
  list(object({ [key]: text(), port: integer() }, { required: [key] }), 4, {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': [key],
  });
const FREE: Schema = { 'x-kubernetes-preserve-unknown-fields': true };

/** Schema, value, and the previous value where that differs. Maps have one key, as the server shuffles several. */
const FIELDS: Record<string, [Schema, unknown?, unknown?]> = {
  count: [integer(), 3, 2],
  ratio: [{ type: 'number' }, 0.5],
  whole: [{ type: 'number' }, 2],
  flag: [{ type: 'boolean' }, true],
  name: [text(), 'hello', 'help'],
  long: [text(90), 'a sentence that is longer than thirty characters, é😀'],
  mode: [{ type: 'string', enum: ['on', 'a-longer-choice'] }, 'on'],
  absent: [text()],
  nothing: [text(30, { nullable: true }), null],
  'dash-name': [text(), 'dash'],
  'a.b/c__d': [text(), 'escapes'],
  namespace: [text(), 'keyword'],
  port: [{ 'x-kubernetes-int-or-string': true, maxLength: 8 }, 8080],
  share: [{ 'x-kubernetes-int-or-string': true, maxLength: 20 }, '50%'],
  at: [{ type: 'string', format: 'date-time' }, '2024-03-10T01:02:03.45+05:30'],
  day: [{ type: 'string', format: 'date' }, '2024-01-02'],
  wait: [{ type: 'string', format: 'duration' }, '3 days'],
  blob: [text(40, { format: 'byte' }), 'aGk='],
  numbers: [list(integer()), [1, 2, 3]],
  none: [list(integer()), []],
  words: [list(text(12)), ['b', 'a', 'hello world']],
  gaps: [list(text(12, { nullable: true })), ['a', null]],
  days: [list({ type: 'string', format: 'date' }), ['2024-01-02']],
  grid: [list(list(integer(), 3), 7), [[1, 2], [3]]],
  tags: [set(text(12)), ['x', 'y'], ['y', 'x']],
  weights: [set({ type: 'number' }), [1, 2.5]],
  ports: [keyedBy('name'), [{ name: 'a', port: 1 }, { name: 'b' }], [{ name: 'b' }, { name: 'a', port: 1 }]],
  spaces: [keyedBy('namespace'), [{ namespace: 'a' }, { namespace: 'b' }]],
  routes: [
    list(object({ host: text(50), paths: list(text(7), 9), limits: map(integer(), 2) }), 3),
    [{ host: 'h', paths: ['/', '/a'], limits: { a: 1 } }, { paths: [] }],
  ],
  labels: [map(text(20)), { a: 'web' }],
  blanks: [map(text(20, { nullable: true })), { a: null }],
  inner: [
    object({ 'x-y': text(), size: integer(), tags: map(text(60), 3) }),
    { 'x-y': 'z', size: 4, tags: { k: 'v' } },
  ],
  nulled: [object({ a: text(5, { nullable: true }) }), { a: null }, { a: 'x' }],
  moved: [object({ a: integer(), b: integer() }), { a: 1 }, { b: 2 }],
  renamed: [map(integer()), { a: 1 }, { b: 2 }],
  odd: [object({ a__b__: integer() }), { a__b__: 1 }, { a__b__: 2 }],
  free: [object({ known: integer() }, FREE), { known: 1, other: 1 }, { known: 1, another: 2 }],
  untyped: [FREE, { a: 1 }],
  template: [
    { type: 'object', 'x-kubernetes-embedded-resource': true, ...FREE },
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', labels: { a: 'b' } } },
  ],
};

const column = (pick: (field: unknown[]) => any) =>
  Object.fromEntries(
    Object.entries(FIELDS).flatMap(([name, field]) => (pick(field) === undefined ? [] : [[name, pick(field)]])),
  );

export const probeSchema = object(column((field) => field[0]));
export const probeValue = column((field) => field[1]);
export const probeOldValue = column((field) => field[2] ?? field[1]);

export const compile = (schema: Schema, rule: ValidationRule | string, kubernetesVersion?: string) =>
  compileRule(schema, typeof rule === 'string' ? { rule } : rule, {
    isResourceRoot: schema['x-kubernetes-embedded-resource'] === true,
    kubernetesVersion,
  });

/** `oldSelf` is optional where the expression treats it so. */
export function ruleOf(rule: string): ValidationRule {
  return /oldSelf\.(?:hasValue|value|orValue)\(/.test(rule) ? { rule, optionalOldSelf: true } : { rule };
}

/** A rule that is false unless the expression fails, and whose message is the expression's value. */
export function printingRule(expression: string): ValidationRule {
  return { ...ruleOf(`[${expression}].size() < 0`), messageExpression: `'%s'.format([[dyn(${expression})]])` };
}

export const REFUSED = 'refused';
export const TOO_DEAR = 'over budget';
export const FAILS = 'fails';
export const UNPRINTABLE = 'unprintable';

/** The value as a literal, or one of the four outcomes above. */
export function outcomeOf(expression: string, kubernetesVersion?: string): string {
  const { program, messageProgram } = compile(probeSchema, printingRule(expression), kubernetesVersion);
  if (!program || !messageProgram) return REFUSED;
  if (Math.max(program.estimatedCost, messageProgram.estimatedCost) > RULE_ESTIMATE_LIMIT) return TOO_DEAR;
  if (program.evaluate(probeValue, probeOldValue).error) return FAILS;
  return messageProgram.evaluate(probeValue, probeOldValue).value?.slice(1, -1) ?? UNPRINTABLE;
}
