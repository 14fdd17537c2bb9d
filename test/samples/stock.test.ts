import * as assert from 'uvu/assert';
import { crdWith } from '../diff/support/crds.js';
import { lowerSpec } from '../lower/support.js';
import { suite } from '../support/suite.js';
import { samplesOf } from './support.js';

const test = suite('samples of built-in types');

async function sampleOf(type: string, more = {}) {
  const [module, name] = type.split('#');
  const field = { $ref: `crdgen/k8s/${module}#/${name}`, ...more };
  const { schema } = await lowerSpec({ properties: { field }, required: ['field'] });
  return (samplesOf(crdWith(schema!.properties!.spec)).objects[0] as any).spec.field;
}

test('a Job template can run, and has nothing that the server sets', async () => {
  const sample = await sampleOf('batch/v1#JobTemplateSpec');
  assert.equal(sample.metadata, { labels: { app: 'example' } });
  assert.is(sample.spec.template.spec.restartPolicy, 'Never');
  assert.ok(sample.spec.template.spec.containers[0].image);
});

test("a Deployment's selector finds its pods", async () => {
  const { selector, template } = await sampleOf('apps/v1#DeploymentSpec');
  assert.equal(selector.matchLabels, template.metadata.labels);
  assert.ok(template.spec.containers[0].image);
});

test('an extended type keeps its own required fields and examples', async () => {
  const properties = { role: { type: 'string' }, workingDir: { example: '/srv' } };
  const sample = await sampleOf('core/v1#Container', { properties, required: ['role'] });
  assert.equal(sample, { name: 'main', image: 'nginx:1.27', role: 'example', workingDir: '/srv' });
});

test.run();
