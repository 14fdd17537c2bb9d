// The installer, users' overlays as they are rendered, and the script that deploys them.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as assert from 'uvu/assert';
import { build, init } from '../../generator/index.js';
import { writeFiles } from '../support/project.js';
import { built, byIdentity, kustomize, objectsIn, ofKind, shipSuite, shopProject, variablesOf } from './support.js';

const test = shipSuite('kustomize and the installer');

const MOVED = 'namespace: elsewhere\nnamePrefix: my-\nnameSuffix: -two\n';
const SERVICE = { name: 'my-shop-webhook-two', namespace: 'elsewhere' };

async function scaffolded(operator = {}) {
  const folder = shopProject(operator);
  await init({ folder });
  return built(folder);
}

/** What both kustomize and kubectl give with `settings` in an overlay, which is a new one above the others by default. */
async function overlaid(plane, project, settings, overlay = 'above') {
  writeFiles(project, { 'deploy/above/kustomization.yaml': 'resources: [../cert-manager]\n' });
  const file = path.join(project, 'deploy', overlay, 'kustomization.yaml');
  const before = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(file, before + settings);
  const top = path.join(project, 'deploy/above');
  const [objects, byKubectl] = (await Promise.all([kustomize(['build', top]), plane.kubectl(['kustomize', top])])).map(
    objectsIn,
  );
  fs.writeFileSync(file, before);
  assert.equal(objects, byKubectl);
  return objects;
}

const callersIn = (objects) => objects.filter(({ kind }) => /WebhookConfiguration|CustomResourceDefinition/.test(kind));
function assertAllCallTheMovedService(objects) {
  assert.ok(byIdentity(objects)[`Service ${SERVICE.namespace} ${SERVICE.name}`]);
  const services = callersIn(objects).map(
    (one) => (one.webhooks?.[0] ?? one.spec.conversion.webhook).clientConfig.service,
  );
  assert.equal(
    services.map(({ name, namespace }) => ({ name, namespace })),
    [SERVICE, SERVICE, SERVICE],
  );
}

test("cert-manager's objects follow a namespace and a prefix, in whichever overlay they are set", async ({ plane }) => {
  const project = await scaffolded();
  for (const overlay of ['default', 'cert-manager', 'above']) {
    const objects = await overlaid(plane, project, MOVED, overlay);
    assertAllCallTheMovedService(objects);
    const named = (kind, name) => byIdentity(objects)[`${kind} elsewhere ${name}`];
    const [source, ...others] = new Set(
      callersIn(objects).map(({ metadata }) => metadata.annotations['cert-manager.io/inject-ca-from']),
    );
    assert.equal([source.split('/')[0], others], ['elsewhere', []], overlay);

    const serving = named('Certificate', source.split('/')[1]).spec;
    assert.equal(serving.dnsNames, ['my-shop-webhook-two.elsewhere.svc']);
    assert.is(ofKind(objects, 'Deployment')[0].spec.template.spec.volumes[0].secret.secretName, serving.secretName);
    const { secretName } = named('Issuer', serving.issuerRef.name).spec.ca;
    const authority = ofKind(objects, 'Certificate').find(({ spec }) => spec.secretName === secretName);
    assert.ok(named('Issuer', authority.spec.issuerRef.name).spec.selfSigned);
  }
});

test('self-managed certificates follow them too, in their variables and their permissions', async ({ plane }) => {
  const objects = await overlaid(plane, await scaffolded({ certificates: 'self-managed' }), MOVED);
  assertAllCallTheMovedService(objects);
  assert.not.match(JSON.stringify(objects), 'cert-manager');
  const variables = variablesOf(ofKind(objects, 'Deployment')[0]);
  assert.is(variables.CRDGEN_WEBHOOK_SERVICE, SERVICE.name);
  const rules = objects.flatMap(({ rules = [] }) => rules);
  for (const [kind, variable] of [
    ['Secret', 'SECRET'],
    ['ValidatingWebhookConfiguration', 'VALIDATING_1'],
    ['MutatingWebhookConfiguration', 'MUTATING_1'],
    ['CustomResourceDefinition', 'CRD_1'],
  ]) {
    const { name } = ofKind(objects, kind)[0].metadata;
    assert.is(variables[`CRDGEN_WEBHOOK_${variable}`], name);
    const granted = rules.filter(({ resources }) => resources.includes(`${kind.toLowerCase()}s`));
    assert.equal(
      granted.map(({ resourceNames }) => resourceNames),
      [[name]],
    );
  }
});

