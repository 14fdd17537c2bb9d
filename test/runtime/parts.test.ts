// The queue, the store, logs and settings, each on its own.
import { spawnSync } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { Store } from '../../lib/runtime/cache/store.js';
import { ListParser } from '../../lib/runtime/client/list-parser.js';
import { WorkQueue } from '../../lib/runtime/controller/work-queue.js';
import { defineController } from '../../lib/runtime/index.js';
import { checkOptions, logLevelIn, withEnvironment } from '../../lib/runtime/manager/options.js';
import { eventually } from '../../lib/testing/index.js';
import { repositoryRoot } from '../support/project.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { capturingLog } from './support/harness.js';
import { Widget } from './support/widget.js';

const test = suite('parts');

test('under random adds, no key is lost, doubled or worked on twice at once', async () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed);
    const [wanted, active, faults] = [new Set<string>(), new Set<string>(), [] as string[]];
    const queue = new WorkQueue(3, async (key) => {
      if (!wanted.delete(key) || active.has(key) || active.size === 3) faults.push(key);
      active.add(key);
      for (let turns = random.integer(0, 4); turns > 0; turns--) await nextTurn();
      active.delete(key);
    });
    for (let step = 0; step < 200; step++) {
      const key = `k${random.integer(0, 7)}`;
      wanted.add(key);
      queue.add(key);
      if (random.chance(0.4)) await nextTurn();
    }
    await eventually(() => wanted.size === 0);
    await queue.drain();
    assert.equal([faults, active.size, queue.depth], [[], 0, 0], `seed ${seed}`);
  }
});

test('the earliest delay counts, a huge one does not fire, and a drain cancels the rest', async () => {
  const runs: string[] = [];
  const queue = new WorkQueue(1, async (key) => void runs.push(key));
  queue.addAfter('never', Infinity);
  for (const delayMs of [600_000, 5, 600_000]) queue.addAfter('soon', delayMs);
  await eventually(() => runs.length > 0);
  await queue.drain();
  queue.add('late');
  await nextTurn();
  assert.equal(runs, ['soon']);
});

test('changes go first, yet routine work does not starve, and a paused queue starts nothing', async () => {
  const runs: string[] = [];
  const queue = new WorkQueue(1, async (key) => void runs.push(key));
  queue.setPaused(true);
  for (const key of ['old', 'moved']) queue.add(key, 'routine');
  for (const key of ['moved', ...'abcdefghijk']) queue.add(key);
  await nextTurn();
  assert.equal(runs, []);
  queue.setPaused(false);
  await eventually(() => assert.equal(runs, ['moved', ...'abcdefgh', 'old', ...'ijk']));
});

test('a list is split into its items wherever its chunks end', () => {
  const items = ['"', '\\', '\\"]}', '{[é😀', ''].map((name) => ({ metadata: { name }, items: [{ a: [[], {}] }] }));
  const list = { kind: '[', items, metadata: { resourceVersion: '7' } };
  for (const bytes of [JSON.stringify(list), JSON.stringify(list, null, 2)].map((text) => Buffer.from(text))) {
    for (let size = 1; size <= bytes.length; size++) {
      const [parser, found] = [new ListParser(), [] as unknown[]];
      for (let at = 0; at < bytes.length; at += size) found.push(...parser.push(bytes.subarray(at, at + size)));
      assert.equal([found, parser.end()], [items, list.metadata]);
    }
    const cut = new ListParser();
    assert.is(cut.push(bytes.subarray(0, bytes.indexOf('😀'))).length, 3);
    assert.throws(() => cut.end(), /The list is malformed/);
  }
});

test('the store freezes objects, keeps indexes right, and reports a replaced object as deleted and added', () => {
  const [errors, changes]: string[][] = [[], []];
  const store = new Store((_, key) => errors.push(key));
  const put = (name, uid, resourceVersion, spec?) =>
    store.put({ metadata: { name, uid, resourceVersion }, spec } as any);
  const byTag = ({ spec }: any) => spec.tags;
  const tagged = (tag) => store.lookUp(byTag, tag).map(({ metadata }) => metadata.name);

  put('a', 'first', '1', { tags: ['x', 'x', 'y'] });
  assert.equal(tagged('x'), ['a']);
  assert.throws(() => (store.objects.get('a') as any).spec.tags.push('z'), /not extensible/);
  store.subscribe((previous, current) => changes.push(`${previous?.metadata.uid} ${current?.metadata.uid}`));
  put('a', 'first', '1', { tags: ['x', 'x', 'y'] });
  put('a', 'second', '2', { tags: ['y'] });
  put('bad', 'third', '3');
  assert.equal([tagged('x'), tagged('y'), errors], [[], ['a'], ['bad']]);
  assert.equal(changes, ['first undefined', 'undefined second', 'undefined third']);
});

