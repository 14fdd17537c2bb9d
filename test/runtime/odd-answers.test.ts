// Answers that a real API server cannot be made to give, though a proxy or a restore can bring them about.
import { once } from 'node:events';
import http from 'node:http';
import * as assert from 'uvu/assert';
import { connect, defineController, startManager } from '../../lib/runtime/index.js';
import { eventually } from '../../lib/testing/index.js';
import { suite } from '../support/suite.js';
import { capturingLog, failureOf, QUICK_BACKOFF } from './support/harness.js';
import { Widget } from './support/widget.js';

const test = suite('odd answers');

test.before.each(async (context) => {
  context.requests = [];
  context.server = http.createServer((request, response) => {
    context.requests.push(request);
    context.answer(response, request);
  });
  await once(context.server.listen(0, '127.0.0.1'), 'listening');
  const kubeconfig = {
    currentContext: 'c',
    contexts: [{ name: 'c', cluster: 'c', user: 'u' }],
    clusters: [{ name: 'c', server: `http://127.0.0.1:${context.server.address().port}/prefix` }],
    users: [{ name: 'u', token: 'hunter2' }],
  };
  context.connection = await connect({ kubeconfig });
  context.widgets = context.connection.client(Widget);
});

test.after.each(({ server, connection }) => {
  connection.close();
  server.close();
  server.closeAllConnections();
});

test("a gateway's error page is an ApiError, a write is not repeated, and plain HTTP gets no token", async (context) => {
  context.answer = (response) => response.writeHead(502).end('<h1>Bad gateway</h1>');
  const error = await failureOf(context.widgets.delete('a'));
  assert.equal([error.statusCode, error.message], [502, 'The API server answered 502: <h1>Bad gateway</h1>']);
  assert.equal(
    context.requests.map(({ url, headers }) => [url, headers.authorization]),
    [['/prefix/apis/test.example.com/v1/namespaces/default/widgets/a', undefined]],
  );
});

test('a body that is not JSON, breaks off or never ends is a ConnectionError', async (context) => {
  for (const [answer, code] of [
    [(response) => response.end('<html>'), 'EPROTO'],
    [(response) => response.write('{', () => response.destroy()), 'ECONNRESET'],
    [(response) => response.write('{'), 'ETIMEDOUT'],
  ] as const) {
    context.answer = answer;
    const error = await failureOf(context.widgets.patch('a', {}, { timeoutMs: code === 'ETIMEDOUT' ? 100 : 60_000 }));
    assert.equal([error.code, error.mayHaveHappened], [code, true]);
  }
});

test('a write whose deadline has passed is not sent', async (context) => {
  context.answer = (response) => response.end('{"metadata":{"name":"a"}}');
  const error = await failureOf(context.widgets.patch('a', {}, { timeoutMs: 0 }));
  await context.widgets.get('a');
  assert.equal([error.code, error.mayHaveHappened, context.requests.length], ['ETIMEDOUT', false, 1]);
});

test('an informer waits as long as a 429 asks', async (context) => {
  context.answer = (response) => response.writeHead(429, { 'retry-after': '120' }).end();
  const { log, lines } = await capturingLog();
  const controllers = [defineController({ for: Widget, reconcile() {} })];
  const manager = await startManager({ controllers, connection: context.connection, log });
  const { retryInMs } = await eventually(() => lines.find((line) => line.retryInMs) ?? false).finally(() =>
    manager.stop(),
  );
  assert.ok(retryInMs >= 120_000);
});

test('Retry-After is obeyed, and one beyond the deadline fails the call at once', async (context) => {
  const times: number[] = [];
  context.answer = (response) =>
    times.push(performance.now()) === 1 ? response.writeHead(429, { 'retry-after': '1' }).end() : response.end('{}');
  await context.widgets.patch('a', {});
  assert.ok(times[1] - times[0] >= 1000);
  context.answer = (response) => response.writeHead(429, { 'retry-after': '3600' }).end();
  assert.is((await failureOf(context.widgets.get('a'))).reason, 'TooManyRequests');
  assert.is(context.requests.length, 3);
});