for (const namespace of ['shop-system', 'default']) {
  test(`a selector that leaves out the operator's namespace ${namespace} follows it`, async ({ plane }) => {
    const webhooks = { 'core/v1/Pod': { mutating: true } };
    const project = await scaffolded({ namespace, certificates: 'self-managed', webhooks });
    const leavingOut = (own) => ({
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [own, 'kube-system'] }],
    });
    const objects = await overlaid(plane, project, MOVED, 'default');
    assert.equal(
      ofKind(objects, 'MutatingWebhookConfiguration')[0].webhooks[0].namespaceSelector,
      leavingOut('elsewhere'),
    );
    assert.is(ofKind(objects, 'Namespace').length, namespace === 'default' ? 0 : 1);
  });
}

test("the installer has kustomize's objects, and one apply installs it", async ({ plane }) => {
  for (const certificates of ['cert-manager', 'self-managed']) {
    const project = await scaffolded({ certificates, watchNamespaces: ['default'] });
    const installer = path.join(project, 'generated/install.yaml');
    const objects = objectsIn(fs.readFileSync(installer, 'utf8'));
    assert.equal(byIdentity(objects), byIdentity(await overlaid(plane, project, '')));
    assert.equal(ofKind(objects, 'ValidatingWebhookConfiguration')[0].webhooks[0].namespaceSelector.matchExpressions, [
      { key: 'kubernetes.io/metadata.name', operator: 'In', values: ['default'] },
    ]);
    if (certificates === 'self-managed')
      await plane.kubectl(['apply', '--server-side', '--warnings-as-errors', '-f', installer]);
  }
});

test('a redeploy of `latest` replaces the Pods, and one of a fixed tag does not', async ({ plane }) => {
  const env = { PATH: plane.binaries, KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: path.join(plane.folder, 'kubectl') };
  const templatesAfterTwoDeploys = async (operator) => {
    const cwd = await scaffolded({ namespace: 'rolling', webhooks: {}, ...operator });
    const deploy = async () => {
      await promisify(execFile)(process.execPath, ['scripts/run.mjs', 'deploy', 'deploy/cert-manager'], { cwd, env });
      return (await plane.request('GET', '/apis/apps/v1/namespaces/rolling/deployments/shop')).body.spec.template;
    };
    return [await deploy(), await deploy()];
  };
  const [first, second] = await templatesAfterTwoDeploys({});
  assert.not.equal(first, second);
  assert.is(second.spec.containers[0].imagePullPolicy, 'IfNotPresent');
  const [third, fourth] = await templatesAfterTwoDeploys({ image: 'localhost:5000/shop:1' });
  assert.equal(third, fourth);
});

test("the scaffold's scripts use nothing that only a POSIX shell has", async () => {
  const { scripts } = JSON.parse(fs.readFileSync(path.join(await scaffolded(), 'package.json'), 'utf8'));
  for (const script of Object.values<string>(scripts))
    assert.not.match(script.replace(/"[^"$`%]*"/g, ''), /[$*'`;|]|(^|&& )(\. |\w+=)/);
});

test('watched namespaces with a finalizer are a warning', async () => {
  const codesWith = async (operator) => {
    const cwd = shopProject(operator);
    const file = path.join(cwd, 'controllers/order.ts');
    const finalizer = "finalizer: { name: 'shop.example.com/refund', finalize() {} }, reconcile";
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('reconcile', finalizer));
    return (await build({ cwd })).diagnostics.map(({ code }) => code);
  };
  assert.equal(await codesWith({ watchNamespaces: ['red'] }), ['finalizer-outlives-role']);
  assert.equal(await codesWith({}), []);
});

test.run();
