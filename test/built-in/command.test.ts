import * as assert from 'uvu/assert';
import { toYaml } from '../../generator/emit/yaml.js';
import { validate } from '../../generator/validate/index.js';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { crdgen, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { crdOf, FREE, resourceOf } from '../validator/support.js';

const test = suite('crdgen validate on built-in kinds');

const deployment = (more = '', app = 'web') => `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: ${app}}}
  template: {metadata: {labels: {app: ${app}}}, spec: {containers: [{name: web, image: nginx}]}}
  ${more}
`;
const bare = (apiVersion: string, kind: string) => `{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {name: a}}\n`;

async function resultsOf(documents: string[], files = {}, options = {}) {
  const cwd = temporaryFolder({ 'in.yaml': documents.join('---\n'), ...files });
  return (await validate({ files: ['in.yaml'], cwd, ...options })).results;
}

const outcomes = (results) =>
  results.map(({ valid, skipped, errors, warnings }) =>
    [valid ? 'valid' : skipped ? 'skipped' : errors[0].code, ...warnings.map(({ code }) => code)].join(' '),
  );

test('a typo, a wrong type and a broken rule each have their place', async () => {
  const [good, ...bad] = await resultsOf(
    ['', 'replicaz: 2', 'replicas: "two"', 'replicas: -1'].map((more) => deployment(more)),
  );
  assert.is((good.stored as any).spec.replicas, 1);
  assert.equal(
    bad.map(({ errors: [{ code, path, line, hint }] }) => [code, path, line, hint]),
    [
      ['unknown-field', 'spec.replicaz', 15, 'Did you mean "replicas"?'],
      ['invalid-resource', 'spec.replicas', 23, undefined],
      ['invalid-resource', 'spec.replicas', 31, undefined],
    ],
  );
  assert.equal(outcomes(await resultsOf([deployment('replicaz: 2')], {}, { pruneUnknown: true })), [
    'valid refused-by-apply',
  ]);
});

test('a later server may have fields that the schemas lack, and a typo is still an error', async () => {
  const documents = ['rollout: {waves: 2}', 'replicaz: 2', 'rollout: 1\n  replicas: -1', '\nrollout: 1'].map((more) =>
    deployment(more),
  );
  for (const as of [undefined, 'server-side-apply']) {
    const results = await resultsOf(documents, {}, { kubernetesVersion: '1.35', as });
    assert.equal(outcomes(results), [
      'valid newer-field',
      'unknown-field',
      'invalid-resource newer-field',
      'unknown-field',
    ]);
    assert.equal((results[0].stored as any).spec.rollout, { waves: 2 });
  }
  assert.equal(outcomes(await resultsOf([documents[0]])), ['unknown-field']);
});

test('an update keeps its selector, and may keep a fault that it had', async () => {
  const old = { 'old.yaml': deployment('replicas: -1') };
  const results = await resultsOf(
    [deployment('replicas: -1'), deployment('replicas: -2'), deployment('', 'other')],
    old,
    { old: ['old.yaml'] },
  );
  assert.equal(
    results.map(({ errors }) => errors[0]?.path),
    [undefined, 'spec.replicas', 'spec.selector'],
  );
});

test('removed and deprecated APIs depend on the target version', async () => {
  const documents = [
    bare('batch/v1beta1', 'CronJob'),
    bare('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'),
    bare('v1', 'Endpoints'),
    bare('networking.k8s.io/v1', 'ServiceCIDR'),
    bare('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition'),
  ];
  const latest = await resultsOf(documents);
  assert.equal(outcomes(latest), [
    'unavailable-api',
    'unavailable-api',
    'valid deprecated-api',
    'valid',
    'unavailable-api',
  ]);
  assert.is(latest[0].errors[0].message, 'batch/v1beta1 CronJob was removed in Kubernetes 1.25, in favour of batch/v1');
  const older = await resultsOf(documents, { 'crdgen.config.yaml': 'kubernetesVersion: "1.31"' });
  assert.equal(outcomes(older), [
    'unavailable-api',
    'skipped deprecated-api',
    'valid',
    'unavailable-api',
    'unavailable-api',
  ]);
});

test('a near miss is an error where no cluster can serve it, and otherwise a warning', async () => {
  const expected = {
    'apps/v1 deployment': 'unknown-kind',
    'apps/v1 Deploymnet': 'unknown-kind',
    'v1 Deployment': 'unknown-kind',
    'app/v1 Deployment': 'unknown-kind',
    'apps/v2 Deployment': 'unknown-kind',
    'example.com/v1 THing': 'unknown-kind',
    'example.com/v1 Thnig': 'skipped unknown-kind',
    'rbac.authorisation.k8s.io/v1 Role': 'skipped unknown-kind',
    'serving.knative.dev/v1 Service': 'skipped',
    'v1 Config': 'skipped',
  };
  const documents = Object.keys(expected).map((name) => bare(...(name.split(' ') as [string, string])));
  const results = await resultsOf(documents, { 'generated/crds/thing.yaml': toYaml(crdOf(FREE)) });
  assert.equal(outcomes(results), Object.values(expected));
  assert.is(results[2].errors[0].hint, 'Did you mean apps/v1 Deployment?');
});

test('custom resources alone do not load the built-in schemas', () => {
  const hooks = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (String(loaded.source).includes('"terminationMessagePolicy"')) throw new Error('schemas loaded');
    return loaded;
  }`;
  const cwd = temporaryFolder({
    'generated/crds/thing.yaml': toYaml(crdOf(FREE)),
    'custom.yaml': `${toYaml(crdOf(FREE))}---\n${toYaml(resourceOf(crdOf(FREE)))}`,
    'built-in.yaml': deployment(),
    'hooks.mjs': hooks,
  });
  const run = (file: string) =>
    crdgen(['validate', file], { cwd, env: { ...process.env, NODE_OPTIONS: '--no-warnings --loader ./hooks.mjs' } });
  assert.is(run('custom.yaml').status, 0);
  assert.match(run('built-in.yaml').stderr, 'schemas loaded');
});

test('the library gives defaults without changing its input, and keeps a secret out of its messages', async () => {
  const validator = await loadBuiltInValidator();
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { generateName: 'web-' },
    spec: { ports: [{ port: 80 }] },
  };
  assert.equal(validator.applyDefaults(service).spec.ports, [{ port: 80, protocol: 'TCP', targetPort: 80 }]);
  assert.equal([validator.validate(service).valid, service.spec], [true, { ports: [{ port: 80 }] }]);
  assert.equal([validator.knows(service), validator.knows(resourceOf(crdOf(FREE)))], [true, false]);
  const { errors } = validator.validate({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a' },
    data: { a: 'hunter2' },
  });
  assert.equal(
    errors.map(({ path, message }) => `${path} ${message}`),
    ['data.a must be a string of padded base64'],
  );
});

test.run();
