// The figures under "Changing a version" in docs/evidence.md. Arguments: `review` or `migration`. Run `npm run build` first.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import type { KubeObject } from '../lib/runtime/meta.js';
import { createCertificate, eventually, freePort, startControlPlane } from '../lib/testing/index.js';

const REVIEW_BYTES = 58 * 2 ** 20;
const OBJECTS = 10_000;
const CRD = 'boxes.boxes.example.com';
const [OLD, NEW] = ['v1alpha1', 'v1'].map((version) => `boxes.example.com/${version}`) as [string, string];

const WEBHOOK = `
  import conversion from './dist/webhooks/boxes.example.com/v1alpha1/box.conversion.js';
  import { startWebhookServer } from 'crdgen/runtime';
  // On a busy machine the answer may be overdue, and the peak is that of a whole answer.
  const timer = setTimeout;
  globalThis.setTimeout = (run, ms, ...rest) => timer(run, ms * 10, ...rest);
  const { CRDGEN_WEBHOOK_CERT_DIR: certDir, CRDGEN_WEBHOOK_PORT: port } = process.env;
  await startWebhookServer({ webhooks: [conversion], certDir, port: Number(port), host: '127.0.0.1' });
  process.on('message', () => process.send(process.resourceUsage())).send('ready');`;

async function startWebhook(env: NodeJS.ProcessEnv): Promise<ChildProcess> {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', WEBHOOK], {
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  await once(child, 'message');
  return child;
}

const box = (index: number): { metadata: { name: string } } & Record<string, unknown> => ({
  apiVersion: OLD,
  kind: 'Box',
  metadata: { name: `box-${index}` },
  spec: { location: `a${index}` },
});

/** As the server sends it. */
function storedBox(index: number): object {
  const time = '2026-01-01T00:00:00Z';
  const managedFields = [{ 'f:spec': { 'f:location': {} } }, { 'f:status': { 'f:location': {}, 'f:phase': {} } }].map(
    (fieldsV1) => ({ apiVersion: OLD, fieldsType: 'FieldsV1', fieldsV1, manager: 'packer', operation: 'Apply', time }),
  );
  const identity = { name: `box-${index}`, namespace: 'default', uid: crypto.randomUUID(), creationTimestamp: time };
  return { ...box(index), metadata: { ...identity, managedFields }, status: { phase: 'Settled', location: 'a1' } };
}

async function review(): Promise<void> {
  const { cert, key } = await createCertificate();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-review-'));
  fs.writeFileSync(path.join(folder, 'tls.crt'), cert);
  fs.writeFileSync(path.join(folder, 'tls.key'), key);
  const port = await freePort();
  const webhook = await startWebhook({ CRDGEN_WEBHOOK_CERT_DIR: folder, CRDGEN_WEBHOOK_PORT: String(port) });
  try {
    const objects = Array.from({ length: REVIEW_BYTES / (JSON.stringify(storedBox(1e5)).length + 1) }, (_, i) =>
      storedBox(1e5 + i),
    );
    const request = { uid: 'u', desiredAPIVersion: NEW, objects };
    const body = JSON.stringify({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', request });
    const started = performance.now();
    const options = { method: 'POST', ca: cert, headers: { 'content-type': 'application/json' } };
    const sent = https.request(`https://127.0.0.1:${port}/convert/boxes.example.com/boxes`, options).end(body);
    const [answer] = (await once(sent, 'response')) as [IncomingMessage];
    const seconds = (performance.now() - started) / 1000;
    const { response } = (await json(answer)) as { response: { result: object; convertedObjects?: unknown[] } };
    webhook.send('peak');
    const [usage] = (await once(webhook, 'message')) as [NodeJS.ResourceUsage];
    const cost = { cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, peakMiB: usage.maxRSS / 1024 };
    const counts = { sent: objects.length, converted: response.convertedObjects?.length };
    console.log({ reviewMiB: body.length / 2 ** 20, ...counts, ...response.result, seconds, ...cost });
  } finally {
    webhook.kill();
    fs.rmSync(folder, { recursive: true });
  }
}

async function migration(): Promise<void> {
  const plane = await startControlPlane({ crds: ['generated/crds/boxes.example.com_boxes.yaml'] });
  const kind = { group: 'boxes.example.com', version: 'v1', kind: 'Box', plural: 'boxes', subresources: [] };
  const webhook = await startWebhook(
    await plane.routeWebhooks([{ type: 'conversion', for: { ...kind, scope: 'Namespaced' } }]),
  );
  const store = (version: string): Promise<string> => {
    const patch = ['v1', 'v1alpha1'].map((name, i) => ({
      op: 'add',
      path: `/spec/versions/${i}/storage`,
      value: name === version,
    }));
    return plane.kubectl(['patch', 'crd', CRD, '--type=json', '--patch', JSON.stringify(patch)]);
  };
  const state = async (): Promise<object> => {
    const { body } = await plane.request<{ items: KubeObject[] }>('GET', `/apis/${NEW}/boxes`);
    const moved = body.items.filter(({ metadata: { managedFields: [entry] = [] } }) => {
      return entry?.apiVersion === NEW && JSON.stringify(entry.fieldsV1) === '{"f:spec":{"f:shelf":{}}}';
    });
    const storedVersions = await plane.kubectl(['get', 'crd', CRD, '--output=jsonpath={.status.storedVersions}']);
    return { objects: body.items.length, moved: moved.length, storedVersions };
  };
  const migrate = async (killAt?: string): Promise<void> => {
    const started = performance.now();
    const child = spawn(process.execPath, ['bin/crdgen.js', 'migrate', CRD, '--kubeconfig', plane.kubeconfig], {
      stdio: ['ignore', 'inherit', 'pipe'],
    });
    child.stderr.on('data', (line: Buffer) => killAt && line.includes(killAt) && child.kill('SIGKILL'));
    const exit = await once(child, 'exit');
    console.log({ exit, seconds: (performance.now() - started) / 1000, ...(await state()) });
  };
  try {
    await store('v1alpha1');
    const indexes = Array.from({ length: OBJECTS }).keys();
    const create = async (): Promise<void> => {
      for (const index of indexes) {
        const url = `/apis/${OLD}/namespaces/default/boxes/box-${index}?fieldManager=packer`;
        const options = { contentType: 'application/apply-patch+yaml' };
        await eventually(async () => (await plane.request('PATCH', url, box(index), options)).status < 300);
      }
    };
    await Promise.all(Array.from({ length: 16 }, create));
    await store('v1');
    await migrate(`Migrated ${OBJECTS / 2} of`);
    await migrate();
  } finally {
    webhook.kill();
    await plane.stop();
  }
}

await (process.argv[2] === 'migration' ? migration() : review());