test('the store takes an object as deep as the server allows', () => {
  const store = new Store(assert.unreachable as () => void);
  const spec = JSON.parse(`${'['.repeat(9990)}${']'.repeat(9990)}`);
  store.put({ metadata: { name: 'deep', uid: 'a', resourceVersion: '1' }, spec } as any);
  assert.ok(Object.isFrozen((store.objects.get('deep') as any).spec[0]));
});

test("an ApiError fails a user's test under uvu, with its message", () => {
  const script = `
    import { test } from 'uvu';
    import { ApiError } from './dist/lib/runtime/client/errors.js';
    test('a', () => { throw new ApiError({ code: 404, message: 'no such thing' }); });
    test.run();`;
  const { status, stdout } = spawnSync(process.execPath, ['--input-type=module'], {
    cwd: repositoryRoot,
    input: script,
  });
  assert.equal([status, stdout.includes('no such thing')], [1, true]);
});

test('logs hold no credentials, and take any value', async () => {
  const { log, lines } = await capturingLog();
  const loop: any = { count: 2n ** 60n };
  loop.self = loop;
  log.child({ apiKey: 'hunter2' }).info('Sent Bearer hunter2hunter2 100%s', {
    request: { headers: { Authorization: 'hunter2' }, url: new URL('postgres://me:hunter2@db/shop') },
    users: [{ token: 'hunter2', 'client-key-data': 'hunter2' }],
    secret: { kind: 'Secret', metadata: { name: 'db', annotations: { copy: 'hunter2' } }, data: { a: 'hunter2' } },
    error: Object.assign(new Error('outer', { cause: new Error('https://me:hunter2@host') }), { config: 'hunter2' }),
    loop,
  });
  assert.not.match(JSON.stringify(lines), 'hunter2');
  const [{ level, msg, request, secret, error }] = lines;
  assert.equal([level, msg, request.url], ['info', 'Sent Bearer [redacted] 100%s', 'postgres://me:[redacted]@db/shop']);
  assert.equal(
    [secret.metadata, error.cause.message, lines[0].loop.self],
    [{ name: 'db' }, 'https://me:[redacted]@host', '[cut]'],
  );
});

test('the environment overrides the code, and turns on only what it sets', () => {
  assert.is(JSON.stringify(withEnvironment({}, { CRDGEN_PROBE_PORT: '', CRDGEN_LEASE_NAMESPACE: 'x' })), '{}');
  const env = { CRDGEN_NAMESPACES: 'a, b,', CRDGEN_LEASE_NAME: 'lock', CRDGEN_LEASE_DURATION_SECONDS: '1.5' };
  const { namespaces, leaderElection, probePort } = withEnvironment({ namespaces: ['c'], probePort: 1 }, env);
  assert.equal([namespaces, leaderElection!.leaseDurationMs, probePort], [['a', 'b'], 1500, 1]);
});

test('wrong settings are refused by name', () => {
  const define = (settings) => defineController({ for: Widget, reconcile() {}, ...settings });
  const controllers = [define({})];
  assert.throws(() => define({ workers: 0 }), /"workers" must be/);
  assert.throws(() => define({ resyncMs: NaN }), /"resyncMs" must be above 0/);
  assert.throws(() => define({ finalizer: { name: 'cleanup' } }), /needs a name like/);
  assert.throws(() => withEnvironment({}, { CRDGEN_METRICS_PORT: ':8080' }), /CRDGEN_METRICS_PORT must be a port/);
  assert.throws(() => logLevelIn({ CRDGEN_LOG_LEVEL: 'loud' }), /CRDGEN_LOG_LEVEL must be one of/);
  assert.throws(() => checkOptions({}), /nothing to run/);
  assert.throws(() => checkOptions({ controllers: [define({}), define({})] }), /Two controllers are named "widget"/);
  assert.throws(() => checkOptions({ controllers, namespaces: [] }), /list of namespaces is empty/);
  assert.throws(() => checkOptions({ controllers, namespaces: ['Shop'] }), /"Shop" is not a valid namespace/);
  assert.throws(() => checkOptions({ controllers, stallTimeoutMs: 500 }), /at least 2 seconds/);
});

test.run();
