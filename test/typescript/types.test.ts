import * as assert from 'uvu/assert';
import { builtInSchema } from '../../generator/model/built-in.js';
import { NOTES } from '../../generator/model/schema.js';
import { cloneJson } from '../../lib/core/json.js';
import { suite } from '../support/suite.js';
import { notedSpecOf, specOf } from './read.js';

const test = suite('TypeScript types');

const string = { type: 'string' };
const integer = { type: 'integer' };
const port = { type: 'integer', minimum: 1, maximum: 65535 };
const host = { type: 'string', maxLength: 5 };
const strings = (...values: string[]) => ({ type: 'string', enum: values });
const list = (items, more = {}) => ({ type: 'array', items, ...more });
const map = (values, more = {}) => ({ type: 'object', additionalProperties: values, ...more });
const object = (properties, ...required: string[]) => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});
const arm = (properties, ...required: string[]) => ({
  ...object(properties, ...required),
  additionalProperties: false,
});

const DECLARATIONS = `
/** @minimum 1 @maximum 65535 */
type Port = Integer;
interface Endpoint {
  /** @maxLength 5 */
  host: string;
  port?: Port;
}
enum Tier { Gold = 'gold', Silver = 'silver' }
enum Level { Low = 1, High }
const SIZES = ['s', 'm'] as const;
const MORE = [...SIZES, 'l'] as const;
const MODES = Object.freeze({ fast: 'F', slow: 'S' });
type Store = { type: 's3'; bucket: string } | { type: 'disk'; size: Integer };
type Unwrap<T> = T extends (infer Item)[] ? Item : T;
type DeepPartial<T> = T extends Function | Date ? T : T extends object ? { [K in keyof T]?: DeepPartial<T[K]> } : T;
type Only<T, K extends keyof T> = { [P in K]: T[P] };
type Split<S> = S extends \`\${infer Head}.\${infer Tail}\` ? Head | Split<Tail> : S;
type Either<A, B> = (A & { [K in keyof B]?: never }) | (B & { [K in keyof A]?: never });
interface Boxed<T = Port> { value: T }
type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
namespace Inner { export type Name = 'inner' }
`;

