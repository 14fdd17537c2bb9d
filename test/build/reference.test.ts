// The Markdown reference and the editor's JSON Schema.
import { Ajv } from 'ajv';
import * as assert from 'uvu/assert';
import { markdownCode, markdownCodeBlock, markdownText } from '../../generator/emit/markdown.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { assertGolden } from '../support/golden.js';
import { suite } from '../support/suite.js';
import { buildFiles } from './support.js';

const test = suite('reference pages and editor schemas');

const SOURCE = `import type { Integer, IntOrString } from 'crdgen/schema';
/**
 * A thing.
 * @crd example.com/v1 @shortName th
 */
export interface Thing { spec: ThingSpec; status?: { ready?: boolean } }
/**
 * @rule self.size > 0 || has(self.note)
 * @message an empty thing needs a note
 */
interface ThingSpec {
  /**
   * Keep <b>this</b> | *plain*.
   * @exclusiveMaximum 10 @default 1 @printColumn
   */
  size: Integer;
  /** @pattern ^(a|b)+$ */
  note?: string;
  /** @pattern (?i)^x$ */
  code?: string;
  level?: 'low' | 'high' | null;
  port?: IntOrString;
  /** @listType map @listMapKey name */
  parts?: Part[];
  extra?: Record<string, unknown>;
}
interface Part { name: string }
`;

test.before(async (context) => Object.assign(context, await buildFiles({ 'schemas/thing.ts': SOURCE })));

test('the CRD and its page', ({ output }) => {
  assertGolden(new URL('golden/thing.yaml', import.meta.url), output['crds/example.com_things.yaml']);
  assertGolden(new URL('golden/thing.md', import.meta.url), output['docs/example.com_things.md']);
});

test('the sample points at a schema that takes what the server takes, and catches slips', ({ output }) => {
  const sample = output['samples/example.com_v1_thing.yaml'];
  const schemaFile = /\$schema=\.\.\/(\S+)/.exec(sample)![1];
  const fits = new Ajv({ strict: false }).compile(JSON.parse(output[schemaFile]));
  const object = parseDocuments(sample, 'a.yaml')[0].value as object;
  assert.ok(fits(object));
  for (const spec of [{}, { level: null }, { port: 'http', code: 'X' }, { extra: { a: [1] } }])
    assert.ok(fits({ ...object, spec }), JSON.stringify(spec));
  for (const spec of [{ sise: 1 }, { size: 10 }, { level: 'mid' }, { port: true }, { note: 'c' }, { parts: [{}] }]) {
    assert.not.ok(fits({ ...object, spec }), JSON.stringify(spec));
  }
});

test("users' text stays text in Markdown", () => {
  assert.is(markdownText('# [a](http://b) <i>\n\n`c` | @d'), '\\# \\[a\\](http\\://b) &lt;i&gt;<br><br>\\`c\\` \\| @d');
  assert.is(markdownCode('`a|b\n', { inTable: true }), '`` `a\\|b  ``');
  assert.is(markdownCodeBlock('```\n', 'yaml'), '````yaml\n```\n````');
});

test.run();
