import * as assert from 'uvu/assert';
import { ServiceAccount } from '../../../lib/k8s/core/v1.js';
import {
  connect,
  createLogger,
  defineController,
  startManager,
  type ManagerOptions,
} from '../../../lib/runtime/index.js';
import type { ControlPlane } from '../../../lib/testing/index.js';
import { eventually } from '../../support/cluster.js';
import { startApiProxy } from './api-proxy.js';
import { Widget } from './widget.js';

export const QUICK_BACKOFF = { initialMs: 20, maxMs: 300 };

export async function failureOf(work: Promise<unknown>): Promise<any> {
  const outcome = await work.then(
    () => undefined,
    (error) => ({ error }),
  );
  assert.ok(outcome, 'expected a rejection');
  return outcome.error;
}

export async function capturingLog() {
  const lines: any[] = [];
  return { lines, log: await createLogger({ level: 'debug', write: (line) => lines.push(JSON.parse(line)) }) };
}

/** A promise that a test opens when it is ready. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

export function inBatches<T>(count: number, make: (index: number) => Promise<T>) {
  let next = 0;
  const work = async () => {
    while (next < count) await make(next++);
  };
  return Promise.all(Array.from({ length: 16 }, work));
}

export const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

export async function fetchText(port, urlPath) {
  const response = await fetch(`http://127.0.0.1:${port}${urlPath}`);
  return `${response.status} ${await response.text()}`;
}

export const runWidgets = (scene: Scene, definition, options = {}) =>
  scene.manage({ controllers: [defineController({ for: Widget, backoff: QUICK_BACKOFF, ...definition })], ...options });

let namespaceCount = 0;

/** A namespace of one test's own, with an administrator's connection and all that the test must end. */
export class Scene {
  private readonly endings: (() => unknown)[] = [];

  private constructor(
    readonly plane: ControlPlane,
    readonly namespace: string,
    readonly admin: Awaited<ReturnType<typeof connect>>,
  ) {}

  static async open(plane: ControlPlane) {
    const namespace = `test-${++namespaceCount}`;
    await plane.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
    const scene = new Scene(
      plane,
      namespace,
      await connect({ kubeconfig: plane.kubeconfig, namespace, timeoutMs: 60_000 }),
    );
    scene.atEnd(() => scene.admin.close());
    return scene;
  }

  atEnd(ending: () => unknown) {
    this.endings.unshift(ending);
  }

  async end() {
    for (const ending of this.endings.splice(0)) await ending();
  }

  async connect(identity: { token?: string; url?: string } = {}, options = {}) {
    const kubeconfig = this.plane.writeKubeconfig({ namespace: this.namespace, ...identity });
    const connection = await connect({ kubeconfig, ...options });
    this.atEnd(() => connection.close());
    return connection;
  }

  /** A connection through a relay of its own. */
  async relayed() {
    const proxy = await startApiProxy(this.plane, this.namespace);
    const connection = await connect({ kubeconfig: proxy.kubeconfig });
    this.atEnd(() => (connection.close(), proxy.close()));
    return { proxy, connection };
  }

  async manage(options: ManagerOptions) {
    const { log, lines } = await capturingLog();
    const manager = await startManager({
      connection: options.connection ?? (await this.connect()),
      namespaces: [this.namespace],
      watchBackoff: QUICK_BACKOFF,
      bindAddress: '127.0.0.1',
      log,
      ...options,
    });
    this.atEnd(() => manager.stop());
    const logged = (pattern: RegExp) =>
      eventually(() => lines.find((line) => pattern.test(JSON.stringify(line))) ?? false);
    return { manager, lines, logged };
  }

  /** Makes a ServiceAccount, in place of any that has the name, and gives its token. It starts with no rights. */
  async newAccountToken(name = 'operator'): Promise<string> {
    const accounts = this.admin.client(ServiceAccount);
    if (await accounts.find(name)) await accounts.delete(name);
    await accounts.create({ metadata: { name } });
    const path = `/api/v1/namespaces/${this.namespace}/serviceaccounts/${name}/token`;
    return (await this.plane.request('POST', path, { spec: {} })).body.status.token;
  }

  async grant(rules: object[], account = 'operator') {
    const root = `/apis/rbac.authorization.k8s.io/v1/namespaces/${this.namespace}`;
    const metadata = { name: account };
    await this.plane.request('POST', `${root}/roles`, { metadata, rules });
    await this.plane.request('POST', `${root}/rolebindings`, {
      metadata,
      roleRef: { kind: 'Role', name: account },
      subjects: [{ kind: 'ServiceAccount', name: account, namespace: this.namespace }],
    });
  }
}

/** Gives each test of a cluster suite its own `context.scene`. */
export function withScenes(test) {
  test.before.each(async (context) => void (context.scene = await Scene.open(context.plane)));
  test.after.each(({ scene }) => scene.end());
}
