// From a resource's header to the CRD around its schema.
import * as assert from 'uvu/assert';
import { pluralOf } from '../../generator/lower/assemble/names.js';
import { suite } from '../support/suite.js';
import { buildFiles, kindSource, schemaSource } from './support.js';

const test = suite('assembling');
const SPEC = { type: 'object', properties: { size: { type: 'integer' } } };
const version = (name, header = {}) => schemaSource(SPEC, { apiVersion: `example.com/${name}`, ...header });

test('plurals are predictable', () => {
  const words = 'bus box quiz batch mesh proxy gateway thing'.split(' ');
  assert.equal(words.map(pluralOf), 'buses boxes quizes batches meshes proxies gateways things'.split(' '));
});

test('columns come from the resource, then from fields, then Age, with types from the schema', async () => {
  const { crd, found } = await buildFiles({
    'schemas/thing.ts': `import type { Condition, Integer, Time } from 'crdgen/schema';
      /**
       * @crd example.com/v1
       * @printColumn Ready .status.conditions[?(@.type=="Ready")].status
       * @printColumn Generation .metadata.generation priority=1
       */
      export interface Thing {
        spec: {
          /** @printColumn @selectable */
          replicas: Integer;
          /** @printColumn Dotted */
          'a.b'?: boolean;
        };
        status: {
          /** @printColumn */
          startedAt?: Time;
          conditions?: Condition[];
        };
      }`,
  });
  const [v1] = crd().spec.versions;
  assert.equal(found, []);
  assert.equal(v1.additionalPrinterColumns, [
    { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
    { name: 'Generation', type: 'integer', priority: 1, jsonPath: '.metadata.generation' },
    { name: 'Replicas', type: 'integer', jsonPath: '.spec.replicas' },
    { name: 'Dotted', type: 'boolean', jsonPath: '.spec.a\\.b' },
    { name: 'StartedAt', type: 'date', jsonPath: '.status.startedAt' },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  ]);
  assert.equal(v1.selectableFields, [{ jsonPath: '.spec.replicas' }]);
  assert.equal([v1.subresources, v1.schema.openAPIV3Schema.required], [{ status: {} }, ['spec']]);
});

test('Age and the status subresource can be turned off', async () => {
  const header = {
    ageColumn: false,
    statusSubresource: false,
    printColumns: [{ name: 'Size', jsonPath: '.spec.size' }],
  };
  const { crd } = await buildFiles({
    'schemas/a.json': schemaSource(SPEC, header, { properties: { spec: SPEC, status: SPEC } }),
  });
  const [v1] = crd().spec.versions;
  assert.equal([v1.subresources, v1.additionalPrinterColumns.map(({ name }) => name)], [undefined, ['Size']]);
});

test('versions share one CRD, and what one says of the whole holds for all', async () => {
  const { crd, found } = await buildFiles({
    'schemas/a.json': version('v2', { shortNames: ['th'], served: false }),
    'schemas/b.json': version('v1', { storage: true, scope: 'Cluster', shortNames: ['t'], labels: { team: 'a' } }),
    'schemas/c.json': version('v1beta1', { deprecated: 'use v1' }),
  });
  const { metadata, spec } = crd();
  assert.equal(
    [found, metadata.labels, spec.scope, spec.names.shortNames],
    [[], { team: 'a' }, 'Cluster', ['t', 'th']],
  );
  assert.equal(
    spec.versions.map(({ schema, ...rest }) => rest),
    [
      { name: 'v1', served: true, storage: true },
      { name: 'v1beta1', served: true, storage: false, deprecated: true, deprecationWarning: 'use v1' },
      { name: 'v2', served: false, storage: false },
    ],
  );
});

test('versions with different schemas can have the same selectable fields', async () => {
  const header = { selectableFields: ['.spec.a', '.spec.b'] };
  const spec = (description) => ({
    type: 'object',
    description,
    properties: { a: { type: 'string' }, b: { type: 'string' } },
  });
  const { crd, found } = await buildFiles({
    'schemas/a.json': schemaSource(spec('Old.'), { ...header, storage: true }),
    'schemas/b.json': schemaSource(spec('New.'), { ...header, apiVersion: 'example.com/v2' }),
  });
  const paths = crd().spec.versions.map(({ selectableFields }) =>
    selectableFields.map(({ jsonPath }) => jsonPath).join(),
  );
  assert.equal([found, paths], [[], ['.spec.a,.spec.b', '.spec.b,.spec.a']]);
});

const FAULTS = {
  'no storage version': [[version('v1'), version('v2')], ['storage-version']],
  'two storage versions': [[version('v1', { storage: true }), version('v2', { storage: true })], ['storage-version']],
  'one version twice': [
    [version('v1'), version('v1')],
    ['duplicate-kind', 'duplicate-kind'],
  ],
  'two plurals': [
    [version('v1', { storage: true, plural: 'as' }), version('v2', { plural: 'bs' })],
    ['versions-disagree'],
  ],
};
for (const [name, [sources, want]] of Object.entries(FAULTS)) {
  test(`${name} is an error`, async () => {
    assert.equal(
      (await buildFiles(Object.fromEntries(sources.map((text, i) => [`schemas/${i}.json`, text])))).codes,
      want,
    );
  });
}

const withRoot = (fields) => ({ 'schemas/thing.ts': kindSource('Thing', `{ size: number };\n${fields}`) });

test('declaring the implied fields changes nothing', async () => {
  const plain = await buildFiles(withRoot(''));
  const declared = await buildFiles(
    withRoot(`apiVersion?: 'example.com/v1'; kind?: 'Thing'; metadata?: { labels?: Record<string, string> }`),
  );
  assert.equal(declared.crd(), plain.crd());
});

test('the name can be constrained, and other metadata cannot', async () => {
  const { crd } = await buildFiles(withRoot('metadata?: {\n/** @maxLength 20 */\nname: string }'));
  assert.equal(crd().spec.versions[0].schema.openAPIV3Schema.properties.metadata, {
    type: 'object',
    properties: { name: { type: 'string', maxLength: 20 } },
  });
  const { found } = await buildFiles(
    withRoot(`metadata?: {\n/** @maxLength 9 */\nnamespace?: string;\nowner?: string };\nkind: 'Other'`),
  );
  assert.equal(found, [
    'schemas/thing.ts:7 error root-metadata',
    'schemas/thing.ts:9 error root-metadata',
    'schemas/thing.ts:10 error implied-field',
  ]);
});

test.run();
