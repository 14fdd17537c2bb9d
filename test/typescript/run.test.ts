// Kinds and fields that are made from the schemas of zod, Valibot, ArkType and TypeBox.
import fs from 'node:fs';
import path from 'node:path';
import { load } from 'js-yaml';
import * as assert from 'uvu/assert';
import { build } from '../../generator/index.js';
import { readAndRun } from '../../generator/sources/run/index.js';
import { runChecks } from '../../lib/runtime/webhook/checks.js';
import { createValidator } from '../../lib/validator/index.js';
import { importSource, readFiles, repositoryRoot, temporaryProject } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('sources that are run');
const PACKAGES = ['zod', 'valibot', '@valibot', 'arktype', '@sinclair'];
const ZOD = "import { z } from 'zod';";
const CRD = '/** @crd example.com/v1 */';

function project(files: Record<string, string>, runSources = true) {
  const folder = temporaryProject({ 'crdgen.config.yaml': `runSources: ${runSources}`, ...files });
  for (const name of PACKAGES)
    fs.symlinkSync(path.join(repositoryRoot, 'node_modules', name), path.join(folder, 'node_modules', name));
  return folder;
}

const lines = (diagnostics) =>
  diagnostics.map((it) => `${path.basename(it.file)}:${it.line} ${it.code}: ${it.message} | ${it.hint}`);

let made;
/** One build for the tests below, since starting the thread and loading the libraries is what costs. */
async function built() {
  if (made) return made;
  const folder = project({
    'schemas/zod.ts': `${ZOD}
      export const Range = z.object({ min: z.int32(), max: z.int32() })
        .refine(({ min, max }) => min <= max, { path: ['max'], message: 'is below min' });
      export const Store = z.discriminatedUnion('type', [z.object({ type: z.literal('memory') }), z.object({ type: z.literal('disk'), size: z.string().min(1) })]);
      const Tree = z.object({ name: z.string(), get children() { return z.array(Tree).optional(); } }).meta({ 'x-max-depth': 2 });
      /** A thing.
       * @crd example.com/v1
       * @shortName zd */
      export const Zod = z.strictObject({
        spec: z.object({
          port: z.number().int().min(1).max(65535).default(80).describe('The port.'),
          email: z.email(), host: z.hostname(), id: z.uuid(), day: z.iso.date(), at: z.iso.datetime(),
          labels: z.record(z.string(), z.string()),
          word: z.string().regex(/^ab$/i),
          zones: z.array(z.string()).meta({ 'x-kubernetes-list-type': 'set' }),
          every: z.iso.duration(),
          range: Range,
          tree: Tree,
          note: z.string().nullable(),
          rest: z.looseObject({}), json: z.json(), emoji: z.emoji(),
        }).partial(),
      });`,
    'schemas/valibot.ts': `import * as v from 'valibot';
      ${CRD}
      export const Valibot = v.object({ spec: v.partial(v.object({
        port: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 80),
        email: v.pipe(v.string(), v.email()), id: v.pipe(v.string(), v.uuid()), day: v.pipe(v.string(), v.isoDate()),
        at: v.pipe(v.string(), v.isoTimestamp()), labels: v.record(v.string(), v.string()),
        zones: v.pipe(v.array(v.string()), v.metadata({ 'x-kubernetes-list-type': 'set' })),
        even: v.pipe(v.number(), v.check((n) => n % 2 === 0)),
      })) });`,
    'schemas/ark.ts': `import { type } from 'arktype';
      export const Port = type('number.integer >= 1');
      ${CRD}
      export const Ark = type({ spec: {
        port: Port.default(80), 'email?': 'string.email', 'id?': 'string.uuid', 'labels?': 'Record<string, string>',
        'at?': 'string.date.iso',
        'zones?': type('string[]').configure({ 'x-kubernetes-list-type': 'set' }),
        'even?': type('number').narrow((n) => n % 2 === 0),
      } });`,
    'schemas/box.ts': `import { Type } from '@sinclair/typebox';
      export const Name = Type.String({ minLength: 2 });
      ${CRD}
      export const Box = Type.Object({ spec: Type.Partial(Type.Object({
        port: Type.Integer({ minimum: 1, default: 80 }), email: Type.String({ format: 'email' }), id: Type.String({ format: 'uuid' }),
        labels: Type.Record(Type.String(), Type.String()),
        zones: Type.Array(Type.String(), { 'x-kubernetes-list-type': 'set' }),
      })) });`,
    'schemas/mixed.ts': `${ZOD}
      import type { Static } from '@sinclair/typebox';
      import type { Name } from './box.js';
      import type { Port } from './ark.js';
      import type { Range, Store } from './zod.js';
      const Local = z.object({ size: z.number().min(3), unit: z.enum(['a', 'b']).nullable() });
      type Local = z.infer<typeof Local>;
      type Loose<T> = { [K in keyof T]?: T[K] };
      interface More extends Local { more?: string }
      ${CRD}
      export interface Mixed { spec: {
        /** @maxLength 4 */
        name?: Static<typeof Name>;
        port?: typeof Port.infer;
        ranges?: (z.infer<typeof Range> | null)[];
        either?: z.infer<typeof Range> | string;
        half?: Omit<z.infer<typeof Range>, 'min'>;
        store?: z.infer<typeof Store> & { extra?: string };
        /** @approximate */
        rough?: z.infer<typeof Range>;
        more?: More;
        loose?: Loose<Local>;
        size?: z.infer<typeof Local.shape.size>;
      } }`,
  });
  const result = await build({ cwd: folder });
  assert.ok(result.ok, lines(result.diagnostics).join('\n'));
  const files = readFiles(path.join(folder, 'generated'));
  const crdOf = (kind): any =>
    load(Object.entries(files).find(([name, text]) => name.startsWith('crds') && text.includes(`kind: ${kind}\n`))![1]);
  return (made = { folder, result, crdOf });
}

