// Runs each scenario through `reconcileOnce` and through a manager on a real server, and compares every step.
import path from 'node:path';
import * as assert from 'uvu/assert';
import { webAppController } from '../../examples/web-app/controller.js';
import { ServiceMonitor } from '../../examples/web-app/service-monitor.js';
import { Nginx } from '../../generated/clients/example.com/v1/index.js';
import { WebApp } from '../../generated/clients/web.example.com/v1/index.js';
import { Deployment } from '../../lib/k8s/apps/v1.js';
import { HorizontalPodAutoscaler } from '../../lib/k8s/autoscaling/v2.js';
import { ConfigMap, Event, Secret, Service } from '../../lib/k8s/core/v1.js';
import { Ingress } from '../../lib/k8s/networking/v1.js';
import { SessionConnection } from '../../lib/runtime/client/connect.js';
import { child, connect, defineController, podLogs, startManager, TerminalError } from '../../lib/runtime/index.js';
import { createLogger } from '../../lib/runtime/log.js';
import { reconcileOnce } from '../../lib/testing/index.js';
import { failureOf, withScenes, type Scene } from '../runtime/support/harness.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { repositoryRoot } from '../support/project.js';
import { suite } from '../support/suite.js';

const crds = [path.join(repositoryRoot, 'generated/crds')];
const app = { metadata: { name: 'shop' }, spec: { image: 'shop:1' } };
const KINDS: any[] = [WebApp, Nginx, Deployment, Service, Ingress, HorizontalPodAutoscaler, Secret, ConfigMap];
const RANDOM = /^(uid|resourceVersion|managedFields|clusterIPs?|ipFamil.*|.*Timestamp|lastTransitionTime|.*-digest)$/;
const acting = (reconcile, rest = {}) => defineController({ name: 'actor', for: WebApp, reconcile, ...rest });

/** Without what differs between any two servers, and the empty status that a built-in kind starts with. */
function comparable(objects) {
  const entries = objects.map(({ status, ...object }) => [
    `${object.kind} ${object.metadata.name}`,
    { ...object, status: object.kind === 'WebApp' || status?.replicas ? status : undefined },
  ]);
  return JSON.parse(
    JSON.stringify(Object.fromEntries(entries), (key, value) => (RANDOM.test(key) ? undefined : value)),
  );
}

async function reconcileOnServer(scene: Scene, controller) {
  const connection = await connect({ kubeconfig: scene.plane.kubeconfig, namespace: scene.namespace });
  const { transport } = SessionConnection.sessionOf(connection);
  const send = transport.json.bind(transport);
  const writes: string[] = [];
  transport.json = async (request) => {
    const [plural, ...rest] = request.path.split('?')[0].split(`/${scene.namespace}/`)[1]?.split('/') ?? [];
    const kind = KINDS.find((resource) => resource.plural === plural)?.kind;
    if (request.method === 'GET' || !kind || /dryRun=All/.test(request.path)) return send(request);
    const verb = request.contentType?.includes('apply')
      ? 'apply'
      : { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: rest[0] ? 'delete' : 'deletecollection' }[
          request.method
        ];
    const note = (code) => writes.push([verb, kind, rest[1], code].filter(Boolean).join(' '));
    const answer = await send(request).catch((error) => (note(error.statusCode), Promise.reject(error)));
    note(undefined);
    return answer;
  };
  let calls = 0;
  let stopped;
  const once = (step) => async (object, context) => {
    if (calls++ > 0) throw new Error('A second reconcile began.');
    stopped = (await starting).stop();
    return step(object, context);
  };
  const finalizer = controller.finalizer && { ...controller.finalizer, finalize: once(controller.finalizer.finalize) };
  const starting = startManager({
    connection,
    controllers: [{ ...controller, finalizer, reconcile: once(controller.reconcile) }],
    namespaces: [scene.namespace],
    log: await createLogger({ level: 'silent' }),
  });
  await eventually(() => stopped !== undefined, { intervalMs: 5 });
  await stopped;
  connection.close();
  const lists = await Promise.all(KINDS.map((kind) => scene.admin.client(kind).list()));
  // The server writes Events too: at times it warns about a new Service, before its own cache has the address.
  const { items: events } = await scene.admin.client(Event).list({ fieldSelector: 'involvedObject.kind=WebApp' });
  if (events.length > 0) await scene.admin.client(Event).deleteCollection();
  return { writes, objects: lists.flatMap(({ items }) => items), reasons: events.map(({ reason }) => reason) };
}

