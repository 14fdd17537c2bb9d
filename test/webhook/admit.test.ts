// `admit` and the real API server get the same writes, and must give the same answers.
import * as assert from 'uvu/assert';
import { ConfigMap, Service } from '../../lib/k8s/core/v1.js';
import { connect, createLogger, defineMutatingWebhook, defineValidatingWebhook } from '../../lib/runtime/index.js';
import { admit } from '../../lib/testing/index.js';
import { clusterSuite } from '../support/cluster.js';
import { gadgetCrd, GadgetV1 } from './gadget.js';

const crd = structuredClone(gadgetCrd);
crd.spec.versions = crd.spec.versions.slice(0, 1);
crd.spec.versions[0].schema.openAPIV3Schema.properties.spec = {
  type: 'object',
  required: ['owner'],
  properties: {
    owner: { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] },
    grams: { type: 'integer', default: 5, maximum: 100 },
    note: { type: 'string' },
  },
};
const test = clusterSuite('admit', { crds: [crd] });
const log = await createLogger({ level: 'silent' });

const edit = ({ spec }, request) => {
  spec.owner ??= request.user.username;
  spec.grams *= 2;
  spec.undeclared = 'is pruned';
  spec.note = `was ${spec.note}`;
  if (spec.note === 'was broken') throw new Error('no scales');
};
const webhooks: any[] = [
  {
    ...defineMutatingWebhook({ for: GadgetV1, create: edit } as any),
    settings: { objectSelector: { matchExpressions: [{ key: 'raw', operator: 'DoesNotExist' }] } },
  },
  {
    ...defineValidatingWebhook({
      for: GadgetV1,
      async create({ metadata, spec }, request) {
        request.warn(
          `${metadata.namespace} ${Boolean(metadata.name && metadata.uid)} ${[spec.grams, spec.owner, spec.note]}`,
        );
        const limits = await request.client(ConfigMap).find('limits');
        if (spec.grams > Number(limits?.data.grams)) request.reject('spec.grams', 'is over the limit');
      },
      update: ({ spec }, old, request) => spec.grams < old.spec.grams && request.reject('spec.grams', 'shrank'),
      delete: ({ spec }, request) => spec.grams === 5 && request.reject('spec.grams', 'is the default'),
    } as any),
    settings: {
      excludeNamespaces: ['kube-system'],
      namespaceSelector: { matchExpressions: [{ key: 'free', operator: 'DoesNotExist' }] },
      matchConditions: [{ name: 'a', expression: "request.operation != 'CREATE' || object.spec.note != 'was skip'" }],
    },
  },
  defineMutatingWebhook({
    for: Service,
    create: ({ metadata, spec }) => void (metadata.labels = { protocol: spec.ports?.[0].protocol ?? 'none' }),
  }),
];
const objects = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'free', labels: { free: 'yes' } } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'limits', namespace: 'default' }, data: { grams: '20' } },
];

const gadget = (spec, metadata = {}) => ({
  apiVersion: 'example.com/v1',
  kind: 'Gadget',
  metadata: { name: 'a', ...metadata },
  spec,
});
const service = (spec) => ({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' }, spec });
const raw = (spec, metadata = {}) =>
  gadget({ owner: 'me', note: 'n', ...spec }, { labels: { raw: 'yes' }, ...metadata });
const held = raw({}, { finalizers: ['example.com/a'] });

/** Each is a name, whether it is allowed, the object, and the options. */
const WRITES: [string, boolean, any, any?][] = [
  ['defaults come first, and a mutation fills a required field', true, gadget({})],
  ['a null is dropped before the mutation', true, gadget({ note: null, grams: null })],
  ['a generated name', true, gadget({}, { name: undefined, generateName: 'a-' })],
  ['an unknown field', false, gadget({ colour: 'red' })],
  ['a mutation that breaks the schema', false, gadget({ grams: 60 })],
  ['a refusal by what the client reads', false, gadget({ grams: 15 })],
  ['a handler that throws', false, gadget({ note: 'broken' })],
  ['an object that the selector spares', true, raw({ grams: 15 })],
  ['an excluded namespace', true, gadget({}, { namespace: 'kube-system' })],
  ["a namespace's labels", true, gadget({}, { namespace: 'free' })],
  ['a condition that is false', true, gadget({ grams: 15, note: 'skip' })],
  ['a condition that fails', false, raw({ note: undefined })],
  ['an update', true, raw({ grams: 6 }), { old: raw({}) }],
  ['an update that is refused', false, raw({ grams: 4 }), { old: raw({}) }],
  ['a transition rule', false, raw({ owner: 'you' }), { old: raw({}) }],
  ['the removal of a finalizer', true, raw({}), { old: held }],
  ['a delete', true, raw({ grams: 6 }), { delete: true }],
  ['a delete that is refused', false, raw({}), { delete: true }],
  ['the defaults of a built-in kind', true, service({ ports: [{ port: 80 }] })],
  ['the rules of a built-in kind', false, service({})],
];

async function onServer(plane, object, { old, delete: isDelete }: any = {}) {
  const warnings = [];
  const connection = await connect({ kubeconfig: plane.kubeconfig, onWarning: (text) => warnings.push(text) });
  const client: any = connection.client(object.kind === 'Service' ? Service : GadgetV1);
  const stored = isDelete ? object : old;
  const name = `stored-${WRITES.findIndex((write) => write[2] === object)}`;
  const named = (it) => ({ ...it, metadata: { ...it.metadata, name } });
  try {
    if (stored) await client.create(named(stored));
    warnings.length = 0;
    const dryRun = { dryRun: true };
    const answer = await (isDelete
      ? client.delete(name)
      : old
        ? client.replace(named(object), dryRun)
        : client.create(object, dryRun));
    return { allowed: true, object: answer, warnings };
  } catch (error) {
    return { allowed: false, message: error.message, warnings };
  } finally {
    connection.close();
  }
}

const essence = ({ allowed, object, warnings }: any) => ({
  allowed,
  warnings,
  labels: object?.metadata.labels,
  spec: object?.spec.ports ?? object?.spec,
});

test('answers as the server does', async ({ plane }) => {
  await plane.kubectl(['create', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  });
  await plane.serveWebhooks(webhooks, { log });
  for (const [name, allowed, object, options] of WRITES) {
    const real = await onServer(plane, object, options);
    const ours = await admit(webhooks, object, { ...options, crds: [crd], objects });
    assert.is(real.allowed, allowed, `${name}: ${real.message}`);
    assert.equal(essence(ours), essence(real), `${name}: ${JSON.stringify([ours, real])}`);
    assert.is(ours.errors.length > 0, !allowed, name);
    for (const { path, message } of ours.errors) assert.match(real.message, path || message);
  }
});

test('gives up on a handler that hangs, and says what it cannot judge', async () => {
  const hanging = {
    ...defineValidatingWebhook({ for: ConfigMap, create: () => new Promise(() => {}) }),
    settings: { timeoutSeconds: 0.01 },
  };
  assert.match((await admit(hanging, { metadata: { name: 'a' } })).errors[0].message, 'did not finish within 8 ms');
  assert.match(await admit(webhooks, { metadata: { name: 'a' } }).catch(String), 'several kinds');
  assert.match(await admit(webhooks[0], service({})).catch(String), 'No validating or mutating webhook');
});

test.run();
