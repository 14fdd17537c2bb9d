// Webhooks on built-in kinds and other people's CRDs: what the build makes of them.
import fs from 'node:fs';
import path from 'node:path';
import { load } from 'js-yaml';
import * as assert from 'uvu/assert';
import { builtInTargets } from '../../generator/emit/webhooks/built-in.js';
import { addWebhook, build } from '../../generator/index.js';
import { temporaryProject } from '../support/project.js';
import { suite } from '../support/suite.js';
import { gadgetCrd } from './gadget.js';

const test = suite('webhooks on anything');

const POD = 'webhooks/core/v1/pod.ts';
const outputs = { docs: false, samples: false, 'json-schema': false };
const project = (webhooks, files = {}, operator = {}) =>
  temporaryProject({
    'crdgen.config.yaml': JSON.stringify(
      { outputs, operator: { name: 'shop', domain: 'example.com', webhooks, ...operator } },
      null,
      2,
    ),
    'schemas/gadget.yaml': JSON.stringify(gadgetCrd),
    ...files,
  });
const read = (cwd, file) => fs.readFileSync(path.join(cwd, file), 'utf8');
const entryIn = (cwd, file) => (load(read(cwd, `generated/webhooks/${file}.yaml`)) as any).webhooks[0];
const podFile = (code) => `
import { defineValidatingWebhook as define } from 'crdgen/runtime';
import { ConfigMap, Namespace, Pod, Secret } from 'crdgen/k8s/core/v1';
${code}`;

async function built(webhooks, files = {}, operator = {}) {
  const cwd = project(webhooks, files, operator);
  const { diagnostics } = await build({ cwd });
  return { cwd, diagnostics, codes: diagnostics.map(({ code }) => code) };
}

test("add webhook takes built-in kinds and other people's, and the first build is the last", async () => {
  const cwd = project(undefined);
  const kinds = ['core v1 Pod', 'apps v1 Deployment', 'networking v1 Ingress', 'example.com v1 Gadget'];
  for (const [group, version, kind] of kinds.map((text) => text.split(' '))) {
    assert.equal((await addWebhook({ cwd, group, version, kind, mutating: true })).build.diagnostics, []);
  }
  assert.equal(Object.keys((load(read(cwd, 'crdgen.config.yaml')) as any).operator.webhooks), [
    'core/v1/Pod',
    'apps/v1/Deployment',
    'networking.k8s.io/v1/Ingress',
    'example.com/v1/Gadget',
  ]);
  assert.match(read(cwd, 'webhooks/networking.k8s.io/v1/ingress.mutating.ts'), "'crdgen/k8s/networking/v1'");
  assert.equal((await build({ cwd, check: true })).diagnostics, []);
  assert.is(entryIn(cwd, 'example.com_gadgets.mutating').namespaceSelector, undefined);

  const refusal = await addWebhook({ cwd, group: 'apps', version: 'v1', kind: 'Deploymnt', mutating: true }).catch(
    (error) => error.diagnostics[0],
  );
  assert.is(refusal.hint, 'Did you mean apps/v1/Deployment?');
});

test('each built-in kind is known as its descriptor has it', async () => {
  for (const { crd, module } of builtInTargets().values()) {
    const { group, names, scope, versions } = crd.spec;
    const real = (await import(`../../lib/k8s/${module}.js`))[names.kind];
    assert.equal(
      [group, versions[0].name, names.plural, scope, 'scale' in versions[0].subresources],
      [real.group, real.version, real.plural, real.scope, real.subresources.includes('scale')],
    );
  }
});

test("a built-in kind leaves out the operator's namespace and kube-system, unless told otherwise", async () => {
  const { cwd, codes } = await built({
    'core/v1/Pod': { mutating: true, namespaceSelector: { matchLabels: { inject: 'on' } } },
    'core/v1/Secret': { mutating: true, namespaces: ['kube-system'] },
    'core/v1/Service': { mutating: true, excludeNamespaces: [] },
  });
  const requirement = (operator, ...values) => ({ key: 'kubernetes.io/metadata.name', operator, values });
  assert.equal(codes, []);
  assert.equal(
    ['pods', 'secrets', 'services'].map((plural) => entryIn(cwd, `core_${plural}.mutating`).namespaceSelector),
    [
      { matchLabels: { inject: 'on' }, matchExpressions: [requirement('NotIn', 'shop-system', 'kube-system')] },
      { matchExpressions: [requirement('In', 'kube-system'), requirement('NotIn', 'shop-system')] },
      undefined,
    ],
  );
});

