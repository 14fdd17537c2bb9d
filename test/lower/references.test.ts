import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { lowerSpec } from './support.js';

const test = suite('references by their draft');

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
const limited = { $ref: '#/$defs/name', maxLength: 3 };
const $defs = { name: { type: 'string' } };

test("a limit beside $ref is ignored in an embedded draft 7 schema, and holds in a kind's own", async () => {
  const embedded = await lowerSpec({ $schema: DRAFT_7, ...limited }, { $defs });
  assert.is(embedded.schema!.properties!.spec.maxLength, undefined);
  assert.equal(
    embedded.diagnostics.map(({ code }) => code),
    ['ignored-keyword'],
  );
  const own = await lowerSpec(limited, { $schema: DRAFT_7, $defs });
  assert.is(own.schema!.properties!.spec.maxLength, 3);
});

test('a dynamic reference with two possible targets is refused', async () => {
  const list = {
    $id: 'https://example.com/list',
    items: { $dynamicRef: '#item' },
    $defs: { any: { $dynamicAnchor: 'item' } },
  };
  const { diagnostics } = await lowerSpec(
    { $ref: list.$id },
    { $defs: { list, item: { $dynamicAnchor: 'item', type: 'string' } } },
  );
  assert.match(diagnostics[0].message, '$dynamicRef #item has 2 possible targets');
});

test('an $id under an unknown keyword gives way to that of a schema', async () => {
  const $id = 'https://example.com/name';
  const rest = { $defs: { name: { $id, type: 'string' } }, 'x-other': { name: { $id, type: 'integer' } } };
  assert.is((await lowerSpec({ $ref: $id }, rest)).schema!.properties!.spec.type, 'string');
});

test.run();
