import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { validate } from '../../generator/validate/index.js';
import { loadPolicyValidator } from '../../lib/validator/index.js';
import { crdgen, repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { CRDS, SCENARIOS, WORLD } from './scenarios.js';

const test = suite('admission policies in crdgen validate');

const guide = readFileSync(path.join(repositoryRoot, 'docs/guides/test-admission-policies.md'), 'utf8');
const [POLICIES, WEB] = [...guide.matchAll(/```yaml\n(.*?)```/gs)].map((match) => match[1]);
const [POLICY, BINDING, NAMESPACE, LIMITS] = POLICIES.split('---\n');
const stream = (objects: object[]) => objects.map((object) => JSON.stringify(object)).join('\n---\n');

async function findings(files: Record<string, string>, options = {}) {
  const { results } = await validate({ files: ['.'], cwd: temporaryFolder(files), ...options });
  return results.flatMap(({ name, errors, warnings }) => [...errors, ...warnings].map(({ code }) => `${name} ${code}`));
}

test("the guide's example is denied with the guide's message", async () => {
  const cwd = temporaryFolder({ 'policies/replicas.yaml': POLICIES, 'apps/web.yaml': WEB });
  const { status, stdout, stderr } = await crdgen(['validate', 'apps', 'policies'], { cwd });
  assert.is(status, 1);
  assert.match(stdout + stderr, /web\.yaml:4:/);
  assert.match(stdout + stderr, /```text\n(.*)/.exec(guide)![1]);
});

test('the scenarios have the same outcomes from files, with the policies last', async () => {
  const rows = SCENARIOS.filter(({ subresource, object }) => !subresource && !object.kind.endsWith('Binding'));
  const cwd = temporaryFolder({
    'a.yaml': stream(rows.map(({ object }) => object)),
    'b.yaml': stream([...rows.flatMap(({ definitions }) => definitions), ...WORLD, ...CRDS]),
    'old.yaml': stream(rows.flatMap(({ old }) => old ?? [])),
  });
  const { results } = await validate({ files: ['a.yaml', 'b.yaml'], old: ['old.yaml'], cwd });
  const CODES = { denied: 'policy-denied', warned: 'policy-warning', unchecked: 'policy-not-checked' };
  for (const [i, { title, expected }] of rows.entries()) {
    const { valid, errors, warnings, stored } = results[i];
    assert.is([...errors, ...warnings][0]?.code, title === 'only audited' ? 'policy-audit' : CODES[expected], title);
    assert.equal([valid, stored !== undefined], [expected !== 'denied', expected !== 'denied'], title);
  }
});

test('what is missing, broken, skipped or filled in later causes no denial', async () => {
  const NOT_CHECKED = ['web policy-not-checked'];
  const kustomized = (settings: string, web = WEB) => ({
    'p.yaml': POLICIES,
    'app/web.yaml': web,
    'app/kustomization.yaml': `resources: [web.yaml]\n${settings}`,
  });
  const of = (...documents: string[]) => ({ 'all.yaml': [WEB, ...documents].join('---\n') });
  const cases: [Record<string, string>, string[], object?][] = [
    [of(POLICY, BINDING, LIMITS), NOT_CHECKED],
    [of(POLICY), ['replicas policy-not-checked']],
    [of(BINDING), ['replicas-in-prod policy-not-checked']],
    [of(POLICIES.replace('<= int', '<= integer')), ['replicas invalid-resource']],
    [of(POLICIES.replace("'5'", '5')), [...NOT_CHECKED, 'limits invalid-resource']],
    [of(POLICIES.replace("'5'", "'${MAX}'")), NOT_CHECKED],
    [of(POLICIES.replace("'5'", "'${MAX}'")), ['web policy-denied'], { literal: true }],
    [of(POLICIES.replace('params.data.max)', "params.data['${KEY}'])")), NOT_CHECKED],
    [of(POLICIES), [], { skipKinds: ['ValidatingAdmissionPolicy,ValidatingAdmissionPolicyBinding'] }],
    [of(POLICIES.replace('<=', '>=')), NOT_CHECKED, { skipFields: ['spec.replicas'] }],
    [
      { ...of(POLICY, BINDING), 'live.yaml': `${NAMESPACE}---\n${LIMITS}` },
      ['web policy-denied'],
      { files: ['all.yaml'], old: ['live.yaml'] },
    ],
    [kustomized('replicas: [{name: web, count: 1}]'), NOT_CHECKED],
    [kustomized('namespace: shop', WEB.replace(', namespace: shop', '')), ['web policy-denied']],
  ];
  for (const [i, [files, expected, options]] of cases.entries())
    assert.equal(await findings(files, options), expected, `case ${i}`);
});

function scenario(title: string) {
  return structuredClone(SCENARIOS.find((row) => row.title === title)!);
}

test('the library takes a user and a namespace, gives annotations, and rejects a broken policy', async () => {
  const { definitions, object } = scenario('the user in a condition');
  definitions[0].spec.auditAnnotations = [{ key: 'where', valueExpression: 'request.namespace' }];
  delete object.metadata.namespace;
  const validator = await loadPolicyValidator(definitions);
  const by = (group: string) => validator.validate(object, { namespace: 'dev', userInfo: { groups: [group] } });
  assert.equal([by('system:masters').valid, by('others').valid, by('others').unchecked], [true, false, []]);
  assert.equal(by('others').auditAnnotations, { [`${object.metadata.name}/where`]: 'dev' });
  assert.is(validator.validate({ ...object, data: 1 }).errors[0].path, 'data');
  assert.is(validator.validate({ ...object, apiVersion: 'example.com/v1', kind: 'Other' }).errors[0].path, 'kind');
  definitions[0].spec.validations[0].expression = '1';
  assert.match(
    (await loadPolicyValidator(definitions).catch(String)) as string,
    'spec.validations[0].expression: must evaluate to bool',
  );
});

test('too many policies, too many parameters and too much cost are refused', async () => {
  const copies = (object, count: number) =>
    Array.from({ length: count }, (_, i) => ({ ...object, metadata: { ...object.metadata, name: `copy-${i}` } }));
  const costly = scenario('the cost of all validations');
  const [policy, binding] = costly.definitions;
  assert.equal(await findings({ 'a.yaml': stream([costly.object, policy, ...copies(binding, 4)]) }), [
    `${costly.object.metadata.name} policy-limit`,
  ]);
  const { object, definitions } = scenario('one of the selected parameters');
  const validator = await loadPolicyValidator([...definitions, ...copies(WORLD[2], 1001)]);
  assert.throws(() => validator.validate(object), /more than 1000 parameters/);
  const thrown = await findings({ 'a.yaml': stream(copies(definitions[0], 1001)) }).catch((error) => error);
  assert.is(thrown.diagnostics[0].code, 'policy-limit');
});

test.run();
