// What ref-parser gets wrong, and so what prepared.ts does by hand. Each row has the input, what crdgen makes of it
// and what ref-parser does alone. When a new version gets a row right, the code for that row can go.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { dereference } from '@apidevtools/json-schema-ref-parser';
import * as assert from 'uvu/assert';
import { readDocuments } from '../../generator/files/documents.js';
import { lowerSchema } from '../../generator/lower/index.js';
import { readJsonSchemas } from '../../generator/sources/json-schema/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { HEADER } from '../lower/support.js';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('ref-parser');

const upTo = (maximum: number) => ({ type: 'integer', maximum });
const thing = (field: object, rest = {}) => JSON.stringify({ 'x-crd': HEADER, properties: { field }, ...rest });
const WEB = 'https://example.org';

/** `thing.yaml` and the files under `lib/` are the sources. */
async function read(given: Record<string, unknown>, under = '.') {
  const texts = Object.entries(given).map(([file, value]) => [
    `${under}/${file}`,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  const folder = path.join(temporaryFolder(Object.fromEntries(texts)), under);
  const sources = Object.keys(given).filter((file) => /^(thing\.yaml$|lib\/)/.test(file));
  const found = await readJsonSchemas(sources.flatMap((file) => readDocuments(path.join(folder, file))));
  const field = found.resources[0] && cloneJson(lowerSchema(found.resources[0].schema).schema.properties!.field);
  return { ...found, folder, field };
}

const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const WRONG = {
  'a limit beside a $ref does not lift the limit of its target': {
    files: { 'thing.yaml': thing({ $ref: '#/$defs/a', maximum: 9 }, { $defs: { a: upTo(1) } }) },
  },
  'a $ref in a default is data': {
    files: { 'thing.yaml': thing({ ...open, default: { $ref: 'a.json' } }), 'a.json': upTo(1) },
    want: { ...open, default: { $ref: 'a.json' } },
  },
  'an anchor names a schema': {
    files: { 'thing.yaml': thing({ $ref: '#a' }, { $defs: { a: { $anchor: 'a', ...upTo(1) } } }) },
  },
  'an $id counts in a file that has none at its top': {
    files: { 'thing.yaml': thing({ $ref: `${WEB}/a` }, { $defs: { a: { $id: `${WEB}/a`, ...upTo(1) } } }) },
  },
  'another source is found by its $id': {
    files: { 'thing.yaml': thing({ $ref: `${WEB}/a` }), 'lib/a.json': { $id: `${WEB}/a`, ...upTo(1) } },
  },
  'two files with one $id keep to their own definitions': {
    files: {
      'thing.yaml': thing(
        { $ref: '#/$defs/other' },
        { $id: `${WEB}/a`, $defs: { a: upTo(2), other: { $ref: 'a.json#/$defs/b' } } },
      ),
      'a.json': { $id: `${WEB}/a`, $defs: { a: upTo(1), b: { $ref: '#/$defs/a' } } },
    },
  },
  'under an $id on the web, a relative path is the file next door': {
    files: { 'thing.yaml': thing({ $ref: 'a.json' }, { $id: `${WEB}/thing` }), 'a.json': upTo(1) },
  },
  'each document of a YAML file has its own pointers': {
    files: {
      'thing.yaml': `$defs: {a: {type: string}}\n---\n${thing({ $ref: '#/$defs/a' }, { $defs: { a: upTo(1) } })}`,
    },
  },
  'bad references in definitions that nothing uses do no harm': {
    files: {
      'thing.yaml': thing({ $ref: 'a.json' }, { $defs: [{ $ref: 'https://[' }, { $ref: 'none.json' }, { $ref: '.' }] }),
      'a.json': upTo(1),
    },
  },
};

for (const [name, { files, want = upTo(1) }] of Object.entries<{ files: Record<string, unknown>; want?: object }>(
  WRONG,
)) {
  test(name, async () => {
    const { field, diagnostics, folder } = await read(files);
    assert.equal([field, diagnostics], [want, []]);

    const alone = await dereference(pathToFileURL(path.join(folder, 'thing.yaml')).href, { resolve: { http: false } })
      .then((schema) => schema.properties!.field as typeof field)
      .catch(() => undefined);
    assert.not.equal([alone?.maximum, alone?.default], [field.maximum, field.default]);
  });
}

test('a pointer reaches no inherited member, and a file named in data is not read', async () => {
  const { diagnostics, files } = await read({
    'thing.yaml': thing({ $ref: '#/__proto__', default: { $ref: 'a.json' } }),
  });
  assert.equal([diagnostics.map(({ message }) => message), files.length], [['$ref #/__proto__ names nothing'], 1]);
});

test('a file is loaded from under a key that only looks like data', async () => {
  const { field } = await read({
    'thing.yaml': thing({ $ref: 'api.json#/responses/default/schema' }),
    'api.json': { responses: { default: { schema: { $ref: 'a.json' } } } },
    'a.json': upTo(1),
  });
  assert.equal(field, upTo(1));
});

test("folders, files and keys may have a URL's special characters", async () => {
  const key = 'a/b~1 #%41?é';
  const inner = { $id: `${WEB}/inner`, $ref: '#/$defs/50%#', $defs: { '50%#': upTo(1) } };
  const { field } = await read(
    {
      'thing.yaml': thing({ $ref: 'a b%23.json#/$defs/a~1b~01%20%23%2541?é' }),
      'a b#.json': { $defs: { [key]: inner } },
    },
    'C# 100%41 [é]?',
  );
  assert.equal(field, upTo(1));
});

test('a fault two files away has its own file and line', async () => {
  const { diagnostics } = await read({
    'thing.yaml': thing({ $ref: 'a.yaml' }),
    'a.yaml': '$ref: b.yaml#/b',
    'b.yaml': "b:\n  title: B\n  $ref: '#/c'",
  });
  assert.equal(
    diagnostics.map(({ file, line, code }) => [path.basename(file!), line, code]),
    [['b.yaml', 3, 'unresolved-ref']],
  );
});

test.run();
