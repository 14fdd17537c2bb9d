// The real API server calls the webhooks.
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { createLogger } from '../../lib/runtime/log.js';
import { isFinalizerRemoval } from '../../lib/runtime/webhook/finalizer-removal.js';
import { defineMutatingWebhook, defineValidatingWebhook } from '../../lib/runtime/webhook/index.js';
import { clusterSuite } from '../support/cluster.js';
import { gadget, gadgetCrd, GadgetV1, kilograms, nested } from './gadget.js';

const test = clusterSuite('webhooks behind a real server', { crds: [gadgetCrd] });
const log = await createLogger({ level: 'silent' });
const gadgets = (version = 'v1') => `/apis/example.com/${version}/namespaces/default/gadgets`;
const validating = (handlers, settings = {}) => ({
  ...defineValidatingWebhook({ for: GadgetV1, ...handlers }),
  settings,
});
const mutating = (handlers) => defineMutatingWebhook({ for: GadgetV1, ...handlers });
const refuse = (...args) => args.at(-1).reject('spec', 'never');

test('refuses creates, updates and deletes with each field and its cause', async ({ plane }) => {
  const webhook = validating({
    async create({ spec }, request) {
      await sleep(1);
      if (spec.grams < 0) request.reject('spec.grams', 'must not be negative');
      if (spec.colour) request.reject('spec.colour', `${spec.colour} is sold out`);
    },
    update(object, old, request) {
      if (object.spec.grams < old.spec.grams) request.reject('spec.grams', `cannot drop below ${old.spec.grams}`);
    },
    delete(old, request) {
      if (old.spec.grams === 5) request.reject('', `${request.user.username} may not, dry run ${request.dryRun}`);
    },
  });
  await plane.serveWebhooks([webhook], { log });

  const { status, body } = await plane.request('POST', gadgets(), gadget('a', { grams: -1, colour: 'red' }));
  assert.equal([status, body.reason], [422, 'Invalid']);
  assert.match(body.message, 'spec.grams: must not be negative; spec.colour: red is sold out');
  assert.equal(
    body.details.causes.map(({ field }) => field),
    ['spec.grams', 'spec.colour'],
  );

  assert.is((await plane.request('POST', gadgets(), gadget('a', { grams: 5 }))).status, 201);
  assert.match((await plane.request('PATCH', `${gadgets()}/a`, { spec: { grams: 4 } })).body.message, 'below 5');
  assert.match(
    (await plane.request('DELETE', `${gadgets()}/a?dryRun=All`)).body.message,
    'admin may not, dry run true',
  );
  assert.is((await plane.request('PATCH', `${gadgets()}/a`, { spec: { grams: 6 } })).status, 200);
  assert.is((await plane.request('DELETE', `${gadgets()}/a`)).status, 200);
});

test('shows warnings in kubectl, even ones of several lines', async ({ plane }) => {
  await plane.serveWebhooks([validating({ create: (_, request) => request.warn('heavy\n"gadgets" sink') })], { log });
  const input = JSON.stringify(gadget('warned'));
  const create = plane.kubectl(['create', '--dry-run=server', '--warnings-as-errors', '-f', '-'], { input });
  assert.match(await create.catch(String), 'Warning: heavy "gadgets" sink');
});

test('stores what a mutating webhook made of the object', async ({ plane }) => {
  const create = (object) => {
    object.metadata.labels = { 'example.com/by': 'hook' };
    Object.assign(object.spec, { 'a/b~c': 1, gone: undefined, at: new Date(0), constructor: 'x' });
    object.spec.big += 2n;
    object.spec.parts[1].size = 3;
    object.spec.tags.unshift('first');
    object.spec.nothing = null;
  };
  const update = (object, old) => void (object.spec.before = old.spec.tags.length);
  await plane.serveWebhooks([mutating({ create, update })], { log });

  const spec = { gone: 1, big: 9007199254740993n, parts: [{ size: 1 }, { size: 2 }], tags: ['x'] };
  assert.is((await plane.request('POST', gadgets(), gadget('edited', spec))).status, 201);
  const { body } = await plane.request('PATCH', `${gadgets()}/edited`, { spec: { tags: [] } });
  const { big, ...rest } = body.spec;
  assert.equal(body.metadata.labels, { 'example.com/by': 'hook' });
  assert.is(
    JSON.stringify(rest),
    '{"a/b~c":1,"at":"1970-01-01T00:00:00.000Z","before":2,"constructor":"x","nothing":null,"parts":[{"size":1},{"size":3}],"tags":[]}',
  );
  assert.is(await plane.kubectl(['get', 'gadget/edited', '-o=jsonpath={.spec.big}']), '9007199254740995');
  await plane.request('DELETE', `${gadgets()}/edited`);
});