const CASES: [written: string, schema: unknown][] = [
  ['number', { type: 'number' }],
  ['Int32', { type: 'integer', format: 'int32', minimum: -2147483648, maximum: 2147483647 }],
  ['unknown', {}],
  ['String', string],
  ['Object', { type: 'object' }],
  ["{ a: Number; b: Boolean }['a' | 'b']", { type: ['number', 'boolean'] }],
  ['never[]', list({}, { maxItems: 0 })],
  ['[...Port[], Port]', list(port, { minItems: 1 })],
  ['Json', {}],
  ['object', { type: 'object' }],
  ['{}', { type: 'object' }],
  ['Record<string, never>', object({})],
  ["'b' | 'a' | 'b'", strings('b', 'a')],
  ['-1 | 0.5', { type: 'number', enum: [-1, 0.5] }],
  ['9007199254740993', { type: 'integer', enum: [9007199254740993n] }],
  ['true | false', { type: 'boolean' }],
  ["'a' | (string & {})", string],
  ["string & { __brand: 'id' }", string],
  ["'a' | null", { ...strings('a'), nullable: true }],
  ['Port | null', { ...port, nullable: true }],
  ['Integer | string', { type: ['integer', 'string'] }],
  ["Port | 'auto'", { anyOf: [port, strings('auto')] }],
  ['Exclude<IntOrString, string>', integer],
  ['Tier', strings('gold', 'silver')],
  ["Tier | 'tin'", strings('gold', 'silver', 'tin')],
  ['Tier.Gold', strings('gold')],
  ['`${Tier}`', strings('gold', 'silver')],
  ['keyof typeof Tier', strings('Gold', 'Silver')],
  ['Level', { type: 'integer', enum: [1, 2] }],
  ['(typeof MORE)[number]', strings('s', 'm', 'l')],
  ['(typeof MODES)[keyof typeof MODES]', strings('F', 'S')],
  ['Inner.Name', strings('inner')],
  ['readonly Port[]', list(port)],
  ['Array</** @maxLength 5 */ string>', list(host)],
  ['[Port, Port]', list(port, { minItems: 2, maxItems: 2 })],
  ['[string, ...string[]]', list(string, { minItems: 1 })],
  ['[string, Port?]', { type: 'array', prefixItems: [string, port], minItems: 1, maxItems: 2 }],
  ['{ [key: string]: Port }', map(port)],
  ['Record<`x-${string}`, string>', map(string, { propertyNames: { pattern: '^x-' } })],
  ["Record<Endpoint['host'], string>", map(string, { propertyNames: { maxLength: 5 } })],
  ['Partial<Record<Tier, Port>>', object({ gold: port, silver: port })],
  ['{ a: string | undefined; b?: never }', object({ a: string })],
  ['Partial<Endpoint>', object({ host, port })],
  ['Required<Endpoint>', object({ host, port }, 'host', 'port')],
  ["Omit<Endpoint, 'host'> & { tls: boolean }", object({ port, tls: { type: 'boolean' } }, 'tls')],
  ["Only<Endpoint, 'port'>", object({ port })],
  ["NonNullable<Endpoint['port']>", port],
  ['{ [K in keyof Endpoint]-?: Endpoint[K][] }', object({ host: list(host), port: list(port) }, 'host', 'port')],
  ['{ [K in keyof Endpoint as `my${Capitalize<K>}`]?: Endpoint[K] }', object({ myHost: host, myPort: port })],
  ['DeepPartial<{ all: Endpoint[]; n: Integer }>', object({ all: list(object({ host, port })), n: integer })],
  ["{ /** @maxLength 5 */ [K in 'a']?: string }", object({ a: host })],
  ['Boxed', object({ value: port }, 'value')],
  ['Boxed<Boxed<Integer>>', object({ value: object({ value: integer }, 'value') }, 'value')],
  ['Unwrap<Port[]>', port],
  ["Split<'a.b.c'>", strings('a', 'b', 'c')],
  ["Store['type']", strings('s3', 'disk')],
  ["Extract<Store, { type: 'disk' }>", object({ type: strings('disk'), size: integer }, 'type', 'size')],
  ["Store & { type: 's3' }", object({ type: strings('s3'), bucket: string }, 'type', 'bucket')],
  ['Either<{ a: string }, { b: Port }>', { anyOf: [arm({ a: string }, 'a'), arm({ b: port }, 'b')] }],
  ["`${'a' | 'b'}-${1 | 2}`", strings('a-1', 'a-2', 'b-1', 'b-2')],
  ['`v${Integer}.x`', { type: 'string', pattern: '^v-?[0-9]+\\.x$' }],
  ["import('crdgen/schema').Integer", integer],
];

test('each kind of type becomes its schema', () => {
  const fields = CASES.map(([written], index) => `f${index}: ${written};`);
  const { properties } = specOf(`${DECLARATIONS}\ninterface Spec {\n${fields.join('\n')}\n}`);
  for (const [index, [written, schema]] of CASES.entries()) assert.equal(properties[`f${index}`], schema, written);
});

test('a field narrows the tags of its type, and both patterns and both rules hold', () => {
  const spec = specOf(`
    /**
     * A name.
     * @maxLength 9 @default a
     * @pattern ^a
     * @rule self != 'aa'
     */
    type Name = string;
    interface Spec {
      /**
       * @maxLength 3 @default az
       * @pattern z$
       * @rule self != 'azz'
       */
      name?: Name;
    }`);
  assert.equal(spec.properties.name, {
    type: 'string',
    description: 'A name.',
    maxLength: 3,
    default: 'az',
    pattern: '^a',
    allOf: [{ pattern: 'z$' }],
    'x-kubernetes-validations': [{ rule: "self != 'aa'" }, { rule: "self != 'azz'" }],
  });
});

test('extends, & and Omit hand down limits, but not the description or the default', () => {
  const { properties } = specOf(`
    /**
     * A source.
     * @atMostOneOf git oci s3
     * @default {}
     */
    interface Source { /** @maxLength 5 */ git?: string; oci?: string; s3?: string }
    interface Git extends Source { git: string }
    interface Spec { a: Git; b: Source & { c?: string }; c: Omit<Source, 's3'> }`);
  const fields = { git: host, oci: string, s3: string };
  const group = { 'x-at-most-one-of': [['git', 'oci', 's3']] };
  assert.equal(properties.a, { ...object(fields, 'git'), ...group });
  assert.equal(properties.b, { ...object({ ...fields, c: string }), ...group });
  assert.equal(properties.c, { ...object({ git: host, oci: string }), 'x-at-most-one-of': [['git', 'oci']] });
});

