// How the server treats a value. Each case is run against our validator and against the real server.
import { EMBEDDED, FREE, INTEGER, keyedBy, listOf, mapOf, objectOf, rules, TEXT } from './support.js';

export interface ResourceCase {
  name: string;
  /** The schema of `spec.v`. */
  schema: object;
  value: unknown;
  /** The stored value, which need not be valid. */
  old?: unknown;
  /** What follows `spec.v` in each error's path, or `<nil>`. Absent where the value is accepted. */
  refused?: string[];
  stored?: unknown;
}

const SHORT = { ...TEXT, maxLength: 1 };
const SET = { 'x-kubernetes-list-type': 'set' };
const keyedItems = (fields: object, rest = {}) =>
  listOf(objectOf({ id: INTEGER, ...fields }, { required: ['id'], ...rest }), { ...keyedBy('id'), maxItems: 9 });
const HAS_OLD = rules({ rule: 'oldSelf.hasValue()', optionalOldSelf: true });
const POD = { apiVersion: 'v1', kind: 'Pod' };
const range = (length: number) => Array.from({ length }, (_, i) => i);

export const RESOURCE_CASES: ResourceCase[] = [
  // Pruning, nulls and defaults
  { name: 'a bare object keeps nothing', schema: { type: 'object' }, value: { a: 1 }, refused: ['.a'] },
  {
    name: 'pruning resumes in declared children',
    schema: objectOf({ a: objectOf({}) }, FREE),
    value: { a: { b: 1 }, c: 1 },
    refused: ['.a.b'],
  },
  { name: 'a free list frees its items', schema: listOf(objectOf({}), FREE), value: [{ a: 1 }], stored: [{ a: 1 }] },
  {
    name: 'null is dropped, defaulted or kept',
    schema: objectOf({ a: TEXT, b: { ...TEXT, default: 'b' }, c: { ...TEXT, nullable: true, default: 'c' } }),
    value: { a: null, b: null, c: null },
    stored: { b: 'b', c: null },
  },
  { name: 'a null item is refused', schema: listOf(TEXT), value: [null], refused: ['[0]'] },
  {
    name: 'a default gets defaults',
    schema: objectOf({ a: objectOf({ b: { ...INTEGER, default: 1 } }, { default: {} }) }),
    value: {},
    stored: { a: { b: 1 } },
  },
  {
    name: 'a null in a default is gone when read',
    schema: objectOf({ a: objectOf({ b: FREE }, { default: { b: null } }) }),
    value: {},
    stored: { a: {} },
  },
  {
    name: 'keys of prototypes are plain keys',
    schema: mapOf(SHORT),
    value: JSON.parse('{"__proto__": "ab", "constructor": "a"}'),
    refused: ['.__proto__'],
  },

  // Keywords
  { name: 'a whole number meets a truncated limit', schema: { type: 'number', minimum: 0.5 }, value: 0 },
  { name: 'a limit beyond int64 wraps', schema: { ...INTEGER, maximum: 2 ** 63 }, value: 5, refused: [''] },
  {
    name: 'a fractional factor refuses whole numbers',
    schema: { type: 'number', multipleOf: 0.01 },
    value: 5,
    refused: [''],
  },
  { name: 'a large integer is exact', schema: { ...INTEGER, multipleOf: 2 }, value: 2n ** 53n + 1n, refused: [''] },
  { name: 'length counts code points', schema: SHORT, value: '😀' },
  { name: 'a fraction matches a whole entry of enum', schema: { type: 'number', enum: [1] }, value: 1.5 },
  {
    name: 'enum refuses a null that it lists',
    schema: { ...TEXT, nullable: true, enum: ['a', null] },
    value: null,
    refused: [''],
  },
  { name: 'a format lets a list pass for a string', schema: { ...TEXT, format: 'date' }, value: [] },
  { name: 'the formats of names are not checked', schema: { ...TEXT, format: 'k8s-short-name' }, value: 'Not A Name' },
  {
    name: 'oneOf refuses two matches',
    schema: { ...TEXT, oneOf: [{ minLength: 1 }, { pattern: 'a' }] },
    value: 'a',
    refused: ['<nil>'],
  },
  {
    name: 'anyOf reports its closest arm',
    schema: objectOf({ a: TEXT, b: TEXT }, { anyOf: [{ required: ['b'] }, { properties: { a: { minLength: 2 } } }] }),
    value: { a: 'a' },
    refused: ['<nil>', '.a'],
  },
  {
    name: 'a set reports a repeat once',
    schema: mapOf(listOf(TEXT, SET)),
    value: { k: ['a', 'a', 'a'] },
    refused: ['[k][1]'],
  },
  {
    name: 'a keyed list refuses a repeated key',
    schema: keyedItems({}),
    value: [{ id: 1 }, { id: 1 }],
    refused: ['[1]'],
  },
  { name: 'null items have the same key', schema: keyedItems({}), value: [null, null], refused: ['[0]', '[1]', '[1]'] },

  // Embedded resources
  { name: 'an embedded resource needs its type', schema: EMBEDDED, value: {}, refused: ['.apiVersion', '.kind'] },
  {
    name: 'embedded metadata is checked',
    schema: EMBEDDED,
    value: { ...POD, metadata: { name: 'a/b', labels: { 'a b': '' } } },
    refused: ['.metadata.name', '.metadata.labels'],
  },
  {
    name: 'embedded metadata has fixed fields',
    schema: EMBEDDED,
    value: { ...POD, metadata: { lables: {} } },
    refused: ['.metadata.lables'],
  },
  {
    name: 'empty embedded metadata is dropped',
    schema: EMBEDDED,
    value: { ...POD, metadata: { labels: {}, creationTimestamp: null } },
    stored: { ...POD, metadata: {} },
  },

  // Rules
  {
    name: 'fieldPath moves an error',
    schema: objectOf({ m: mapOf(TEXT) }, rules({ rule: 'false', fieldPath: ".m['a.b']" })),
    value: {},
    refused: ['.m[a.b]'],
  },
  {
    name: 'a missing field stops the rules',
    schema: objectOf({ a: TEXT }, { required: ['a'], ...rules('false') }),
    value: {},
    refused: ['.a'],
  },
  {
    name: 'a failed pattern does not',
    schema: objectOf({ a: { ...TEXT, pattern: 'b' } }, rules('false')),
    value: { a: 'a' },
    refused: ['.a', ''],
  },
  { name: 'a transition rule waits for an old value', schema: { ...TEXT, ...rules('self != oldSelf') }, value: 'a' },
  { name: 'optionalOldSelf does not wait', schema: { ...TEXT, ...HAS_OLD }, value: 'a', refused: [''] },
  {
    name: 'rules below an untyped field never run',
    schema: { ...FREE, properties: { a: { ...TEXT, ...rules('false') } } },
    value: { a: 'a' },
  },
  {
    name: 'one evaluation has a cost limit',
    schema: listOf(INTEGER, { maxItems: 600, ...rules('self.all(a, self.all(b, a + b >= 0))') }),
    value: range(600),
    refused: [''],
  },

  // Updates
  {
    name: 'an unchanged value is spared',
    schema: objectOf({ a: SHORT, b: SHORT }),
    old: { a: 'aa', b: 'b' },
    value: { a: 'aa', b: 'bb' },
    refused: ['.b'],
  },
  {
    name: 'so is its rule, but no transition rule',
    schema: objectOf({ a: { ...TEXT, ...rules('false') }, b: { ...TEXT, ...rules('self != oldSelf') } }),
    old: { a: '', b: '' },
    value: { a: '', b: '' },
    refused: ['.b'],
  },
  {
    name: 'appending rechecks an atomic list',
    schema: listOf(SHORT),
    old: ['aa'],
    value: ['aa', 'b'],
    refused: ['[0]'],
  },
  {
    name: 'items are paired by key',
    schema: keyedItems({ a: SHORT }),
    old: [{ id: 1, a: 'aa' }],
    value: [{ id: 2 }, { id: 1, a: 'aa' }],
  },
  {
    name: 'a key that is no scalar pairs nothing',
    schema: keyedItems({}),
    old: [{ id: [] }],
    value: [{ id: [] }],
    refused: ['[0].id'],
  },
  {
    name: 'nothing is spared inside allOf',
    schema: objectOf({ a: TEXT, b: TEXT }, { allOf: [{ properties: { a: { minLength: 2 } } }] }),
    old: { a: 'a' },
    value: { a: 'a', b: 'b' },
    refused: ['.a'],
  },
  {
    name: 'an undeclared field counts as a change',
    schema: objectOf({ a: TEXT }, { ...FREE, required: ['a'] }),
    old: { b: 1 },
    value: { b: 1 },
    refused: ['.a'],
  },
  { name: 'an old duplicate excuses new ones', schema: listOf(TEXT, SET), old: ['a', 'a'], value: ['b', 'b'] },
  {
    name: 'null fields are equal',
    schema: objectOf({ a: { ...INTEGER, nullable: true } }, rules('self == oldSelf')),
    old: { a: null },
    value: { a: null },
  },
  { name: 'an old value of the wrong type is still there', schema: { ...TEXT, ...HAS_OLD }, old: 0, value: 'a' },
];