test('only operations with a handler are registered, and all where the file cannot be read', async () => {
  const ALL = 'CREATE,UPDATE,DELETE';
  const cases = [
    ['export default define({ for: Pod, create(_o, _r) {}, update(_o, _p, _r) {}, delete(_o, _r) {} });', ALL],
    ['export default define({ for: Pod, async create() {}, delete: undefined });', 'CREATE'],
    [
      "const more = { 'delete': () => {} }; const it = define({ for: Pod, ...more }); export { it as default };",
      'DELETE',
    ],
    ['export default define({ for: Pod, ...(process.env.A ? { delete() {} } : {}) });', ALL],
    ['export default logged(define({ for: Pod, create() {} }));', ALL],
    ['const it = define({ for: Pod, create() {} }); it.delete = () => {}; export default it;', ALL],
    ['const it = { for: Pod }; Object.assign(it, { delete() {} }); export default define(it);', ALL],
    ['export default define({ for: Pod });', undefined],
  ];
  for (const [code, operations] of cases) {
    const { cwd, codes } = await built({ 'core/v1/Pod': { validating: true } }, { [POD]: podFile(code) });
    assert.is(entryIn(cwd, 'core_pods.validating').rules[0]?.operations.join(), operations, code);
    assert.equal(codes, operations ? [] : ['webhook-never-called']);
  }
});

test('checks beyond the CRD are called for, though no handler is written', async () => {
  const { cwd, codes } = await built(
    { 'example.com/v1/Filter': { validating: true } },
    {
      'schemas/filter.ts': `
        type Expression = string | { not: Expression };
        /** @crd example.com/v1 */
        export interface Filter { spec: { /** @approximate */ match: Expression } }`,
      'webhooks/example.com/v1/filter.ts': podFile(`
        import { Filter } from '../../../generated/clients/example.com/v1/index.js';
        export default define({ for: Filter });`),
    },
  );
  assert.equal(codes, ['approximated']);
  assert.equal(entryIn(cwd, 'example.com_filters.validating').rules[0].operations, ['CREATE', 'UPDATE']);
});

test('permissions follow the calls that handlers reach', async () => {
  const { cwd, diagnostics } = await built(
    { 'core/v1/Pod': { validating: true }, 'apps/v1/Deployment': { validating: true } },
    {
      'shared.ts': podFile(`
        export const keyOf = (secrets) => secrets.find('key');
        export const forControllers = (context) => context.client(Secret).deleteCollection();`),
      [POD]: podFile(`
        import * as shared from '../../../shared.js';
        export default define({
          for: Pod,
          async create(_pod, request) {
            const maps = request.client(ConfigMap);
            await Promise.all([maps.list(), maps.apply({}), shared.keyOf(request.client(Secret))]);
          },
          update: (_pod, _old, { client }) => client(Namespace).getStatus('a'),
          delete: (_old, request) => [request.client(Pod), request.client(kinds[0]).get('a')],
        });`),
    },
  );
  const { rules } = load(read(cwd, 'generated/rbac/role.yaml').split('\n---')[0]) as any;
  assert.equal(
    rules.map(({ resources, verbs }) => `${resources}: ${verbs}`),
    ['configmaps: list,create,patch', 'namespaces/status: get', 'secrets: get', 'deployments: get'],
  );
  assert.equal(
    diagnostics.map(({ code, line }) => `${code} ${line}`),
    ['unreadable-client 13', 'unreadable-client 13'],
  );
});

test('what would be refused, or would do less than it says, is reported at its setting', async () => {
  const named = (...names) => ({ matchConditions: names.map((name) => ({ name, expression: 'true' })) });
  const when = (expression) => ({ matchConditions: [{ name: 'a', expression }] });
  const cases: any[] = [
    ['v1/Pod', {}, 'unknown-webhook-kind', 'Did you mean core/v1/Pod?'],
    ['cert-manager.io/v1/Issuer', {}, 'unknown-webhook-kind', 'put its CRD among the sources'],
    ['core/v1/Pod', { conversion: true }, 'unusable-webhook', 'is built in'],
    ['core/v1/Pod', { reinvocationPolicy: 'IfNeeded' }, 'unusable-webhook', 'only a mutating'],
    ['admissionregistration.k8s.io/v1/MutatingWebhookConfiguration', {}, 'unusable-webhook', 'calls no webhook'],
    ['core/v1/Pod', { objectSelector: { matchLabels: { a: 'b c' } } }, 'invalid-webhook-setting', 'matchLabels.a'],
    [
      'core/v1/Pod',
      { namespaceSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } },
      'invalid-webhook-setting',
      'must have values',
    ],
    ['core/v1/Pod', named('a', 'a'), 'invalid-webhook-setting', 'matchConditions[1].name is taken'],
    ['core/v1/Pod', when('request.userInfo.usernam == "a"'), 'invalid-webhook-setting', 'usernam'],
    ['core/v1/Pod', when('object.spec.hostNetwork'), 'invalid-webhook-setting', 'must evaluate to bool'],
    ['core/v1/Pod', named('a b'), 'invalid-webhook-setting', 'matchConditions[0].name'],
    ['core/v1/Pod', { namespaces: ['a'], excludeNamespaces: ['a'] }, 'webhook-never-called', 'a is excluded'],
    ['apps/v1/Deployment', named('a'), 'scale-skips-webhook', 'behind a Scale'],
  ];
  for (const [key, entry, code, text] of cases) {
    const { diagnostics, codes } = await built({ [key]: { validating: true, ...entry } });
    assert.equal(codes, [code], text);
    assert.match(`${diagnostics[0].message} ${diagnostics[0].hint}`, text);
    assert.ok(diagnostics[0].line > 10);
  }
});

test.run();