test('a value is JSON where the type takes it, and otherwise text', () => {
  const cases: [string, string, unknown][] = [
    ['string', '012', '012'],
    ['string', 'true', 'true'],
    ['string', '"a *\\/ b"', 'a */ b'],
    ['string', '0 0 * * 1', '0 0 * * 1'],
    ['string | null', 'null', null],
    ['IntOrString', '80', 80],
    ['IntOrString', '25%', '25%'],
    ['Quantity', '0.5', '0.5'],
    ['Integer', '9223372036854775807', 9223372036854775807n],
    ['string[]', '["a @minimum b"]', ['a @minimum b']],
    ['unknown', '{"a": [1]}', { a: [1] }],
  ];
  const fields = cases.map(([type, text], index) => `/** @default ${text} */\nf${index}?: ${type};`);
  const { properties } = specOf(`interface Spec {\n${fields.join('\n')}\n}`);
  for (const [index, [, text, value]] of cases.entries()) assert.equal(properties[`f${index}`].default, value, text);
});

test('a list of conditions is keyed by type unless a tag says otherwise', () => {
  const { properties } = specOf('interface Spec { a: Condition[]; /** @listType atomic */ b: Condition[] }');
  assert.equal([properties.a['x-kubernetes-list-type'], properties.a['x-kubernetes-list-map-keys']], ['map', ['type']]);
  assert.equal(
    [properties.b['x-kubernetes-list-type'], properties.b['x-kubernetes-list-map-keys']],
    ['atomic', undefined],
  );
});

test('@maxDepth counts the levels that are checked, wherever it stands', () => {
  const levelsIn = (schema) => (schema.properties ? 1 + levelsIn(schema.properties.next) : 0);
  const { properties } = specOf(`
    /** @maxDepth 3 */
    interface Marked { next?: Marked }
    interface Plain { next?: Plain }
    interface ByField { /** @maxDepth 2 */ next?: ByField }
    /** @maxDepth 2 */
    interface Even { next?: Odd }
    interface Odd { next?: Even }
    /** @maxDepth 2 */
    interface Growing<T> { next?: Growing<T[]> }
    type Deep<T> = { [K in keyof T]?: Deep<T[K]> };
    interface Spec {
      a: Marked;
      /** @maxDepth 1 */ b: Marked;
      /** @maxDepth 5 */ c: Marked;
      /** @maxDepth 4 */ d: Plain;
      e: ByField;
      f: Even;
      g: Growing<string>;
      h: Deep<Marked>;
    }`);
  assert.equal(Object.values(properties).map(levelsIn), [3, 1, 5, 4, 2, 4, 2, 3]);
  assert.equal(properties.b.properties.next, { type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
});

test('below the last checked level, only the scalars that a rule reads are declared', () => {
  const spec = specOf(`
    /**
     * @maxDepth 1
     * @rule self.name != '' && self.parts.all(part, part.weight <= self.weight)
     */
    interface Spec { name: string; weight: Integer; parts: Spec[] }`);
  assert.equal(spec.properties.parts.items, {
    ...object({ weight: integer }),
    'x-kubernetes-preserve-unknown-fields': true,
  });
});

test('built-in types need no installed package, and can be taken apart', () => {
  const { properties } = specOf(`
    import type * as core from 'crdgen/k8s/core/v1';
    import type { V1PodTemplateSpec } from '@kubernetes/client-node';
    interface Spec { a: core.PodTemplateSpec; b: V1PodTemplateSpec; c: Pick<core.ContainerPort, 'containerPort'> }`);
  const template = cloneJson(builtInSchema('core/v1', 'PodTemplateSpec'));
  assert.equal([properties.a, properties.b], [template, template]);
  assert.equal(properties.c, object({ containerPort: { type: 'integer', format: 'int32' } }, 'containerPort'));
});

test('nodes know their type names and positions', () => {
  const spec = notedSpecOf(`/** A box. */ interface Box<T> { value: T }
interface Spec {
  /** The field. @minProperties 1 */
  box: Box<string>;
}`);
  const { at, keywordAt, typeName, typeDescription } = spec.properties.box[NOTES];
  assert.equal([spec[NOTES].typeName, typeName, typeDescription], ['Spec', 'BoxString', 'A box.']);
  assert.equal([at.line, at.column, keywordAt.minProperties.line, keywordAt.minProperties.column], [5, 3, 4, 18]);
});

test('a field may be named __proto__', () => {
  assert.equal(Object.keys(specOf('interface Spec { __proto__: string; constructor: string }').properties), [
    '__proto__',
    'constructor',
  ]);
});

test.run();