test('denies with the cause when a handler throws or hangs, whatever the failure policy', async ({ plane }) => {
  let signal;
  const create = async ({ metadata }, request) => {
    if (metadata.name === 'throws') throw new Error('the inventory is down');
    signal = request.signal;
    await new Promise(() => {});
  };
  await plane.serveWebhooks([validating({ create }, { failurePolicy: 'Ignore', timeoutSeconds: 5 })], { log });
  const answers = await Promise.all(['throws', 'hangs'].map((name) => plane.request('POST', gadgets(), gadget(name))));
  assert.match(answers[0].body.message, 'denied the request: the validating webhook failed: the inventory is down');
  assert.match(answers[1].body.message, 'the handler did not finish within 4000 ms');
  assert.ok(signal.aborted);
});

const held = { finalizers: ['example.com/a', 'example.com/b'], labels: { team: 'red' } };
const onlyA = ['example.com/a'];
const updates = [
  { allowed: true, patch: { metadata: { finalizers: onlyA } } },
  { allowed: true, patch: { metadata: { finalizers: null } } },
  { allowed: true, deleted: true, patch: { metadata: { finalizers: onlyA } } },
  { allowed: true, deleted: true, patch: { metadata: { finalizers: [] }, spec: { grams: 2 } } },
  { allowed: false, deleted: true, patch: { metadata: { finalizers: onlyA }, spec: { grams: 2 } } },
  { allowed: false, patch: { metadata: { finalizers: [] }, spec: { grams: 2 } } },
  { allowed: false, patch: { metadata: { finalizers: [] }, spec: null } },
  { allowed: false, patch: { metadata: { finalizers: [], labels: null } } },
  { allowed: false, patch: { metadata: { finalizers: [], annotations: { a: 'b' } } } },
  { allowed: false, patch: { metadata: { finalizers: ['example.com/c'] } } },
  { allowed: false, patch: { spec: { grams: 2 } } },
];

async function tryUpdates(plane) {
  const answers = [];
  for (const { deleted, patch } of updates) {
    answers.push(await plane.request('PATCH', `${gadgets()}/${deleted ? 'dying' : 'held'}?dryRun=All`, patch));
  }
  return answers;
}

test('lets finalizers be removed, and nothing else, even while the webhooks are down', async ({ plane }) => {
  await plane.serveWebhooks([], { log });
  for (const name of ['held', 'dying']) await plane.request('POST', gadgets(), gadget(name, { grams: 1 }, held));
  await plane.request('DELETE', `${gadgets()}/dying`);

  for (const webhook of [validating({}), mutating({})]) {
    await plane.routeWebhooks([webhook]); // The server above does not have them.
    const answers = await tryUpdates(plane);
    assert.equal(
      answers.map(({ status }) => status),
      updates.map(({ allowed }) => (allowed ? 200 : 500)),
    );
  }
});

test('with guardFinalizers, sees every update; the server-side rule agrees with the condition', async ({ plane }) => {
  const update = (object, old, request) => request.reject('removal', String(isFinalizerRemoval(object, old)));
  await plane.serveWebhooks([validating({ update }, { guardFinalizers: true })], { log });
  const answers = await tryUpdates(plane);
  assert.equal(
    answers.map(({ body }) => body.details.causes[0].message),
    updates.map(({ allowed }) => `${allowed}`),
  );
});

test('is called only in its namespaces', async ({ plane }) => {
  await plane.serveWebhooks([validating({ create: refuse }, { namespaces: ['kube-system'] })], { log });
  const createIn = (namespace) =>
    plane.request('POST', `${gadgets().replace('default', namespace)}?dryRun=All`, gadget('somewhere'));
  assert.equal([(await createIn('default')).status, (await createIn('kube-system')).status], [201, 422]);
});

test('converts between any two versions through the stored one, and validates them all', async ({ plane }) => {
  const create = ({ spec }, request) => spec.grams > 5000 && request.reject('spec.grams', `${spec.grams} is too heavy`);
  await plane.serveWebhooks([kilograms, nested, validating({ create })], { log });
  const createV2 = (name, kilograms) =>
    plane.request('POST', gadgets('v2'), gadget(name, { kilograms }, { labels: { team: 'blue' } }, 'v2'));

  assert.equal((await createV2('scale', 2)).body.spec, { kilograms: 2 });
  assert.equal((await plane.request('GET', `${gadgets()}/scale`)).body.spec, { grams: 2000 });
  const { body: list } = await plane.request('GET', `${gadgets('v3')}?labelSelector=team=blue`);
  assert.equal(
    list.items.map(({ spec }) => spec),
    [{ weight: { grams: 2000 } }],
  );

  assert.match((await createV2('heavy', 6)).body.message, '6000 is too heavy');
  assert.match((await createV2('vague', 'many')).body.message, 'could not become v1: many is not a weight');
});

test.run();