async function verdicts(kind: string, accepted: object[], refused: object[]) {
  const validator = createValidator((await built()).crdOf(kind));
  const takes = (spec) =>
    validator.validate({ apiVersion: 'example.com/v1', kind, metadata: { name: 'a' }, spec }).errors.length === 0;
  assert.equal(
    accepted.filter((spec) => !takes(spec)),
    [],
    `${kind} refuses these`,
  );
  assert.equal(refused.filter(takes), [], `${kind} takes these`);
}

for (const kind of ['Zod', 'Valibot', 'Ark', 'Box']) {
  test(`${kind}: limits, defaults, stock formats, records and extensions reach the CRD`, async () => {
    const spec = (await built()).crdOf(kind).spec.versions[0].schema.openAPIV3Schema.properties.spec;
    assert.is(spec.properties.port.default, 80);
    assert.equal(spec.properties.labels, { type: 'object', additionalProperties: { type: 'string' } });
    await verdicts(
      kind,
      [{ port: 1, email: 'A.b@example.com', id: '123e4567-e89b-42d3-a456-426614174000', zones: ['a', 'b'] }],
      [{ port: 0 }, { port: 1.5 }, { email: 'a' }, { id: 'a' }, { labels: { a: 1 } }, { zones: ['a', 'a'] }],
    );
  });
}

test("zod's formats, flags and recursion mean what they do in zod", async () => {
  assert.equal((await built()).crdOf('Zod').spec.names.shortNames, ['zd']);
  await verdicts(
    'Zod',
    [
      { host: 'a.example.com.', day: '2024-02-29', at: '2024-01-01T00:00:00Z', word: 'AB', every: 'P1Y2M' },
      { json: [{ a: [1, null] }], note: null, rest: { a: 1 }, tree: { name: 'a', children: [{ name: 'b' }] } },
    ],
    [{ host: '-a' }, { day: '2023-02-29' }, { at: 'now' }, { word: 'c' }, { tree: { name: 'a', children: [{}] } }],
  );
});

test('an inferred type has the limits of its schema, also where TypeScript reshapes it', async () => {
  await verdicts(
    'Mixed',
    [
      { name: 'ab', port: 1, either: 'a', half: { max: 1 }, loose: {}, size: 3 },
      { store: { type: 'disk', size: 'a', extra: 'b' }, more: { size: 3, unit: null, more: 'a' } },
    ],
    [
      ...[{ name: 'a' }, { name: 'abcde' }, { port: 0 }, { size: 2 }, { half: { max: 1.5 } }],
      ...[{ store: { type: 'disk', size: '' } }, { more: { size: 2, unit: 'a' } }, { loose: { size: 2 } }],
    ],
  );
});

test('each refinement is a warning at its line, which says what enforces it', async () => {
  const found = lines((await built()).result.diagnostics.filter(({ code }) => code === 'refinement')).join('\n');
  assert.match(found, /zod.ts:17 .*Zod.spec.range has a refinement.*is off: run crdgen add webhook .* -k Zod/);
  assert.match(found, /zod.ts:16 .*Zod.spec.every has a pattern that RE2 lacks/);
  assert.match(found, /valibot.ts:8 .*Valibot.spec.even has the action check/);
  assert.match(found, /ark.ts:8 .*Ark.spec.even has a narrow/);
  assert.match(found, /zod.ts:2 .*Nothing enforces it, because the schema is only one part of a TypeScript union/);
  assert.match(found, /zod.ts:2 .*Nothing enforces it, because a TypeScript type reshapes/);
  assert.match(found, /zod.ts:2 .*Nothing enforces it, because the whole schema is approximated/);
});

