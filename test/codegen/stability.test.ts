import { diffLines } from 'diff';
import * as assert from 'uvu/assert';
import { emitClients } from '../../generator/emit/clients/index.js';
import { assertGolden } from '../support/golden.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { CASES } from './cases.js';
import { apiOf, exportedTypes, generate, integer, list, map, named, noted, object, string } from './support.js';

const test = suite('generated code in review');

const FIELD_NAMES = ['a', 'b', 'aB', 'a-b', 'rule', 'rules', 'input', 'aInput', 'spec', 'item'];

function randomObject(random: Random, depth: number) {
  const names = random.shuffled(FIELD_NAMES).slice(0, random.integer(1, 3));
  const valueOf = () => {
    if (depth === 0 || random.chance(0.3)) return random.pick([string, integer, { ...string, default: 'x' }]);
    return random.pick([(same) => same, list, map])(randomObject(random, depth - 1));
  };
  return object(Object.fromEntries(names.map((name) => [name, valueOf()])));
}

function objectsIn(schema) {
  const children = [schema.items, schema.additionalProperties, ...Object.values(schema.properties ?? {})];
  return [...(schema.properties ? [schema] : []), ...children.filter(Boolean).flatMap(objectsIn)];
}

function changedLines(before: Record<string, string>, after: Record<string, string>) {
  const changes = Object.keys(after).flatMap((file) => diffLines(before[file], after[file]));
  return changes.filter(({ added, removed }) => added || removed).reduce((sum, { count }) => sum + count, 0);
}

test('a new field renames nothing', async () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const spec = randomObject(random, 3);
    const ours = random.chance(0.5);
    const typesOf = async () => exportedTypes((await generate(apiOf('Thing', { spec }, { ours })))['thing.client.ts']);
    const before = await typesOf();

    const parent = random.pick(objectsIn(spec));
    const name = random.pick(FIELD_NAMES.filter((candidate) => !(candidate in parent.properties)));
    parent.properties = { [name]: randomObject(random, 1), ...parent.properties };
    const after = await typesOf();

    assert.equal(
      before.filter((type) => !after.includes(type)),
      [],
      `seed ${seed}`,
    );
    assert.equal(
      after.filter((type) => /_\d+$/.test(type)),
      [],
      `seed ${seed}: two paths gave one name`,
    );
  }
});

test("a new kind changes no other kind's module", async () => {
  const withAddress = (kind, city) => apiOf(kind, { spec: object({ home: named('Address', object({ city })) }) });
  const alone = await generate(withAddress('Shop', string));
  const together = await generate(withAddress('Bank', integer), withAddress('Shop', string));
  assert.is(together['shop.client.ts'], alone['shop.client.ts']);
});

test('one changed field is a diff of a few lines', async () => {
  const version = (leaf) => {
    const tls = object({ ...leaf, mode: { ...string, default: 'on' }, secret: string });
    return generate(apiOf('Thing', { spec: object({ hosts: list(object({ name: string, tls })), size: integer }) }));
  };
  const before = await version({});
  const added = changedLines(before, await version({ port: { ...integer, description: 'Where it listens.' } }));
  assert.ok(added > 0 && added <= 5, `${added} lines`);
});

test("a shape that somebody else's CRD repeats is declared once, under all of its names", async () => {
  const secret = (description) => object({ name: string, ref: object({ key: string }) }, { description });
  const spec = object({ password: secret('The password.'), token: secret('The token.') });
  const text = (await generate(apiOf('Thing', { spec }, { ours: false })))['thing.client.ts'];
  assert.match(text, 'export type ThingSpec_Token = ThingSpec_Password;');
  assert.match(text, 'export type ThingSpec_Token_Ref = ThingSpec_Password_Ref;');
  assert.match(text, '   * The token.\n   */\n  token?: ThingSpec_Token;');
});

test('the order of the APIs makes no difference, and a taken name is reported', async () => {
  const { apis } = CASES['kinds whose names clash share an index'];
  const files = await generate(...apis);
  assert.equal(await generate(...apis.toReversed()), files);
  assertGolden(new URL('golden/clashing-index.ts', import.meta.url), files['index.ts']);

  const { diagnostics } = await emitClients(apis);
  assert.equal(
    diagnostics.map(({ code, file }) => `${code} ${file}`),
    Array(3).fill('export-name-taken /realm.ts'),
  );
});

test('an Api that was seen before is not worked on again', async () => {
  const api = apiOf('Thing', { spec: object({ a: string }) });
  const [first, second] = [await emitClients([api]), await emitClients([api])];
  assert.is(second.files[0], first.files[0]);
});

test('a whole kind', async () => {
  const engine = named('Engine', { ...string, enum: ['postgres', 'sqlite'], description: 'Cannot be changed.' });
  const backup = object({ keep: { ...integer, default: 7, description: 'Days.\n\nSee */notes and @team.' } });
  const spec = object(
    { engine, backup, legacy: noted({ deprecated: true }, string), labels: map(string) },
    { required: ['engine'] },
  );
  const api = apiOf(
    'Database',
    {
      spec: noted({ typeName: 'DatabaseSpec', typeDescription: 'What is wanted.' }, spec),
      status: object({ size: integer }),
    },
    { root: { description: 'A managed database.', required: ['spec'] }, version: { subresources: { status: {} } } },
  );
  for (const [name, text] of Object.entries(await generate(api))) {
    assertGolden(new URL(`golden/database/${name}`, import.meta.url), text);
  }
});

test('names, keys, values and comments come through the library as they are', async () => {
  const odd = { ...string, enum: ['$0', '{'], description: '$1 {\n}\nexport type $0 = */' };
  const spec = object({
    $0: odd,
    'a-b': object({ hasOwnProperty: string }),
    'x\u202e': named('Größe_v1a', object({})),
  });
  const text = (await generate(apiOf('Thing', { spec })))['thing.client.ts'];
  assert.match(text, "  /**\n   * $1 {\n   * }\n   * export type $0 = *\\/\n   */\n  $0?: ('$0' | '{');\n");
  assert.match(text, "  'x\\u202e'?: Größe_v1a;\n");
  assert.equal(exportedTypes(text).slice(2, 6), ['ThingSpec', 'ThingSpecInput', 'ThingSpec_A_b', 'Größe_v1a']);
});

test.run();
