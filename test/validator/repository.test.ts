import * as assert from 'uvu/assert';
import path from 'node:path';
import { toYaml } from '../../generator/emit/yaml.js';
import { validate } from '../../generator/validate/index.js';
import { crdgen, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { crdOf, INTEGER, objectOf } from './support.js';

const test = suite('crdgen validate on a repository');

const manifest = (type: string, name: string, body = '') =>
  `apiVersion: ${path.dirname(type)}\nkind: ${path.basename(type)}\nmetadata:\n  name: ${name}\n${body}\n`;
const deployment = (name: string, extra = '', container = 'image: nginx') =>
  manifest(
    'apps/v1/Deployment',
    name,
    `spec:\n  ${extra}\n  selector: {matchLabels: {app: a}}\n  template:\n    metadata: {labels: {app: a}}\n` +
      `    spec:\n      containers:\n        - name: a\n          ${container}`,
  );
const thing = (spec: string) => manifest('example.com/v1/Thing', 'one', `spec: ${spec}`);
const CRD = toYaml(crdOf({ ...objectOf({ size: { ...INTEGER, maximum: 9 } }), required: ['size'] }));
const SEALED = 'data:\n  a: ENC[AES256_GCM,data:aGk=,iv:aGk=,tag:aGk=,type:str]\nsops: {version: 3.9.0, mac: x}';
const UNLABELLED = 'spec: {template: {spec: {containers: [{name: a, image: nginx}]}}}';

async function outcomes(files: Record<string, string>, options = {}) {
  const cwd = temporaryFolder(files);
  const { results, skippedFiles = [] } = await validate({ files: ['.'], cwd, ...options });
  return Object.fromEntries([
    ...results.map(({ file, errors, skipReason }) => [
      path.relative(cwd, file),
      errors.map((found) => found.path).join() || (skipReason ?? 'valid'),
    ]),
    ...skippedFiles.map(({ file, reason }) => [path.relative(cwd, file), reason]),
  ]);
}

/** Each row is a file's text and its outcome: `valid`, the reason to skip it, or the paths of its errors. */
async function assertOutcomes(rows: Record<string, [string, string]>, options = {}) {
  const column = (index: number) => Object.fromEntries(Object.entries(rows).map(([file, row]) => [file, row[index]]));
  assert.equal(await outcomes(column(0), options), column(1));
}

test('what is no finished manifest is skipped with its reason', () =>
  assertOutcomes({
    'base/kustomization.yaml': [
      'resources: [web.yaml, bare.yaml, home.yaml]\nconfigMapGenerator: [{name: a, files: [a.yaml=app.yaml]}]',
      'settings',
    ],
    'base/web.yaml': [deployment('web', '', 'args: []'), 'kustomize-base'],
    'base/bare.yaml': [manifest('apps/v1/Deployment', 'bare', UNLABELLED), 'kustomize-base'],
    'base/home.yaml': [manifest('v1/Namespace', '_'), 'kustomize-base'],
    'base/app.yaml': ['apiVersion: v1\nkind: Config\n', 'not-a-manifest'],
    'prod/kustomization.yaml': [
      'resources: [../base]\nnamespace: a\ncommonLabels: {app: a}\npatches: [{path: patches/web.yaml}, {path: ops.json, target: {kind: Job}}]',
      'settings',
    ],
    'prod/patches/web.yaml': [manifest('apps/v1/Deployment', 'web', 'spec: {replicas: 2}'), 'kustomize-patch'],
    'prod/ops.json': ['[{"op": "remove", "path": "/a"}]', 'kustomize-patch'],
    'prod/labels.yaml': [manifest('builtin/LabelTransformer', 'a'), 'settings'],
    'chart/Chart.yaml': ['apiVersion: v2\nname: a\n', 'helm-chart'],
    'chart/values.yaml': ['kind: Deployment\nmetadata: {}', 'helm-chart'],
    'chart/templates/a.yaml': [deployment('{{ .Release.Name }}'), 'helm-chart'],
    'chart/crds/thing.yaml': [CRD, 'valid'],
    'config/grafana.yaml': ['apiVersion: 1\ndatasources: []', 'not-a-manifest'],
    'config/drone.yml': ['kind: pipeline\nsteps: []', 'not-a-manifest'],
    'config/template.yaml': ['a: {{ b }}', 'not-a-manifest'],
    'tsconfig.json': ['// A comment.\n{"a": 1,}', 'not-a-manifest'],
    'secret.yaml': [manifest('v1/Secret', 'a', SEALED), 'encrypted'],
    'count.yaml': [deployment('${NAME}-a', 'replicas: ${COUNT:=2}'), 'variables'],
    'port.yaml': [manifest('v1/Service', 'a', 'spec:\n  ports:\n    - port: ${PORT}'), 'variables'],
    'type.yaml': [
      manifest('v1/Service', 'a', 'spec:\n  type: ${TYPE}\n  ports: [{port: 1, nodePort: 30001}]'),
      'variables',
    ],
    'vault.yaml': [manifest('v1/Secret', 'a', 'data: {a: "<path:secret/a#b>"}'), 'variables'],
    'login.yaml': [
      manifest('v1/Secret', 'a', 'type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: "${LOGIN}"}'),
      'variables',
    ],
    'label.yaml': [deployment('a').replaceAll('app: a', 'app: "${APP}"'), 'variables'],
    'thing.yaml': [thing('{size: "${SIZE}"}'), 'variables'],
    'image.yaml': [deployment('a', '', 'image: ${REGISTRY}/a'), 'valid'],
  }));

test('real faults beside those are still errors', () =>
  assertOutcomes({
    'kustomization.yaml': [
      'resources: [a.yaml, b.yaml, j.yaml]\npatches: [{path: k.yaml}, {patch: "[]\\n", target: {name: a}}]',
      'settings',
    ],
    'a.yaml': [deployment('a', 'replicaz: 1'), 'spec.replicaz'],
    'b.yaml': [deployment('b', '', 'args: []'), 'spec.template.spec.containers[0].image'],
    'c.yaml': [deployment('C', 'replicas: ${COUNT}'), 'metadata.name'],
    'd.yaml': [manifest('v1/Secret', 'a', `${SEALED}\ntyp: Opaque`), 'typ'],
    'e.yaml': [deployment('a').replace('kind', 'knd'), 'kind'],
    'f.yaml': [deployment('a', 'b: ['), '<nil>'],
    'g.yaml': [deployment('a', '', 'image: a\n          args: echo ${HOME}'), 'spec.template.spec.containers[0].args'],
    'h.yaml': [deployment('a', 'replicas: $${KEPT}'), 'spec.replicas'],
    'i.yaml': [manifest('v1/ConfigMap', 'a', 'data: {a b: "${C}"}'), 'data.a b'],
    'j.yaml': ['a: 1', 'apiVersion'],
    'k.yaml': ['- op: [', '<nil>'],
    'chart/Chart.yaml': ['name: a', 'helm-chart'],
    'chart/templates/plain.yaml': [deployment('a', 'replicas: two'), 'spec.replicas'],
  }));

test('a named file must be a manifest, a named patch is still a patch, and literal allows nothing', async () => {
  const files = {
    'kustomization.yaml': 'patchesStrategicMerge: [in/patch.yaml]',
    'in/patch.yaml': manifest('v1/Service', 'a'),
    'in/app.yaml': 'a: 1',
    'in/count.yaml': deployment('a', 'replicas: ${COUNT}'),
  };
  const named = await outcomes(files, { files: ['in/patch.yaml', 'in/app.yaml'] });
  assert.equal(named, { 'in/patch.yaml': 'kustomize-patch', 'in/app.yaml': 'apiVersion' });
  const literal = await outcomes(files, { files: ['in'], literal: true });
  assert.equal(literal, {
    'in/patch.yaml': 'spec.ports',
    'in/app.yaml': 'apiVersion',
    'in/count.yaml': 'spec.replicas',
  });
});

test('files, kinds and fields are skipped by the config and by options together', () =>
  assertOutcomes(
    {
      'crdgen.config.yaml': ['validate: {exclude: [vendor/], skipKinds: [Secret], skipFields: [extra]}', 'settings'],
      'a/vendor/b/c.yaml': ['kind: [', 'excluded'],
      'a/b.enc.yaml': [deployment('A'), 'excluded'],
      'apps/x/test/a.yaml': [deployment('A'), 'excluded'],
      'test/a.yaml': [deployment('A'), 'metadata.name'],
      'crd.yaml': [CRD, 'kind'],
      'secret.yaml': [manifest('v1/Secret', 'A'), 'kind'],
      'old.yaml': [manifest('batch/v1beta1/CronJob', 'a'), 'kind'],
      'extra.yaml': [deployment('a', 'replicas: two') + 'extra: 1', 'valid'],
      'image.yaml': [deployment('a', '', 'args: []'), 'valid'],
      'label.yaml': [manifest('v1/ConfigMap', 'a', '  labels: {example.com/team: "!", b: 1}'), 'metadata.labels.b'],
      'thing.yaml': [thing('{size: 1, replicas: 1}'), 'spec.replicas'],
    },
    {
      exclude: ['*.enc.yaml', 'apps/*/test'],
      skipKinds: ['batch/v1beta1/CronJob,CustomResourceDefinition.apiextensions.k8s.io'],
      skipFields: [
        'Deployment:spec.replicas',
        'spec.template.spec.containers[*].image',
        'metadata.labels[example.com/team]',
      ],
    },
  ));

test('skipping built-in kinds leaves CRDs and their resources', () =>
  assertOutcomes(
    {
      'a.yaml': [deployment('A'), 'built-in'],
      'b.yaml': [manifest('networking.k8s.io/v1beta1/Ingress', 'a'), 'built-in'],
      'c.yaml': [CRD, 'valid'],
      'd.yaml': [thing('{size: 10}'), 'spec.size'],
    },
    { skipBuiltIn: true },
  ));

const MIXED = {
  'crd.yaml': CRD,
  'a b#.yaml': thing('{size: 1, "<x>&\\e": 1}'),
  'app.yaml': 'a: 1',
  'vendor/a.yaml': '',
};
const run = (format: string) =>
  crdgen(['validate', '.', '--exclude', 'vendor', '--format', format], { cwd: temporaryFolder(MIXED) });
const COUNTS =
  '3 documents: 1 valid, 1 invalid, 1 skipped\nSkipped 1 document: not a Kubernetes manifest\nSkipped 1 file: excluded\n';

test('JUnit has a case for each document and skipped file, and keeps text as text', () => {
  const { status, stdout, stderr } = run('junit');
  assert.equal([status, stderr], [1, COUNTS]);
  assert.match(stdout, '<testsuites name="crdgen" tests="4" failures="1" errors="0" skipped="2">');
  assert.match(stdout, '<failure type="unknown-field" message="spec.&#60;x&#62;&#38;\ufffd: unknown field &#34;');
  assert.match(stdout, 'file="vendor/a.yaml"><skipped message="excluded"/></testcase>');
});

test('SARIF has a result at the place of each error', () => {
  const { status, stdout } = run('sarif');
  const [{ results, tool }] = JSON.parse(stdout).runs;
  const [{ ruleId, ruleIndex, level, locations }] = results;
  assert.equal([status, results.length, level, tool.driver.rules[ruleIndex].id], [1, 1, 'error', ruleId]);
  assert.equal(locations[0].physicalLocation, {
    artifactLocation: { uri: 'a%20b%23.yaml' },
    region: { startLine: 5, startColumn: 17 },
  });
});

test('input that is all excluded passes, and JSON counts it', () => {
  const args = ['validate', 'app.yaml', '--exclude', 'app.*', '--format', 'json'];
  const { status, stdout } = crdgen(args, { cwd: temporaryFolder(MIXED) });
  const { results, skippedFiles, summary } = JSON.parse(stdout);
  assert.equal([status, results, skippedFiles], [0, [], [{ file: 'app.yaml', reason: 'excluded' }]]);
  assert.equal(summary.skips.files, { excluded: 1 });
});

test("Helm's comments name the file of piped documents", () => {
  const input = [
    `---\n# Source: shop/crds/all.yaml\n---\n${CRD}`,
    `# Source: shop/templates/thing.yaml\n${thing('{size: 10}')}`,
    thing('{size: 11}'),
  ].join('---\n');
  const lines = crdgen(['validate', '-'], { cwd: temporaryFolder(), input }).stderr.split('\n');
  assert.match(lines[0], /^shop\/templates\/thing.yaml:5:14: error/);
  assert.is(lines[1], '  5 | spec: {size: 10}');
  assert.match(lines[4], `<stdin>:${input.trimEnd().split('\n').length}:14: error`);
});

test.run();
