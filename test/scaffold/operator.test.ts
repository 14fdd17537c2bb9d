// From an empty folder and the packed tarball to a deployed operator, by way of the tutorial.
// With CRDGEN_CERT_MANAGER_CRDS set to cert-manager's CRD manifests, the cert-manager overlay is applied as well.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { createCertificate } from '../../lib/testing/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { blocksOf } from '../support/examples.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { buildImage } from './dockerfile-runner.js';
import { followTutorial, forgetInNpx, packTarball, start } from './tutorial-runner.js';

const test = clusterSuite('a new operator', {
  apiServerArgs: ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement'],
});
const IN_NAMESPACE = '--namespace=greeter-system';
const GREETINGS = (version) => `/apis/hello.example.com/${version}/namespaces/default/greetings`;
const SLOW = { timeoutMs: 180_000 };

test('goes from an empty folder to reconciling with its own token, behind its own Service', async ({ plane }) => {
  const tarball = await packTarball();
  const project = await followTutorial(tarball).finally(() => forgetInNpx(tarball));
  await checkDevMode(project);

  await project.inTerminal('npx crdgen add api -g hello -v v1 -k Language --source json-schema --scope Cluster');
  await project.inTerminal('npx crdgen add webhook -g hello -v v1 -k Language --mutating');
  // The tutorial ran the other tests, and the image's build checks the types.
  assert.match(await project.inTerminal('node --import tsx --test test/*_language.* test/*_v2_*'), /pass 2\n/);

  const certificate = await createCertificate(['greeter-webhook.greeter-system.svc']);
  await deploy(plane, project.folder, certificate);
  const operator = await runAsItsPodWould(plane, await buildImage(project.folder), certificate);
  try {
    await checkOperator(plane, project.folder, operator);
  } finally {
    operator.job.signal('SIGTERM');
  }
  assert.is(await operator.job.status, 0);
  assert.not.match(operator.job.output, /forbidden/i);

  await checkCertManagerOverlay(plane, project.folder);
});

/** The tutorial has added a version while it ran. */
async function checkDevMode({ dev, folder, inTerminal }) {
  const readAsV2 = 'kubectl get --raw ' + `${GREETINGS('v2')}/greeting-sample`;
  const conversion = 'webhooks/hello.example.com/v2/greeting.conversion.ts';
  const original = fs.readFileSync(path.join(folder, conversion), 'utf8');

  writeFiles(folder, { 'schemas/broken.ts': '/** @crd */ interface {' });
  await eventually(() => assert.match(dev.output, /broken\.ts[^]*Failed\. Waiting for a change/, dev.output), SLOW);
  writeFiles(folder, {
    [conversion]: original.replace('=> stored', "=> ({ ...stored, spec: { message: 'converted' } })"),
  });
  fs.rmSync(path.join(folder, 'schemas/broken.ts'));
  await eventually(async () => assert.match(await inTerminal(readAsV2), '"message":"converted"'), {
    ...SLOW,
    intervalMs: 1000,
  });

  dev.signal('SIGINT');
  await dev.status;
  assert.not(fs.existsSync(/KUBECONFIG=(\S+)/.exec(dev.output)[1]), 'the control plane is removed');
  writeFiles(folder, { [conversion]: original });
}

/** The overlay is the one that docs/guides/deploy-an-operator.md gives for a certificate of one's own. */
async function deploy(plane, folder, { cert, key }) {
  const page = fs.readFileSync(new URL('../../docs/guides/deploy-an-operator.md', import.meta.url), 'utf8');
  const blocks = blocksOf(page);
  const first = blocks.findIndex(({ file }) => file === 'deploy/own-certificate/kustomization.yaml');
  // The second block is the patch for a conversion webhook.
  const overlay = blocks[first].text + blocks[first + 1].text;
  writeFiles(folder, {
    'deploy/own-certificate/kustomization.yaml': overlay.replaceAll('CA_BUNDLE', btoa(cert)),
    'deploy/own-certificate/tls.crt': cert,
    'deploy/own-certificate/tls.key': key,
  });
  await plane.kubectl(['apply', '--warnings-as-errors', '-k', 'deploy/own-certificate'], { cwd: folder });
}

