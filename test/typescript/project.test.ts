import path from 'node:path';
import * as assert from 'uvu/assert';
import { readTypeScript, TypeScriptCache } from '../../generator/sources/typescript/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { read, sourceWith, specOf } from './read.js';

const test = suite('TypeScript projects');

test('imports follow tsconfig paths, re-exports and packages', () => {
  const { properties } = specOf(
    `import type { Name, Count } from '@lib/index';
     import type Colour from 'colours';
     interface Spec { name: Name; count: Count; colour: Colour }`,
    {
      'tsconfig.json':
        '\ufeff{ // As people write it.\n "extends": "./config/base.json", "compilerOptions": {"unheardOf": 1}, }',
      'config/base.json': '{"compilerOptions": {"paths": {"@lib/*": ["../lib/*"]}}}',
      'lib/index.ts': "export * from './name.ts';\nexport type { Integer as Count } from 'crdgen/schema';",
      'lib/name.ts': '/** @maxLength 3 */\nexport type Name = string;',
      'node_modules/colours/package.json': '{"name": "colours", "types": "main.d.ts"}',
      'node_modules/colours/main.d.ts': "type Colour = 'red';\nexport default Colour;",
    },
  );
  assert.equal(properties, {
    name: { type: 'string', maxLength: 3 },
    count: { type: 'integer' },
    colour: { type: 'string', enum: ['red'] },
  });
});

test('a broken tsconfig is reported where an import needs it', () => {
  const source = sourceWith("import type { Spec } from '@lib/spec';");
  const { diagnostics } = read({ 'schemas/thing.ts': source, 'tsconfig.json': '{\n"compilerOptions": {' });
  assert.equal(
    diagnostics.map(({ code, line }) => `${code}:${line}`),
    ['invalid-tsconfig:2', 'unresolved-import:2'],
  );
});

test('a byte order mark, CRLF, UTF-16 and a licence header change nothing', () => {
  const source =
    '/**\n * Two\n * lines.\n * @crd a.b/v1\n * @rule self.a ==\n * 1\n */\ninterface Thing { a: number }\n';
  const schemaOf = (content) => cloneJson(read({ 'schemas/thing.ts': content }).resources[0].schema);
  const windows = `\ufeff${source.replaceAll('\n', '\r\n')}`;
  assert.is(schemaOf(source).description, 'Two\nlines.');
  for (const variant of [windows, Buffer.from(windows, 'utf16le'), `/** Licence. */\n\n${source}`]) {
    assert.equal(schemaOf(variant), schemaOf(source));
  }
});

test('an extension in capitals is read too', () => {
  const folder = temporaryFolder({ 'THING.TS': sourceWith('type Spec = string;') });
  assert.is(readTypeScript([path.join(folder, 'THING.TS')]).resources.length, 1);
});

test("Kubenode's files declare the same names, require nothing, and store the preferred version", () => {
  const version = (name: string, field: string) => `
    /**
     * @kubenode
     * @apiVersion example.com/${name}
     * @scope cluster
     * @description A lamp.
     */

    /** A second comment. */
    type Lamp = { spec: LampSpec };
    type LampSpec = { ${field}: Date; shared: Shared };`;
  const { resources, diagnostics } = read({
    'schemas/shared.ts': 'type Shared = boolean;',
    'schemas/v1/lamp.ts': version('v1', 'lit'),
    'schemas/v2beta1/lamp.ts': version('v2beta1', 'on'),
  });
  const schemaWith = (field: string) => {
    const properties = { [field]: { type: 'string', format: 'date-time' }, shared: { type: 'boolean' } };
    return { type: 'object', description: 'A lamp.', properties: { spec: { type: 'object', properties } } };
  };
  assert.equal(diagnostics, []);
  assert.equal(
    resources.map(({ schema }) => cloneJson(schema)),
    [schemaWith('lit'), schemaWith('on')],
  );
  assert.equal(
    resources.map(({ header }) => [header.scope, header.storage]),
    [
      ['Cluster', true],
      ['Cluster', undefined],
    ],
  );
});

test('with a cache, only what an edit reaches is read again', () => {
  const folder = temporaryFolder({
    'a.ts': sourceWith("import type { Spec } from './lib/spec.js';"),
    'b.ts': sourceWith('interface Spec { b: string }'),
  });
  const cache = new TypeScriptCache();
  const readAfter = (files) => {
    writeFiles(folder, files);
    return readTypeScript(
      ['a.ts', 'b.ts'].map((file) => path.join(folder, file)),
      { cache },
    );
  };
  const missing = readAfter({});
  assert.ok(missing.files.includes(path.join(folder, 'lib/spec.ts')));

  const first = readAfter({
    'lib/spec.ts': "export * from './inner.js';",
    'lib/inner.ts': 'export type Spec = string;',
  });
  const unchanged = readAfter({});
  const edited = readAfter({ 'lib/inner.ts': 'export type Spec = number;' });
  assert.is(unchanged.resources[0], first.resources[0]);
  assert.is(edited.resources[0].schema.properties.spec.type, 'number');
  assert.is(edited.resources[1], missing.resources[0]);
});

test.run();
