// What a server may do in HTTP/2, though a real API server cannot be made to.
import { once } from 'node:events';
import http2 from 'node:http2';
import https from 'node:https';
import * as assert from 'uvu/assert';
import { connect } from '../../lib/runtime/index.js';
import { createCertificate, eventually } from '../../lib/testing/index.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { failureOf } from './support/harness.js';

const { NGHTTP2_CANCEL, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = http2.constants;
const test = suite('HTTP/2 answers');
const certificate = await createCertificate();

async function connectTo(server, user: object = { token: 't' }) {
  if (!server.listening) await once(server.listen(0, '127.0.0.1'), 'listening');
  const caData = Buffer.from(certificate.cert).toString('base64');
  const kubeconfig = {
    currentContext: 'c',
    contexts: [{ name: 'c', cluster: 'c', user: 'u' }],
    clusters: [{ name: 'c', server: `https://127.0.0.1:${server.address().port}`, caData }],
    users: [{ name: 'u', ...user }],
  };
  return connect({ kubeconfig, env: {} });
}

const reply = (stream, text = 'done', status = 200) => (stream.respond({ ':status': status }), stream.end(text));

test.before.each(async (context) => {
  context.sessions = [];
  context.count = 0;
  context.server = http2
    .createSecureServer({ ...certificate, requestCert: true, rejectUnauthorized: false })
    .on('session', (session) => context.sessions.push(session))
    .on('stream', (stream, headers) => {
      context.count++;
      stream.on('error', () => {});
      context.answer(stream, headers);
    });
  context.connection = await connectTo(context.server);
  context.write = (options = {}) => context.connection.request('POST', '/', { body: 'x', ...options });
});

test.after.each(({ server, connection, sessions }) => {
  connection.close();
  server.close();
  for (const session of sessions) session.destroy();
});

test('a refused write is sent again, until its deadline', async (context) => {
  context.answer = (stream) => (context.count <= 2 ? stream.close(NGHTTP2_REFUSED_STREAM) : reply(stream));
  assert.equal([await context.write(), context.count], ['done', 3]);
  context.answer = (stream) => stream.close(NGHTTP2_REFUSED_STREAM);
  const error = await failureOf(context.write({ timeoutMs: 1000 }));
  assert.is(error.mayHaveHappened, false);
  assert.ok(context.count <= 3 + 5, `${context.count} requests`);
});

test('an answer that is cut off in any way is an error, and its write is not repeated', async (context) => {
  const cuts = [
    (stream) => stream.destroy(new Error('broken')),
    (stream) => stream.session.destroy(NGHTTP2_INTERNAL_ERROR),
    (stream) => stream.session.destroy(new Error('gone')),
  ];
  const halfAnswered = (cut) => (stream) => (stream.respond(), stream.write('half', () => cut(stream)));
  const unanswered = [(stream) => stream.close(), (stream) => stream.close(NGHTTP2_CANCEL), ...cuts];
  for (const answer of [...unanswered, ...cuts.map(halfAnswered)]) {
    for (const stream of [false, true]) {
      [context.answer, context.count] = [answer, 0];
      const error = await failureOf(context.write({ stream }).then((body) => (stream ? body.toArray() : body)));
      assert.equal([error.code, error.mayHaveHappened, context.count], ['ECONNRESET', true, 1], String(answer));
    }
  }
});

test('any method carries its body, or none', async (context) => {
  context.answer = (stream) => (stream.respond(), stream.write('<'), stream.pipe(stream));
  for (const method of ['GET', 'DELETE', 'POST', 'PUT', 'PATCH', 'OPTIONS']) {
    assert.is(await context.connection.request(method, '/'), '<');
    assert.is(await context.connection.request(method, '/', { body: 'é' }), '<é');
  }
});

test('an answer that comes before the whole body is sent frees its stream', async (context) => {
  let refused;
  context.answer = (stream) => reply((refused = stream).pause(), 'too large', 413);
  assert.is((await failureOf(context.write({ body: 'x'.repeat(3e6) }))).statusCode, 413);
  await eventually(() => refused.closed);
});

test('a call that is aborted ends its stream and no other', async (context) => {
  const streams: any[] = [];
  context.answer = (stream) => streams.push(stream);
  const aborter = new AbortController();
  const [aborted, other] = [failureOf(context.write({ signal: aborter.signal })), context.write()];
  await eventually(() => streams.length === 2);
  aborter.abort(new Error('enough'));
  assert.is((await aborted).message, 'enough');
  await eventually(() => streams[0].rstCode === NGHTTP2_CANCEL);
  reply(streams[1]);
  assert.equal([await other, context.sessions.length], ['done', 1]);
});

test('leaving a loop ends its stream', async (context) => {
  let watch;
  context.answer = (stream) => ((watch = stream).respond(), stream.write('event'));
  for await (const bytes of await context.write({ stream: true })) if (bytes.length > 0) break;
  await eventually(() => watch.rstCode === NGHTTP2_CANCEL);
});

test('close() fails the calls under way, also during the handshake', async (context) => {
  context.answer = () => {};
  const sent = failureOf(context.write());
  await eventually(() => context.count === 1);
  context.connection.close();
  assert.is((await sent).mayHaveHappened, true);
  const connection = await connectTo(context.server);
  const unsent = failureOf(connection.request('POST', '/'));
  connection.close();
  assert.is((await unsent).mayHaveHappened, false);
});

test('a new client certificate gets a new connection, and the old one ends with its last stream', async (context) => {
  const [before, after] = [await createCertificate(), await createCertificate()];
  const folder = temporaryFolder({ ...before });
  const connection = await connectTo(context.server, { certFile: `${folder}/cert`, keyFile: `${folder}/key` });
  let watch;
  context.answer = (stream) => (watch = stream).respond();
  const events: any = await connection.request('GET', '/', { stream: true });

  writeFiles(folder, { ...after });
  context.answer = (stream) => {
    const isNew = stream.session.socket.getPeerX509Certificate().toString().trim() === after.cert.trim();
    reply(stream, 'done', isNew ? 200 : 401);
  };
  assert.is(await connection.request('POST', '/'), 'done');
  watch.end('rest');
  assert.is((await events.toArray()).join(''), 'rest');
  await eventually(() => assert.equal([context.sessions[0].destroyed, context.sessions[1].destroyed], [true, false]));
  connection.close();
});

test('what a header cannot carry is refused', async (context) => {
  assert.is((await failureOf(context.write({ contentType: 'a\r\nb: c' }))).code, 'ERR_INVALID_CHAR');
  assert.match((await failureOf(connectTo(context.server, { token: 't', impersonateUser: 'šdmin' }))).message, 'carry');
  assert.is(context.count, 0);
});

test('a server without HTTP/2 is asked once', async () => {
  let handshakes = 0;
  const server = https.createServer(certificate, ({ httpVersion }, response) => response.end(httpVersion));
  const connection = await connectTo(server.on('connection', () => handshakes++));
  for (let i = 0; i < 3; i++) assert.is(await connection.request('POST', '/'), '1.1');
  connection.close();
  server.close();
  assert.is(handshakes, 2);
});

test.run();
