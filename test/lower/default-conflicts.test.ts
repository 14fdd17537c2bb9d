import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { lowerSpec } from './support.js';

const test = suite('defaults that trip a check');

const text = { type: 'string' };
const properties = { tag: { ...text, default: 'stable' }, digest: text };
const tagIs = (value: string) => ({ required: ['tag'], properties: { tag: { const: value } } });
const needsDigest = { required: ['digest'] };

const TABLE: [string, object, string?][] = [
  ['not', { not: { required: ['tag', 'digest'] } }, 'union-default'],
  ['not, by its value', { not: { ...tagIs('stable'), required: ['tag', 'digest'] } }, 'union-default'],
  ['not, of another value', { not: tagIs('latest') }],
  ['a dependency', { dependentRequired: { tag: ['digest'] } }, 'union-default'],
  ['a dependent schema', { dependentSchemas: { tag: needsDigest } }, 'union-default'],
  ['a dependency that the default meets', { dependentRequired: { digest: ['tag'] } }],
  ['a dependency that always holds', { ...needsDigest, dependentRequired: { tag: ['digest'] } }],
  ['a conditional', { if: { required: ['tag'] }, then: needsDigest }, 'union-default'],
  ['a conditional on its value', { if: tagIs('stable'), then: needsDigest }, 'deciding-default'],
  ['a conditional on another value', { if: tagIs('latest'), then: needsDigest }],
  ['a conditional that holds without the field', { if: { properties: tagIs('stable').properties }, then: needsDigest }],
  ['maxProperties', { maxProperties: 1 }, 'union-default'],
  ['maxProperties with room', { maxProperties: 2 }],
  [
    'a check further out',
    {
      properties: { image: { type: 'object', properties } },
      not: { required: ['image'], properties: { image: { required: ['tag'] } } },
    },
    'union-default',
  ],
];

for (const [name, keywords, code] of TABLE) {
  test(`${name}: ${code ?? 'no fault'}`, async () => {
    const { diagnostics } = await lowerSpec({ type: 'object', properties, ...keywords });
    assert.equal(
      diagnostics.map((found) => found.code),
      code ? [code] : [],
    );
  });
}

test.run();
