// Replicas, edits and faults in an order that a seed chooses, on a real API server, whose timing no seed can fix.
// For a long run: ROUNDS=50 STEPS=300. To repeat one: SEED=17 ROUNDS=1.
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { ownerReference } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { runWidgets, withScenes, type Scene } from './support/harness.js';
import { Widget, widgetCrd } from './support/widget.js';

const { SEED = '1', ROUNDS = '2', STEPS = '40' } = process.env;
const REPLICAS = 3;
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const GONE = Infinity;

const test = clusterSuite<{ scene: Scene }>('simulation', { crds: [widgetCrd] });
withScenes(test);

/** Watches what replicas do, and notes each broken promise. */
class Referee {
  readonly faults = new Set<string>();
  reconciles = 0;
  /** In the order in which they began to act. */
  readonly actors: number[] = [];
  /** By uid, the generation that no reconcile may fall behind. */
  #floor = new Map<string, number>();
  #handOver = { from: -1, stored: new Map<string, number>() };

  acts(replica: number) {
    if (this.actors.at(-1) === replica) return;
    if (this.actors.includes(replica)) this.faults.add(`two writers: ${replica} acted after ${this.actors.at(-1)}`);
    this.actors.push(replica);
    if (replica === this.#handOver.from) return;
    for (const [uid, generation] of this.#handOver.stored) this.#raise(uid, generation);
  }

  reconciling(replica: number, { uid, name, generation }) {
    this.reconciles++;
    this.acts(replica);
    const floor = this.#floor.get(uid) ?? 0;
    if (generation < floor)
      this.faults.add(`step back: ${name} at ${generation}, after ${floor === GONE ? 'its end' : floor}`);
    this.#raise(uid, generation);
  }

  /** Whoever leads next must know all that is stored now. */
  handOver(from: number, stored: Map<string, number>) {
    this.#handOver = { from, stored: new Map(stored) };
  }

  #raise(uid: string, generation: number) {
    this.#floor.set(uid, Math.max(generation, this.#floor.get(uid) ?? 0));
  }
}

async function startReplica(scene: Scene, id: number, referee: Referee) {
  const { proxy, connection } = await scene.relayed();
  const state = { isCutOff: false, answersToLose: 0, hasEnded: false };
  proxy.lagMs = 300;
  proxy.fault = ({ method, url }) => {
    if (state.isCutOff) return { code: 503 };
    if (method === 'GET' || url.includes('/leases')) return undefined;
    referee.acts(id);
    return state.answersToLose > 0 && state.answersToLose-- > 0 && 'lose';
  };
  async function reconcile(widget, { owned, client, setStatus }) {
    referee.reconciling(id, widget.metadata);
    const [existing] = owned(ConfigMap);
    const data = { size: String(widget.spec.size) };
    const metadata = { generateName: 'child-', ownerReferences: [ownerReference(widget)] };
    if (!existing)
      return client(ConfigMap)
        .create({ metadata, data })
        .then(() => ({ requeueAfterMs: 0 }));
    if (existing.data.size !== data.size) await client(ConfigMap).patch(existing.metadata, { data });
    await setStatus({ size: widget.spec.size });
  }
  const { manager } = await runWidgets(
    scene,
    { owns: [ConfigMap], workers: 3, reconcile },
    { connection, leaderElection: { name: 'lock', leaseDurationMs: 3000 }, stallTimeoutMs: 600_000 },
  );
  const ended = manager.done.catch(() => {}).then(() => (state.hasEnded = true));
  return { id, proxy, manager, state, ended };
}

async function simulate(scene: Scene, seed: number) {
  const [random, referee, widgets] = [new Random(seed), new Referee(), scene.admin.client(Widget)];
  const stored = new Map<string, number>();
  let replicas: Awaited<ReturnType<typeof startReplica>>[] = [];
  let started = 0;
  const leader = () =>
    eventually(async () => {
      replicas = replicas.filter(({ state }) => !state.hasEnded);
      while (replicas.length < REPLICAS) replicas.push(await startReplica(scene, started++, referee));
      return replicas.find(({ manager }) => manager.isLeader) ?? false;
    });
  const anyReplica = () => random.pick(replicas);

  let size = 0;
  const edit = async () => {
    const { metadata } = await widgets.apply({ metadata: { name: random.pick(NAMES) }, spec: { size: ++size } });
    stored.set(metadata.uid, metadata.generation);
  };
  const remove = async () => {
    const found = await widgets.find(random.pick(NAMES));
    if (found) await widgets.delete(found.metadata).then(() => stored.set(found.metadata.uid, GONE));
  };
  const failOver = async () => {
    const [isAbrupt, { id, manager, state, ended }] = [random.chance(0.3), await leader()];
    if (isAbrupt) state.isCutOff = true;
    referee.handOver(id, stored);
    await (isAbrupt ? ended : manager.stop());
    await ended;
    await leader();
  };
  const silenceStandbys = () => replicas.forEach(({ proxy, manager }) => manager.isLeader || proxy.silenceWatches());
  const weighted: [number, () => unknown][] = [
    [10, edit],
    [4, remove],
    [2, () => anyReplica().proxy.silenceWatches()],
    [1, silenceStandbys],
    [1, () => anyReplica().proxy.expireWatches()],
    [1, () => anyReplica().proxy.breakWatches()],
    [2, () => (anyReplica().proxy.lagMs = random.pick([0, 50, 300]))],
    [1, () => (anyReplica().state.answersToLose = 2)],
    [1, failOver],
  ];
  const actions = weighted.flatMap(([weight, action]) => Array.from({ length: weight }, () => action));
  for (let step = 0; step < Number(STEPS); step++) {
    await leader();
    await random.pick(actions)();
    await sleep(random.integer(0, 40));
  }
  // Every run ends with the worst case for a new leader.
  silenceStandbys();
  for (const action of [edit, edit, remove, edit, failOver]) await action();

  for (const { proxy, state } of replicas) {
    [proxy.lagMs, state.answersToLose] = [0, 0];
    proxy.breakWatches();
  }
  await eventually(async () => {
    await leader();
    const children = (await scene.admin.client(ConfigMap).list()).items;
    const owners = children.map(({ metadata }) => metadata.ownerReferences![0].uid);
    if (new Set(owners).size < owners.length) referee.faults.add('a duplicate child');
    if (referee.faults.size > 0) return;
    for (const { metadata, spec, status } of (await widgets.list()).items) {
      assert.equal([status?.size, children[owners.indexOf(metadata.uid)]?.data?.size], [spec.size, String(spec.size)]);
    }
  });
  assert.equal([...referee.faults], []);
  assert.ok(referee.reconciles > 0 && started > REPLICAS);
}

for (let seed = Number(SEED); seed < Number(SEED) + Number(ROUNDS); seed++) {
  test(`seed ${seed}: one writer, no step back, no duplicate child, and convergence`, ({ scene }) =>
    simulate(scene, seed));
}

test.run();
