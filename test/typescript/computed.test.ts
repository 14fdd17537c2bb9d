import * as assert from 'uvu/assert';
import { fileURLToPath } from 'node:url';
import { readTypeScript } from '../../generator/sources/typescript/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { buildFiles } from '../build/support.js';
import { suite } from '../support/suite.js';
import { read, sourceWith, specOf } from './read.js';

const test = suite('computed types, classes and packages');

const DECLARATIONS = `
import type * as fest from 'type-fest';
import type * as essentials from 'ts-essentials';
import type * as utility from 'utility-types';
/** @minimum 1 */
type Port = Integer;
interface Base { /** The host. @maxLength 5 */ host_name?: string; port: Port }
interface Loose { /** The host. @maxLength 5 */ host_name?: string; port?: Port }
interface Strict { /** The host. @maxLength 5 */ host_name: string; port: Port }
class Data {
  static count = 0;
  /** The host. @maxLength 5 */ host_name?: string;
  private secret = 1;
  constructor(public port: Port) {}
  describe() {}
}
class Boxed<T> extends Data { value!: T }
declare function connect(port: Port): Promise<Base>;
const DEFAULTS = { port: 80 as Port, labels: {} as { [key: string]: string } };
/** Makes the fields of plain records optional. */
type OfRecords<T> = T extends Record<string, unknown> ? { [K in keyof T]?: T[K] } : T;
type IfMutable<T> = T extends unknown[] ? number : string;
type Tail<T> = T extends [unknown, ...infer Rest] ? Rest : never;`;

const SAME = [
  ['Data', 'Base'],
  ["Boxed<Port>['value']", 'Port'],
  ['Awaited<ReturnType<typeof connect>>', 'Base'],
  ['Parameters<typeof connect>', '[Port]'],
  ['typeof DEFAULTS', '{ port: Port; labels: Record<string, string> }'],
  ['OfRecords<Base>', 'Base'],
  ['OfRecords<{ port: Port }>', '{ port?: Port }'],
  ['IfMutable<readonly Port[]>', 'string'],
  ['IfMutable<Port[]>', 'number'],
  ['Tail<[string, Port]>', '[Port]'],
  ["fest.SetRequired<Base, 'host_name'>['host_name']", "Strict['host_name']"],
  ["fest.Except<Base, 'host_name'>", '{ port: Port }'],
  ['fest.PartialDeep<{ base: Base }>', '{ base?: Loose }'],
  ['fest.ReadonlyDeep<{ all: Base[] }>', '{ all: Base[] }'],
  ['fest.Merge<{ a: Port; b: Port }, { b: Integer }>', '{ a: Port; b: Integer }'],
  ['fest.CamelCasedProperties<{ the_port: Port }>', '{ thePort: Port }'],
  ["fest.Tagged<Port, 'port'>", 'Port'],
  ['fest.JsonValue', 'unknown'],
  ['fest.JsonObject', 'Record<string, unknown>'],
  ['fest.IntRange<1, 4>', '1 | 2 | 3'],
  ['essentials.DeepRequired<{ base?: Base }>', '{ base: Strict }'],
  ['utility.DeepPartial<{ base: Base }>', '{ base?: Loose }'],
];

test('a computed type has the schema of the type that it comes to, with its tags', () => {
  const fields = SAME.flat().map((type, index) => `f${index}: ${type};`);
  // Beside this file, so that the packages are found.
  const file = fileURLToPath(new URL('unsaved.ts', import.meta.url));
  const texts = new Map([[file, sourceWith(`${DECLARATIONS}\ninterface Spec {\n${fields.join('\n')}\n}`)]]);
  const { resources, diagnostics } = readTypeScript([file], { texts });
  assert.equal(diagnostics, []);
  const { properties }: any = cloneJson(resources[0].schema.properties.spec);
  for (const [index, [type]] of SAME.entries())
    assert.equal(properties[`f${2 * index}`], properties[`f${2 * index + 1}`], type);
});

test("another generator's @examples does not stop the build", () => {
  const { diagnostics } = read({ 'schemas/thing.ts': sourceWith('/** @examples ["a"] */ type Spec = { a: string }') });
  assert.equal(
    diagnostics.map(({ severity, code }) => [severity, code]),
    [['warning', 'ignored-tag']],
  );
});

test("a computed type sees another script's types", () => {
  const { resources, diagnostics } = read({
    'schemas/shared.ts': 'interface Shared { /** @maxLength 5 */ a: string }',
    'schemas/thing.ts': '/** @crd a.b/v1 */ interface Thing { spec: { [K in keyof Shared]?: Shared[K] } }',
  });
  assert.equal(diagnostics, []);
  assert.equal(cloneJson(resources[0].schema.properties.spec.properties), { a: { type: 'string', maxLength: 5 } });
});

test('a built-in list keeps its keys, unless its items lose them', async () => {
  const { codes, crd } = await buildFiles({
    'schemas/thing.ts': sourceWith(`import type { Container, ContainerPort } from 'crdgen/k8s/core/v1';
      type Deep<T> = { [K in keyof T]?: Deep<T[K]> };
      interface Few extends Pick<Container, 'ports'> { /** @maxItems 3 */ ports: ContainerPort[] }
      interface Spec { few: Few; deep: Deep<Pick<Container, 'ports'>> }`),
  });
  assert.equal(codes, []);
  const { few, deep } = crd().spec.versions[0].schema.openAPIV3Schema.properties.spec.properties;
  const keys = [few, deep].map(({ properties }) => properties.ports['x-kubernetes-list-map-keys']);
  assert.equal(keys, [['containerPort', 'protocol'], undefined]);
});

const widgets = (fields: string) => ({
  'node_modules/widgets/package.json': '{"name": "widgets", "types": "index.d.ts"}',
  'node_modules/widgets/index.d.ts': `export interface Options {\n${fields}\n}`,
});
const USES_WIDGETS = "import type { Options } from 'widgets';\ninterface Spec { options: Options }";

test("an error in a package is at the user's field, and names both", () => {
  const { diagnostics } = read({ 'schemas/thing.ts': sourceWith(USES_WIDGETS), ...widgets('at: Date') });
  assert.equal(
    diagnostics.map(({ line, message }) => [line, message]),
    [[3, 'Date cannot be part of a CRD (the field options leads to node_modules/widgets/index.d.ts:2:5)']],
  );
});

test("a package's default counts only if it is a value", () => {
  const texts = ['- made up for you', 'the name of the pod', '3', "'a'", '`"b"`'];
  const fields = texts.map((text, index) => `/** @default ${text} */\nf${index}?: string;`);
  const { properties } = specOf(USES_WIDGETS, widgets(fields.join('\n'))).properties.options;
  assert.equal(
    Object.values(properties).map((field: any) => field.default),
    [undefined, undefined, undefined, 'a', 'b'],
  );
});

test("the user's default is not code", () => {
  const source = (text: string) => `interface Spec { /** @default ${text} */ a?: string }`;
  const defaults = ['undefined', '"os.tmpdir()"', 'rate(5m)'].map((text) => specOf(source(text)).properties.a.default);
  assert.equal(defaults, [undefined, 'os.tmpdir()', 'rate(5m)']);
  for (const text of ['process.cwd()', 'process.env.HOME', 'new Date()', '- none']) {
    assert.match(read({ 'schemas/thing.ts': sourceWith(source(text)) }).diagnostics[0].message, 'code or prose');
  }
});

test.run();
