// What an API server would never send, and what happens around a running webhook server.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import net from 'node:net';
import { json } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { createLogger } from '../../lib/runtime/log.js';
import { createCertificate, eventually } from '../../lib/testing/index.js';
import {
  defineConversion,
  defineMutatingWebhook,
  defineValidatingWebhook,
  startWebhookServer,
} from '../../lib/runtime/webhook/index.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { gadget, GadgetV1, GadgetV2, GadgetV3, kilograms, nested } from './gadget.js';

const test = suite('webhook server');
const [first, second] = await Promise.all([createCertificate(), createCertificate()]);
const VALIDATE = '/validate/example.com/v1/gadgets';
const CONVERT = '/convert/example.com/gadgets';

const admission = (request) => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'u1', operation: 'CREATE', object: gadget('a'), ...request },
});
const conversion = (objects, version) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'ConversionReview',
  request: { uid: 'u2', objects, desiredAPIVersion: `example.com/${version}` },
});

const servers = [];
test.after.each(() => Promise.all(servers.splice(0).map((server) => server.close())));

async function serve(webhooks, options = {}) {
  const lines = [];
  const certDir = temporaryFolder({ 'tls.crt': first.cert, 'tls.key': first.key });
  const log = await createLogger({ write: (line) => lines.push(line) });
  const server = await startWebhookServer({ webhooks, certDir, port: 0, host: '127.0.0.1', log, ...options });
  servers.push(server);

  const open = (path, { method = 'POST', headers = {} } = {}) =>
    https.request(`https://127.0.0.1:${server.port}${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      agent: new https.Agent({ keepAlive: true, ca: [first.cert, second.cert] }),
    });
  const call = async (path, body, options?) => {
    const request = open(path, options).end(typeof body === 'string' ? body : JSON.stringify(body));
    request.on('error', () => {}); // A refused body may still be on its way when the test closes the server.
    const [response] = await once(request, 'response');
    const serial = response.socket.getPeerCertificate().serialNumber;
    return { status: response.statusCode, serial, body: (await json(response)) as any };
  };
  return { server, certDir, lines, open, call };
}

test('answers malformed and oversized requests with a 4xx, and stays up', async () => {
  const seen = [];
  const onRequest = (path, status) => seen.push(`${path} ${status}`);
  const { call, open } = await serve([defineValidatingWebhook({ for: GadgetV1 }), kilograms], { onRequest });
  const huge = ' '.repeat(8 * 2 ** 20 + 1);
  const cases = [
    [404, '/validate/example.com/v1/others', admission({})],
    [405, VALIDATE, admission({}), { method: 'PUT' }],
    [415, VALIDATE, admission({}), { headers: { 'content-type': 'text/plain' } }],
    [413, VALIDATE, huge],
    [413, VALIDATE, huge, { headers: { 'transfer-encoding': 'chunked' } }],
    ...['', '{"apiVersion":', 'null', '[]', '['.repeat(100_000)].map((text) => [400, VALIDATE, text]),
    [400, VALIDATE, { ...admission({}), apiVersion: 'admission.k8s.io/v1beta1' }],
    [400, VALIDATE, { ...admission({}), request: null }],
    [400, VALIDATE, admission({ uid: 7 })],
    [400, VALIDATE, admission({ operation: 'CONNECT' })],
    [400, VALIDATE, admission({ operation: 'UPDATE' })],
    [400, VALIDATE, admission({ object: null })],
    [400, VALIDATE, admission({ object: gadget('a', {}, {}, 'v2') })],
    [400, VALIDATE, admission({ object: gadget('a', {}, { finalizers: 'one' }) })],
    [400, CONVERT, admission({})],
    [400, CONVERT, conversion(null, 'v1')],
    [400, CONVERT, conversion([{}], 'v1')],
  ];
  for (const [index, [status, path, body, options]] of cases.entries()) {
    assert.is((await call(path, body, options)).status, status, `case ${index}`);
  }
  assert.match((await call(VALIDATE, huge)).body.message, 'over the limit of 8 MiB');

  const cutShort = open(VALIDATE, { headers: { 'content-length': 100 } }).on('error', () => {});
  await new Promise((resolve) => cutShort.write('{', resolve));
  cutShort.destroy();

  assert.equal((await call(`${VALIDATE}?timeout=10s`, admission({}))).body, {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: 'u1', allowed: true, warnings: [] },
  });
  assert.ok(seen.includes(`${VALIDATE} 413`));
  assert.not(
    seen.some((line) => line.includes('others')),
    'unknown paths would be unbounded metric labels',
  );
});

test('does not call a handler for the removal of a finalizer, whatever the configuration says', async () => {
  const update = (_object, _old, request) => request.reject('spec', 'frozen');
  const { call } = await serve([defineValidatingWebhook({ for: GadgetV1, update })]);
  const oldObject = gadget('a', {}, { finalizers: ['example.com/a'] });
  const isAllowed = async (object) =>
    (await call(VALIDATE, admission({ operation: 'UPDATE', object, oldObject }))).body.response.allowed;
  assert.equal([await isAllowed(gadget('a')), await isAllowed(gadget('a', { grams: 1 }))], [true, false]);
});

test('patches a long list, sends no patch for no change, and denies an edit that JSON cannot hold', async () => {
  const create = ({ spec }) => {
    spec.list?.reverse();
    if (spec.ratio) spec.ratio = NaN;
  };
  const { call } = await serve([defineMutatingWebhook({ for: GadgetV1, create })]);
  const mutate = async (spec) =>
    (await call('/mutate/example.com/v1/gadgets', admission({ object: gadget('a', spec) }))).body.response;

  const { patch } = await mutate({ list: [1, ...Array(50_000).fill(0), 2] });
  assert.equal(JSON.parse(atob(patch)), [
    { op: 'replace', path: '/spec/list/0', value: 2 },
    { op: 'replace', path: '/spec/list/50001', value: 1 },
  ]);
  assert.equal(await mutate({}), { uid: 'u1', allowed: true, warnings: [] });
  assert.match((await mutate({ ratio: 1 })).status.message, '"ratio" is NaN');
});

test('keeps the identity of converted objects, and follows a storage version that has moved', async () => {
  const moved = defineConversion({
    for: GadgetV1,
    storage: GadgetV3,
    toStorage: ({ spec }: any) => ({ spec: { weight: spec }, metadata: { name: 'other', annotations: { a: 'b' } } }),
    fromStorage: () => undefined,
  });
  const { call } = await serve([kilograms, moved]);
  const convert = async (object, version) => (await call(CONVERT, conversion([object], version))).body.response;
  const v2 = gadget('a', { kilograms: 1 }, { labels: { team: 'red' } }, 'v2');

  assert.equal((await convert(v2, 'v3')).convertedObjects, [
    gadget('a', { weight: { grams: 1000 } }, { labels: { team: 'red' }, annotations: { a: 'b' } }, 'v3'),
  ]);
  assert.equal((await convert(v2, 'v1')).convertedObjects[0].spec, { grams: 1000 });
  assert.equal((await convert(v2, 'v2')).convertedObjects, [v2]);
  assert.match((await convert(v2, 'v9')).result.message, 'No conversion leads from example.com/v2 to example.com/v9');
  assert.match((await convert(gadget('a', {}, {}, 'v3'), 'v1')).result.message, 'fromStorage must return an object');
});

test('takes up a new certificate, and keeps the old one while the pair is half written', async () => {
  const { call, certDir, lines } = await serve([]);
  const serialOf = ({ cert }) => new X509Certificate(cert).serialNumber;

  writeFiles(certDir, { 'tls.crt': second.cert });
  await eventually(() => assert.match(lines.join(''), 'the key does not belong to the certificate'));
  assert.is((await call('/', '')).serial, serialOf(first));

  writeFiles(certDir, { 'tls.key': second.key });
  await eventually(async () => assert.is((await call('/', '')).serial, serialOf(second)));
});

test('answers the requests under way before it closes, and waits for no idle connection', async () => {
  let release;
  const create = () => new Promise<void>((resolve) => (release = resolve));
  const { call, server } = await serve([defineValidatingWebhook({ for: GadgetV1, create })]);
  const idle = net.connect(server.port, '127.0.0.1').on('error', () => {});
  const answer = call(VALIDATE, admission({}));
  await eventually(() => release !== undefined);

  const closed = server.close();
  release();
  assert.ok((await answer).body.response.allowed);
  await eventually(() => idle.destroyed, { timeoutMs: 20_000 });
  await closed;
});

test('aborts the signal when the caller goes away', async () => {
  let signal;
  const create = (_object, request) => new Promise<void>(() => (signal = request.signal));
  const { open } = await serve([defineValidatingWebhook({ for: GadgetV1, create })]);
  const request = open(VALIDATE)
    .on('error', () => {})
    .end(JSON.stringify(admission({})));
  await eventually(() => signal !== undefined);
  request.destroy();
  await eventually(() => signal.aborted);
  assert.match(signal.reason.message, 'stopped waiting');
});

test('says why it cannot start', async () => {
  const failureOf = (webhooks, options?) => serve(webhooks, options).then(() => 'started', String);
  const validator = defineValidatingWebhook({ for: GadgetV1 });
  const { server } = await serve([]);

  assert.match(await failureOf([], { certDir: temporaryFolder() }), 'needs tls.crt and tls.key');
  assert.match(await failureOf([], { port: server.port }), /cannot listen on port \d+: .*EADDRINUSE/);
  assert.match(await failureOf([validator, validator]), 'two validating webhooks for Gadget v1');
  assert.match(await failureOf([nested, { ...nested }]), 'two conversions for Gadget example.com/v3');
  assert.match(await failureOf([kilograms, { ...kilograms, for: GadgetV1, storage: GadgetV2 }]), 'in a circle');
});

test.run();