/** Gives a function that takes one step on both. Each side goes on from its own state. */
async function onBoth(scene: Scene, spec = {}) {
  const first = { metadata: { name: 'shop', namespace: scene.namespace }, spec: { ...app.spec, ...spec } };
  await scene.admin.client(WebApp).create(first);
  let state: any = { object: first, objects: [] };
  return async (controller) => {
    const real = await reconcileOnServer(scene, controller);
    state = await reconcileOnce(controller, state.object, { objects: state.objects, crds, absent: [ServiceMonitor] });
    const writes = state.writes.map(({ verb, kind, subresource, error }) =>
      [verb, kind, subresource, error?.statusCode].filter(Boolean).join(' '),
    );
    assert.equal(writes, real.writes);
    // A refusal's words are the validator's own.
    const withoutWords = (objects) =>
      JSON.parse(JSON.stringify(comparable(objects)).replace(/"message":"(\\.|[^"])*"/g, '"message":""'));
    assert.equal(withoutWords(state.objects), withoutWords(real.objects));
    assert.equal(
      state.events.map(({ reason }) => reason),
      real.reasons,
    );
    return { ...state, writes };
  };
}

const both = clusterSuite<{ scene: Scene }>('reconcileOnce and a real server', { crds });
withScenes(both);

both('agree on children that are made, left alone, handed over, mended, pruned and refused', async ({ scene }) => {
  const step = await onBoth(scene, { host: 'shop.example.com', secretName: 'keys', metricsPath: '/metrics' });
  const edit = (spec) =>
    step(
      acting((_, { client }) =>
        client(WebApp)
          .patch('shop', { spec })
          .then(() => {}),
      ),
    );
  assert.is((await step(webAppController)).result.outcome, 'error');
  await step(
    acting(
      async (_, { client }) =>
        void (await client(Secret).create({ metadata: { name: 'keys' }, stringData: { a: 'b' } })),
    ),
  );
  assert.equal((await step(webAppController)).writes, [
    'apply Deployment',
    'apply Service',
    'apply Ingress',
    'patch WebApp status',
  ]);
  assert.equal((await step(webAppController)).writes, []);

  await step(
    acting(async (_, { client }) => {
      await client(WebApp).patch('shop', { spec: { maxReplicas: 9, host: null, secretName: null } });
      await client(Deployment).scale('shop', 5);
      await client(Service).patch('shop', { metadata: { labels: { team: 'a' } }, spec: { selector: { x: 'y' } } });
    }),
  );
  const { find, writes } = await step(webAppController);
  assert.is(find(Deployment, 'shop').spec.replicas, 5);
  assert.is(find(Deployment, 'shop').spec.template.spec.containers[0].envFrom, undefined);
  assert.ok(writes.includes('delete Ingress'));

  await edit({ host: 'Not A Host' });
  assert.ok((await step(webAppController)).writes.includes('apply Ingress 422'));
});

