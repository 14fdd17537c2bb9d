import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { lowerSchema } from '../../generator/lower/index.js';
import { builtInModules, builtInNames, builtInSchema } from '../../generator/model/built-in.js';
import { CRDS_PATH } from '../../lib/testing/crds.js';
import { deriveBuiltIns } from '../../scripts/built-in-types/derive.js';
import { clusterSuite, eventually, onDefaultServer } from '../support/cluster.js';
import { repositoryRoot } from '../support/project.js';
import { apiOf, object } from './support.js';

const test = clusterSuite('built-in types on the server');

const STRINGS = { 'date-time': '2024-01-02T03:04:05Z', byte: 'aGk=' };
const SCALARS = { integer: 3, number: 1.5, boolean: true };

/** A value with every field that the schema has, at any depth. */
function fullValue(schema) {
  if (schema.enum) return schema.enum.at(-1);
  if (schema['x-kubernetes-preserve-unknown-fields']) return { free: { form: [1] } };
  if (Array.isArray(schema.type)) return schema.pattern ? '500m' : 8080;
  if (schema.type === 'array') return [fullValue(schema.items)];
  if (schema.type === 'string') return STRINGS[schema.format] ?? 'text';
  if (schema.additionalProperties) return { key: fullValue(schema.additionalProperties) };
  if (!schema.properties) return SCALARS[schema.type];
  return Object.fromEntries(Object.entries(schema.properties).map(([name, child]) => [name, fullValue(child)]));
}

/** A CRD with a field for each type of the module. */
function embedding(module: string) {
  const names = builtInNames(module).filter((name) => !name.endsWith('Input'));
  const spec = object(Object.fromEntries(names.map((name) => [name, builtInSchema(module, name)])));
  const { schema, diagnostics } = lowerSchema(object({ spec }) as any, {});
  assert.equal(diagnostics, [], module);
  const { crd } = apiOf(`In${module.replace('/', '')}`, schema.properties);
  return { crd, spec };
}

function create(plane, { spec: { names } }, spec) {
  const body = { apiVersion: 'example.com/v1', kind: names.kind, metadata: { name: 'a' }, spec };
  const query = 'dryRun=All&fieldValidation=Strict';
  return eventually(async () => {
    const answer = await plane.request(
      'POST',
      `/apis/example.com/v1/namespaces/default/${names.plural}?${query}`,
      body,
    );
    return answer.status !== 404 && answer;
  });
}

test.before(async (context) => {
  context.derived = await deriveBuiltIns(context.plane); // While the server has only its own groups.
  context.embeddings = new Map(builtInModules().map((module) => [module, embedding(module)]));
  for (const { crd } of context.embeddings.values()) {
    const { status, body } = await context.plane.request('POST', CRDS_PATH, crd);
    assert.is(status, 201, body.message);
  }
});

test('every type installs in a CRD, which keeps all of its data', async ({ plane, embeddings }) => {
  const checks = [...embeddings].map(async ([module, { crd, spec }]) => {
    const { status, body } = await create(plane, crd, fullValue(spec));
    assert.is(status, 201, `${module}: ${body.message}`);
    assert.equal(body.spec, fullValue(spec), module);
  });
  await Promise.all(checks);
});

test("a template as kubectl prints it is stored without Go's zero values", async ({ plane, embeddings }) => {
  const containers = [{ name: 'a', ports: [{ containerPort: 80 }], resources: { limits: { cpu: 1 } } }];
  const PodTemplateSpec = { metadata: { creationTimestamp: null, labels: { a: 'b' } }, spec: { containers } };
  const { body } = await create(plane, embeddings.get('core/v1').crd, { PodTemplateSpec });
  assert.equal(body.spec.PodTemplateSpec, {
    metadata: { labels: { a: 'b' } },
    spec: { containers: [{ ...containers[0], ports: [{ containerPort: 80, protocol: 'TCP' }] }] },
  });
});

test('wrong values are refused', async ({ plane, embeddings }) => {
  const spec = { ResourceRequirements: { limits: { cpu: 'banana' } }, ContainerPort: {} };
  const { body } = await create(plane, embeddings.get('core/v1').crd, spec);
  const fields = body.details.causes.map(({ field }) => field).sort();
  assert.equal(fields, ['spec.ContainerPort.containerPort', 'spec.ResourceRequirements.limits.cpu']);
});

// Another version of the server describes other types.
onDefaultServer(test)('lib/k8s/ is what `npm run k8s` writes', ({ derived }) => {
  for (const { path: file, text } of derived) {
    assert.ok(fs.readFileSync(path.join(repositoryRoot, 'lib/k8s', file), 'utf8') === text, `lib/k8s/${file} is stale`);
  }
});

test.run();