test("the generated checks run the user's own schema", async () => {
  const { folder } = await built();
  const refusals = async (kind, spec) => {
    const { checks } = await importSource(folder, `generated/webhooks/example.com_v1_${kind}.checks.ts`);
    const paths = [];
    const object = { apiVersion: 'example.com/v1', kind, metadata: { name: 'a' }, spec };
    await runChecks(checks, object, undefined, { reject: (at) => paths.push(at), warn: () => {} });
    return paths;
  };
  const [good, bad] = [
    { min: 1, max: 2 },
    { min: 2, max: 1 },
  ];
  assert.equal(await refusals('zod', { range: good }), []);
  assert.equal(await refusals('zod', { range: bad, every: '1h' }), ['spec.every', 'spec.range.max']);
  assert.equal(await refusals('mixed', { ranges: [good, null, bad], either: 'a' }), ['spec.ranges[2].max']);
  assert.equal(await refusals('valibot', { even: 1 }), ['spec.even']);
  assert.equal(await refusals('ark', { even: 1 }), ['spec.even']);
});

test('without runSources nothing runs, and the setting is named', async () => {
  const folder = project(
    {
      'schemas/a.ts': `${ZOD} import fs from 'node:fs';
        fs.writeFileSync(new URL('../ran', import.meta.url), '');
        const Port = z.number().min(1);
        ${CRD} export interface A { spec: { port: z.infer<typeof Port> } }
        ${CRD} export const B = z.object({});`,
    },
    false,
  );
  const found = lines((await build({ cwd: folder })).diagnostics);
  assert.is(found.length, 2);
  assert.match(found[0], /^a.ts:4 source-not-run: only the TypeScript type of Port.*runSources/);
  assert.match(found[1], /^a.ts:5 source-not-run: B is a constant.*runSources/);
  assert.not(fs.existsSync(path.join(folder, 'ran')));
});

test('a source that cannot give a schema is an error at its line, and nothing is written', async () => {
  const kind = (name, spec) => `${ZOD}\n${CRD}\nexport const ${name} = z.object({\n${spec} });`;
  const folder = project({
    'lib/helper.ts': 'export function size(): number {\n\n  throw new Error("no size");\n}',
    'schemas/a.ts': `import { size } from '../lib/helper.js'; ${kind('A', 'spec: z.string().max(size())')}`,
    'schemas/b.ts': kind('B', 'spec: z.date()'),
    'schemas/c.ts': kind('C', 'spec: z.number().default(() => Date.now())'),
    'schemas/d.ts': `${CRD}\nexport const D = 1;`,
    'schemas/e.ts': kind('E', "spec: z.array(z.string()).meta({ 'x-kubernetes-list-typ': 'set' })"),
    'schemas/f.ts': kind('F', 'status: z.object({ a: z.string().refine(Boolean) })'),
    'schemas/g.ts': `await new Promise(() => {});\n${CRD}\nexport const G = 1;`,
  });
  const found = lines((await build({ cwd: folder })).diagnostics);
  const expected = [
    /^helper.ts:3 source-failed: .* A failed: no size/,
    /^b.ts:4 unsupported-type: date \(at B.spec\)/,
    /^c.ts:3 source-failed: C has a default for spec that differs each time/,
    /^d.ts:2 source-failed: D is not a schema/,
    /^e.ts:4 unknown-keyword/,
    /^f.ts:4 invalid-resource: the schema requires status/,
    /^g.ts:3 source-failed: .*waits for something that never comes/,
  ];
  assert.is(found.length, expected.length, found.join('\n'));
  expected.forEach((pattern, index) => assert.match(found[index], pattern));
  assert.not(fs.existsSync(path.join(folder, 'generated')));
});

test('a source that never ends is stopped', async () => {
  const folder = project({ 'schemas/a.ts': `for (;;);\n${CRD}\nexport const A = 1;` });
  const { diagnostics } = await readAndRun([path.join(folder, 'schemas/a.ts')], { seconds: 2 });
  assert.match(lines(diagnostics).join('\n'), /^a.ts:3 source-failed: .*within the limit of 2 seconds[^\n]*$/);
});

test('a source past the limits on memory and on size is stopped', async () => {
  const folder = project({
    'schemas/a.ts': `for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5));\n${CRD}\nexport const A = 1;`,
    'schemas/b.ts': `import { Type } from '@sinclair/typebox';
      const doubled = (times: number): any => (times ? ((a) => Type.Object({ a, b: a }))(doubled(times - 1)) : Type.String());
      ${CRD}
      export const B = doubled(40);`,
  });
  const found = lines((await build({ cwd: folder })).diagnostics);
  assert.is(found.length, 2, found.join('\n'));
  assert.match(found[0], /^a.ts:3 source-failed: .*more than the limit of 1024 MiB/);
  assert.match(found[1], /^b.ts:4 source-failed: .*past the limit of 200000 objects/);
});

test.run();