both("agree on a client's writes, and on each refusal", async ({ scene }) => {
  const step = await onBoth(scene);
  const answers: unknown[][] = [];
  const { writes } = await step(
    acting(async (object, { client, connection }) => {
      const [apps, maps, nginxes] = [client(WebApp), client(ConfigMap), client(Nginx)];
      const named = (name, rest = {}) => ({ metadata: { name, labels: { name } }, ...rest });
      const calls = [
        () => apps.patch('shop', { spec: { replicas: 3, maxReplicas: 2 } }),
        () => apps.create(named('typo', { spec: { image: 'a', imag: 'b' } })),
        () => apps.patch('shop', { spec: { imag: 'b', port: 81 } }, { fieldValidation: 'Ignore' }),
        () => apps.replace(object),
        () => apps.patch('shop', { status: { readyReplicas: 4 } }),
        () => apps.applyStatus('shop', { readyReplicas: 2 }),
        () => apps.replace(named('shop', { spec: { image: 'shop:2' } })),
        () => apps.jsonPatch('shop', [{ op: 'test', path: '/spec/image', value: 'other' }]),
        () => nginxes.create(named('n', { spec: {} })),
        () => nginxes.scale('n', 101),
        () => nginxes.scale('n', 4),
        () => maps.create(named('a', { data: { one: '1' } })),
        () => maps.create(named('a')),
        () => maps.create(named('dry'), { dryRun: true }),
        () => maps.apply(named('a', { data: { one: '2' } }), { fieldManager: 'other' }),
        () => maps.apply(named('a', { data: { one: '1', two: '2' } }), { fieldManager: 'other' }),
        () => maps.apply(named('a', { data: { three: '3' } }), { fieldManager: 'third' }),
        () => maps.apply(named('a'), { fieldManager: 'other' }),
        () => maps.create(named('b', { immutable: true })),
        () => maps.patch('b', { data: { a: 'b' } }),
        () => maps.delete('b', { preconditions: { uid: 'another' } }),
        () => maps.list({ labelSelector: 'name!=a' }).then(({ items }) => items.map(({ metadata }) => metadata.name)),
        () => maps.deleteCollection({ labelSelector: { name: 'b' } }),
        () => maps.delete('b'),
        () => Promise.all([connection.serves(Nginx), connection.serves(ServiceMonitor)]),
      ];
      const mine: unknown[] = [];
      for (const call of calls)
        mine.push(
          await call().then(
            (answer) => Array.isArray(answer) && answer,
            ({ reason }) => reason,
          ),
        );
      answers.push(mine);
    }),
  );
  assert.equal(answers[1], answers[0]);
  assert.equal(writes.slice(0, 4), ['patch WebApp 422', 'create WebApp 400', 'patch WebApp', 'update WebApp 409']);
});

both("agree on a finalizer's whole life", async ({ scene }) => {
  const step = await onBoth(scene);
  const finalizer = {
    name: 'example.com/clean-up',
    finalize: (_, { recordEvent }) => recordEvent('Normal', 'Cleaned', 'Done'),
  };
  const controller = acting(async (_, { client }) => void (await client(WebApp).delete('shop')), { finalizer });
  assert.ok((await step(controller)).object.metadata.deletionTimestamp);
  assert.is((await step(controller)).object, undefined);
});

both.run();

const test = suite('reconcileOnce');

test('gives what the reconciler asks for or throws', async () => {
  const resultOf = async (reconcile) => (await reconcileOnce(acting(reconcile), app, { crds })).result;
  assert.equal(await resultOf(() => ({ requeueAfterMs: 5 })), { outcome: 'requeue_after', requeueAfterMs: 5 });
  const error = new TerminalError('No.');
  assert.equal(await resultOf(() => Promise.reject(error)), { outcome: 'terminal', error });
  assert.match(
    String((await resultOf((_, { connection }) => podLogs(connection, 'a'))).error),
    'Use startControlPlane',
  );
});

test("shows a reconcile's own writes in its cache, in the form that it asked for", async () => {
  const seen: any[] = [];
  const reconcile = async (_, { client, cache }) => {
    await client(Secret).create({ metadata: { generateName: 'new-' }, stringData: { a: 'b' } });
    await client(Secret).delete('old');
    seen.push(...cache.list(Secret));
  };
  const objects = [child(Secret, { metadata: { name: 'old' } })];
  await reconcileOnce(acting(reconcile, { owns: [{ resource: Secret, metadataOnly: true }] }), app, { crds, objects });
  assert.equal(
    seen.map(({ metadata, data }) => [/^new-\w{5}$/.test(metadata.name), data]),
    [[true, undefined]],
  );
});

test('refuses a scene that no cluster could have', async () => {
  const refusalOf = async (object, options = {}) =>
    (await failureOf(reconcileOnce(webAppController, object, { crds, ...options }))).message;
  assert.match(await refusalOf({ ...app, spec: { image: 'a', replicas: 2, maxReplicas: 1 } }), 'at least replicas');
  assert.match(await refusalOf({ ...app, status: { readyReplicas: 'all' } }), 'status.readyReplicas');
  assert.match(await refusalOf({ ...app, kind: 'Nginx' }), 'is not for Nginx');
  assert.match(await refusalOf(app, { objects: [{ metadata: { name: 'a' } }] }), 'needs "apiVersion" and "kind"');
  assert.match(await refusalOf(app, { crds: [] }), 'no schema for WebApp');
  assert.match(await refusalOf(app, { absent: [Ingress] }), 'not optional');
});

test.run();