test('any 5xx with Retry-After is sent again, in seconds or as a date, and one without is not', async (context) => {
  const refusals = [
    [503, '0'],
    [500, new Date(0).toUTCString()],
  ];
  context.answer = (response) => {
    const [code, wait] = refusals.shift() ?? [];
    return code ? response.writeHead(code, { 'retry-after': wait }).end() : response.end('{}');
  };
  await context.widgets.create({ metadata: { name: 'a' } });
  assert.is(context.requests.length, 3);
  context.answer = (response) => response.writeHead(503).end();
  assert.is((await failureOf(context.widgets.get('a'))).statusCode, 503);
  assert.is(context.requests.length, 4);
});

test('all calls of a connection share one budget of retries', async (context) => {
  context.answer = (response) => response.writeHead(503, { 'retry-after': '0' }).end();
  const started = performance.now();
  await Promise.all(Array.from({ length: 100 }, () => failureOf(context.widgets.get('a', { timeoutMs: 4000 }))));
  const allowed = 100 + 50 + (performance.now() - started) / 100;
  assert.ok(context.requests.length > 100 && context.requests.length <= allowed, `${context.requests.length} requests`);
});

test('a 307 repeats a write elsewhere, a 302 does not, and a circle ends', async (context) => {
  const redirectWith = (code) => (response, request) =>
    request.url === '/moved' ? request.pipe(response) : response.writeHead(code, { location: '/moved' }).end();
  context.answer = redirectWith(307);
  assert.equal(await context.widgets.patch('a', { spec: { size: 1 } }), { spec: { size: 1 } });
  context.answer = redirectWith(302);
  assert.is((await failureOf(context.widgets.patch('a', {}))).statusCode, 302);
  context.answer = (response) => response.writeHead(307, { location: '/again' }).end();
  assert.is((await failureOf(context.widgets.get('a'))).statusCode, 307);
});

test('a stream that breaks off or is aborted throws, and broken gzip is a ConnectionError', async (context) => {
  const open = (options = {}) => context.connection.request('GET', '/stream', { stream: true, ...options });
  let response;
  context.answer = (opened) => (response = opened).write('a');
  const broken = await open();
  response.destroy();
  assert.is((await failureOf(broken.toArray())).name, 'ConnectionError');
  const aborter = new AbortController();
  const aborted = await open({ signal: aborter.signal });
  aborter.abort(new Error('enough'));
  assert.is((await failureOf(aborted.toArray())).message, 'enough');
  context.answer = (opened) => opened.writeHead(200, { 'content-encoding': 'gzip' }).end('not gzip');
  assert.is((await failureOf(context.widgets.get('a'))).name, 'ConnectionError');
  assert.is((await failureOf(open().then((stream) => stream.toArray()))).name, 'ConnectionError');
});

test('the cache lists again when the server has gone back in time', async (context) => {
  let [resourceVersion, note] = ['900', 'before'];
  context.answer = (response, { url }) => {
    if (url.includes('watch=true')) return response.flushHeaders();
    const items = [{ metadata: { name: 'a', namespace: 'default', uid: '1', resourceVersion }, spec: { note } }];
    response.end(JSON.stringify({ metadata: { resourceVersion }, items }));
  };
  const seen: string[] = [];
  const controllers = [defineController({ for: Widget, reconcile: ({ spec }) => void seen.push(spec.note) })];
  const { log } = await capturingLog();
  const manager = await startManager({ connection: context.connection, controllers, log, watchBackoff: QUICK_BACKOFF });
  try {
    await eventually(() => seen.length === 1 && context.requests.length === 2);
    [resourceVersion, note] = ['80', 'restored'];
    context.server.closeAllConnections();
    await eventually(() => assert.equal(seen, ['before', 'restored']));
  } finally {
    await manager.stop();
  }
});

test.run();
