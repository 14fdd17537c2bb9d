// A scaffolded operator is installed by Helm with no cert-manager, upgraded, rotated and uninstalled.
import { X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { addApi, addWebhook, init } from '../../generator/index.js';
import { run, start, userEnvironment } from '../scaffold/tutorial-runner.js';
import { eventually } from '../support/cluster.js';
import { repositoryRoot, temporaryProject } from '../support/project.js';
import { built, chartOf, helm, helm3, shipSuite, valuesFile, variablesOf } from './support.js';

const test = shipSuite('a shipped operator');

const IN_NAMESPACE = '--namespace=elsewhere';
const NAME = 'greeter-blue';
const GREETINGS = (version) => `/apis/hello.example.com/${version}/namespaces/default/greetings`;
const SLOW = { timeoutMs: 180_000 };

function edit(folder, file, change: (text: string) => string) {
  const before = fs.readFileSync(path.join(folder, file), 'utf8');
  assert.is.not(change(before), before, file);
  fs.writeFileSync(path.join(folder, file), change(before));
}

async function scaffold() {
  const cwd = temporaryProject();
  await init({ folder: cwd, name: 'greeter' });
  const kind = { cwd, group: 'hello', kind: 'Greeting' };
  for (const version of ['v1', 'v2']) await addApi({ ...kind, version });
  await addWebhook({ ...kind, version: 'v1', validating: true, conversion: true });
  await addWebhook({ cwd, group: 'core', version: 'v1', kind: 'Pod', mutating: true });
  edit(cwd, 'webhooks/core/v1/pod.mutating.ts', (text) =>
    text
      .replace('{ Pod }', '{ ConfigMap, Pod }')
      .replace(
        /create\(.*/,
        "async create({ metadata }, request) { metadata.labels = (await request.client(ConfigMap).get('labels')).data; },",
      ),
  );
  edit(cwd, 'crdgen.config.yaml', (text) => `${text}outputs: { chart: true }\n`);
  edit(cwd, 'webhooks/hello.example.com/v1/greeting.ts', (text) =>
    text.replace(
      /create\(.*/,
      "create({ spec }, request) { if (spec.message === 'HELLO') request.reject('spec.message', 'must not shout'); },",
    ),
  );
  edit(cwd, 'webhooks/hello.example.com/v2/greeting.conversion.ts', (text) =>
    text.replace('=> stored', "=> ({ ...stored, metadata: { labels: { converted: 'yes' } } })"),
  );
  await built(cwd);
  const PATH = `${path.join(repositoryRoot, 'node_modules/.bin')}${path.delimiter}${process.env.PATH}`;
  await run('npm run bundle', { cwd, env: userEnvironment({ PATH }) });
  return cwd;
}

const get = async (plane, name) => JSON.parse(await plane.kubectl(['get', name, IN_NAMESPACE, '--output=json']));

/** There is no kubelet, so this runs the bundle as the Deployment says, on the address of its Service. */
async function runPod(plane, cwd) {
  const deployment = await get(plane, `deployment/${NAME}`);
  const { metadata, spec } = deployment.spec.template;
  const service = (await get(plane, `service/${NAME}-webhook`)).spec;
  assert.equal({ ...metadata.labels, ...service.selector }, metadata.labels);
  assert.equal([spec.volumes, spec.containers[0].command, spec.containers[0].args], [undefined, undefined, undefined]);

  const token = (await plane.kubectl(['create', 'token', spec.serviceAccountName, IN_NAMESPACE])).trim();
  const KUBECONFIG = plane.writeKubeconfig({ token, namespace: 'elsewhere' });
  const env: any = {
    ...variablesOf(deployment),
    KUBECONFIG,
    CRDGEN_BIND_ADDRESS: service.clusterIP,
    PATH: process.env.PATH,
  };
  const job = start('exec node dist/main.mjs', { cwd, env });
  const readyz = `http://${service.clusterIP}:${env.CRDGEN_PROBE_PORT}/readyz`;
  await eventually(async () => assert.is((await fetch(readyz)).status, 200, job.output), SLOW);
  return job;
}

async function stopPod(job) {
  job.signal('SIGTERM');
  assert.is(await job.status, 0);
  assert.not.match(job.output, /forbidden|"level":"error"/i, job.output);
}

test('is installed under another name, upgraded, rotated, and uninstalled with its data kept', async ({ plane }) => {
  const project = await scaffold();
  const greet = (name, spec, query = '') =>
    plane.request('POST', GREETINGS('v2') + query, {
      apiVersion: 'hello.example.com/v2',
      kind: 'Greeting',
      metadata: { name },
      spec,
    });
  const createPod = (namespace) =>
    plane.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, {
      metadata: { name: 'app' },
      spec: { containers: [{ name: 'app', image: 'app:1' }] },
    });
  await plane.kubectl(['create', 'configmap', 'labels', '--from-literal=greeted=yes']);
  /** Through the conversion webhook to v1, and then to the validating one. */
  const assertWebhooksAnswer = async () => {
    assert.match((await greet('loud', { message: 'HELLO' })).body.message, 'must not shout');
    assert.is((await greet('calm', { message: 'hello' }, '?dryRun=All')).body.metadata.labels?.converted, 'yes');
    assert.equal((await createPod('default')).body.metadata.labels, { greeted: 'yes' });
  };
  const secret = async () => (await get(plane, `secret/${NAME}-webhook-tls`)).data;

  const release = ['blue', chartOf(project), IN_NAMESPACE, '--set=certificates=self-managed'];
  await helm(['install', ...release, '--create-namespace'], plane);
  // While nothing serves the Pod webhook, the operator's own Pods can start, in the namespace of the release.
  await eventually(async () => assert.match((await createPod('default')).body.message, 'pods.v1.core'), SLOW);
  assert.equal([(await createPod('elsewhere')).status, (await createPod('kube-system')).status], [201, 201]);
  let pod = await runPod(plane, project);
  await eventually(assertWebhooksAnswer, SLOW);
  assert.is((await greet('kept', { message: 'hello' })).status, 201);
  await plane.kubectl(['wait', '--for=condition=Ready', '--timeout=150s', 'greetings.v1.hello.example.com/kept']);

  // The old Pod serves on through an upgrade that adds a field, by either Helm.
  const issued = await secret();
  for (const version of ['v1', 'v2'])
    edit(project, `schemas/hello.example.com/greeting.${version}.ts`, (text) =>
      text.replace('message: string;', '$& to?: string;'),
    );
  await built(project);
  const values = valuesFile({ extraEnv: [{ name: 'CRDGEN_WEBHOOK_DRAIN_SECONDS', value: '0' }] });
  for (const upgrade of [helm, helm3]) {
    await upgrade(['upgrade', ...release, values], plane);
    await assertWebhooksAnswer();
  }
  await eventually(
    async () => assert.is((await greet('new', { message: 'a', to: 'you' }, '?dryRun=All')).body.spec?.to, 'you'),
    SLOW,
  );
  await stopPod(pod);
  pod = await runPod(plane, project);
  assert.equal(await secret(), issued);

  await plane.kubectl(['delete', `secret/${NAME}-webhook-tls`, IN_NAMESPACE]);
  const deadline = performance.now() + SLOW.timeoutMs;
  while (pod.output.split('Serving a self-managed certificate').length < 3) {
    assert.ok(performance.now() < deadline, pod.output);
    await assertWebhooksAnswer();
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  const serial = (data) => new X509Certificate(atob(data['tls.crt'])).serialNumber;
  assert.is.not(serial(await secret()), serial(issued));
  // A new Pod makes the API server connect anew, and so verify the new certificate.
  await stopPod(pod);
  pod = await runPod(plane, project);
  await assertWebhooksAnswer();

  await stopPod(pod);
  await helm(['uninstall', 'blue', IN_NAMESPACE], plane);
  const kinds =
    'deployments,services,secrets,roles,clusterroles,validatingwebhookconfigurations,mutatingwebhookconfigurations';
  assert.not.match(await plane.kubectl(['get', kinds, IN_NAMESPACE, '--output=name']), /greet/);
  assert.is((await plane.request('GET', `${GREETINGS('v1')}/kept`)).body.spec.message, 'hello');
});

test.run();