/** There is no kubelet, so this does its part: the server admits the Pod, and the bundle runs with its settings. */
async function runAsItsPodWould(plane, image, { cert }) {
  const get = async (name) => JSON.parse(await plane.kubectl(['get', name, IN_NAMESPACE, '--output=json']));
  const { metadata, spec } = (await get('deployment/greeter')).spec.template;
  const admit = (podSpec) =>
    plane.request('POST', '/api/v1/namespaces/greeter-system/pods?dryRun=All', {
      metadata: { name: 'a' },
      spec: podSpec,
    });
  assert.is((await admit(spec)).status, 201);
  assert.match((await admit({ ...spec, securityContext: {} })).body.message, 'violates PodSecurity "restricted');

  const [container] = spec.containers;
  const env = Object.fromEntries(container.env.map(({ name, value }) => [name, value]));
  const portNamed = (wanted) => container.ports.find(({ name }) => name === wanted).containerPort;
  const service = (await get('service/greeter-webhook')).spec;
  assert.equal(service.selector, metadata.labels);
  assert.is(portNamed(service.ports[0].targetPort), Number(env.CRDGEN_WEBHOOK_PORT));
  assert.is(container.volumeMounts[0].mountPath, env.CRDGEN_WEBHOOK_CERT_DIR);

  const { data } = await get(`secret/${spec.volumes[0].secret.secretName}`);
  assert.is(atob(data['tls.crt']), cert);
  const token = (await plane.kubectl(['create', 'token', spec.serviceAccountName, IN_NAMESPACE])).trim();
  Object.assign(env, {
    PATH: process.env.PATH,
    KUBECONFIG: plane.writeKubeconfig({ token, namespace: 'greeter-system' }),
    CRDGEN_WEBHOOK_CERT_DIR: temporaryFolder({ 'tls.crt': atob(data['tls.crt']), 'tls.key': atob(data['tls.key']) }),
    CRDGEN_BIND_ADDRESS: service.clusterIP,
  });

  assert.equal(fs.readdirSync(image.cwd), ['main.mjs']);
  assert.match(image.user, /^[1-9]\d*:/);
  assert.not.match(
    fs.readFileSync(path.join(image.cwd, 'main.mjs'), 'utf8'),
    /^\/\/ .*(\/generator\/|node_modules\/typescript\/)/m,
  );
  const job = start(`exec ${image.entryPoint.join(' ')}`, { cwd: image.cwd, env });
  for (const { httpGet } of [container.livenessProbe, container.readinessProbe]) {
    const url = `http://${service.clusterIP}:${portNamed(httpGet.port)}${httpGet.path}`;
    await eventually(async () => assert.is((await fetch(url)).status, 200, job.output), SLOW);
  }
  return { job, token };
}

async function checkOperator(plane, folder, { job, token }) {
  const samples = ['v1_greeting', 'v1_language'].map(
    (name) => `--filename=generated/samples/hello.example.com_${name}.yaml`,
  );
  await plane.kubectl(['apply', ...samples], { cwd: folder });
  await plane.kubectl(['wait', '--for=condition=Ready', '--timeout=100s', ...samples], { cwd: folder });
  const inDefault = async (rest) => (await plane.request('GET', `/api/v1/namespaces/default/${rest}`)).body;
  assert.equal((await inDefault('configmaps/greeting-sample')).data, { text: 'hello hello' });
  await eventually(async () => (await inDefault('events')).items.some(({ reason }) => reason === 'Written'));
  assert.match(await plane.kubectl(['get', 'lease/greeter', IN_NAMESPACE, '-o=jsonpath={.spec.holderIdentity}']), /./);

  await plane.kubectl(['create', 'secret', 'generic', 'unrelated', IN_NAMESPACE, '--from-literal=a=b']);
  const asOperator = async (method, url) => (await plane.request(method, url, undefined, { token })).status;
  assert.is(await asOperator('GET', '/api/v1/namespaces/greeter-system/secrets/unrelated'), 403);
  assert.is(await asOperator('DELETE', `${GREETINGS('v1')}/greeting-sample`), 403);

  // Through the conversion webhook to v1, and then to the validating one.
  const shouting = {
    apiVersion: 'hello.example.com/v2',
    kind: 'Greeting',
    metadata: { name: 'a' },
    spec: { message: 'HELLO' },
  };
  const { body } = await plane.request('POST', GREETINGS('v2'), shouting);
  assert.match(body.message, 'spec.message: must not shout', `${JSON.stringify(body)}\n${job.output}`);
}

async function checkCertManagerOverlay(plane, cwd) {
  const rendered = await plane.kubectl(['kustomize', 'deploy/cert-manager'], { cwd });
  // Two configurations and one CRD.
  assert.is(rendered.split('cert-manager.io/inject-ca-from: greeter-system/greeter-webhook-cert').length - 1, 3);
  if (!process.env.CRDGEN_CERT_MANAGER_CRDS) return;

  await plane.installCrds(process.env.CRDGEN_CERT_MANAGER_CRDS);
  await plane.kubectl(['apply', '--server-side', '--validate=strict', '-k', 'deploy/cert-manager'], { cwd });
  const query = [
    'get',
    'certificate/greeter-webhook-cert',
    IN_NAMESPACE,
    '-o=jsonpath={.spec.secretName} {.spec.dnsNames[0]}',
  ];
  assert.is(await plane.kubectl(query), 'greeter-webhook-cert greeter-webhook.greeter-system.svc');
}

test.run();
