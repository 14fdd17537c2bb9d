// A real etcd and kube-apiserver on loopback.
import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringifyJson } from '../core/json.js';
import { connect } from '../runtime/client/connect.js';
import type { Connection } from '../runtime/client/types.js';
import type { Logger } from '../runtime/log.js';
import type { Webhook } from '../runtime/webhook/define.js';
import { startWebhookServer, type WebhookServer } from '../runtime/webhook/server.js';
import type { RawRequestOptions, RawResponse } from './access.js';
import { findBinaries } from './binaries.js';
import { installCrds, type CrdSource } from './crds.js';
import { operatorToken, type OperatorOptions } from './operator-token.js';
import { freePort } from './ports.js';
import { Sandbox, type Program } from './sandbox.js';
import { createWebhookEnvironment, routeWebhooks, type WebhookEnvironment, type WebhookTarget } from './webhooks.js';

const START_DEADLINE_MS = 180_000;
const CALL_DEADLINE_MS = 120_000;
const START_ATTEMPTS = 3;

/** What a control plane runs, and what it has installed from the start. */
export interface ControlPlaneOptions {
  /** Installed and served before the control plane is handed over. */
  crds?: CrdSource[];
  /** Such as `1.30.3`. Default: `CRDGEN_KUBERNETES_VERSION`, else 1.34.3. */
  version?: string;
  /** Also runs kube-controller-manager, which collects owned objects and empties deleted namespaces. */
  controllerManager?: boolean;
  /** Further flags for kube-apiserver. They come last, so they win. */
  apiServerArgs?: string[];
}

/**
 * Starts etcd and kube-apiserver on free loopback ports, and resolves once `crds` are served. They end with `stop()`,
 * or else with this process, however that ends. It rejects with a `BinariesUnavailableError` if the programs can be
 * neither found nor installed.
 *
 * @example
 * ```ts
 * import { connect } from 'crdgen/runtime';
 * import { startControlPlane } from 'crdgen/testing';
 *
 * const plane = await startControlPlane({ crds: ['generated/crds'] });
 * const connection = await connect({ kubeconfig: plane.kubeconfig });
 * await plane.stop();
 * ```
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  return ControlPlane.start(await findBinaries(options.version), options);
}

/** A running etcd and kube-apiserver, with their own ports and folder. There is no kubelet, so no Pod runs. */
export class ControlPlane {
  readonly url: string;
  readonly etcdUrl: string;
  /** A bearer token in `system:masters`. */
  readonly token = randomBytes(16).toString('hex');
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** Holds the data and each program's log, and is removed at the end. */
  readonly folder: string;
  readonly caFile: string;

  private readonly sandbox = new Sandbox();
  private readonly agent = new https.Agent({ keepAlive: true });
  private apiServer: Program | undefined;
  private webhookEnvironment: WebhookEnvironment | undefined;
  private webhookConnection: Connection | undefined;
  private webhookServer: WebhookServer | undefined;
  private kubeconfigCount = 0;
  private isStopped = false;

  private constructor(
    /** The folder that holds `kubectl` and the other programs. */
    readonly binaries: string,
    private readonly ports: { api: number; etcd: number; etcdPeer: number },
    private readonly options: ControlPlaneOptions,
  ) {
    this.url = `https://127.0.0.1:${ports.api}`;
    this.etcdUrl = `http://127.0.0.1:${ports.etcd}`;
    this.folder = this.sandbox.folder;
    this.caFile = path.join(this.folder, 'certs', 'apiserver.crt');
    this.kubeconfig = this.writeKubeconfig();
  }

  /** Another process may take a port between our finding it free and the server's listening on it. */
  static async start(binaries: string, options: ControlPlaneOptions): Promise<ControlPlane> {
    for (let attempt = 1; ; attempt++) {
      const ports = { api: await freePort(), etcd: await freePort(), etcdPeer: await freePort() };
      const plane = new ControlPlane(binaries, ports, options);
      try {
        await plane.startPrograms();
        return plane;
      } catch (error) {
        await plane.stop();
        if (attempt === START_ATTEMPTS || !String(error).includes('address already in use')) throw error;
      }
    }
  }

  /** The PEM text that verifies the API server. It stays the same over restarts. */
  get ca(): string {
    return fs.readFileSync(this.caFile, 'utf8');
  }

  /** Installs or updates CRDs, and waits until their kinds are served. */
  installCrds(...sources: CrdSource[]): Promise<void> {
    return installCrds(this, sources);
  }

  /**
   * Has the API server call these webhooks on loopback, in place of any that were routed before. Give the result
   * to the process that serves them, as environment variables.
   */
  async routeWebhooks(webhooks: readonly WebhookTarget[]): Promise<WebhookEnvironment> {
    this.webhookEnvironment ??= await createWebhookEnvironment(this);
    await routeWebhooks(this, webhooks, this.webhookEnvironment);
    return this.webhookEnvironment;
  }

  /** Routes these webhooks and serves them from this process, until the next call or `stop()`. */
  async serveWebhooks(
    webhooks: readonly Webhook[],
    options: { log?: Logger; connection?: Connection } = {},
  ): Promise<void> {
    await this.webhookServer?.close();
    this.webhookEnvironment ??= await createWebhookEnvironment(this);
    const {
      CRDGEN_WEBHOOK_CERT_DIR: certDir,
      CRDGEN_BIND_ADDRESS: host,
      CRDGEN_WEBHOOK_PORT: port,
    } = this.webhookEnvironment;
    const { log, connection = (this.webhookConnection ??= await connect({ kubeconfig: this.kubeconfig })) } = options;
    this.webhookServer = await startWebhookServer({ webhooks, certDir, host, port: Number(port), log, connection });
    await this.routeWebhooks(webhooks);
  }

  /** Installs the generated roles, and connects with only the rights that the deployed operator has. */
  async connectAsOperator({ rbac, namespace }: OperatorOptions = {}): Promise<Connection> {
    return connect({ kubeconfig: this.writeKubeconfig({ token: await operatorToken(this, rbac), namespace }) });
  }

  /** Runs kubectl as the administrator and gives its output. A failure rejects with kubectl's message. */
  kubectl(args: string[], { input, cwd }: { input?: string; cwd?: string } = {}): Promise<string> {
    const env = { ...process.env, KUBECONFIG: this.kubeconfig, KUBECACHEDIR: path.join(this.folder, 'kubectl') };
    const settings = { env, cwd, timeout: CALL_DEADLINE_MS, maxBuffer: 1 << 28 };
    return new Promise((resolve, reject) => {
      const child = execFile(path.join(this.binaries, 'kubectl'), args, settings, (error, stdout, stderr) => {
        if (error) reject(new Error(`kubectl ${args.join(' ')} failed: ${stderr.trim() || error.message}`));
        else resolve(stdout);
      });
      child.stdin?.on('error', () => {}).end(input); // kubectl need not read its input.
    });
  }

  /** One HTTP call, with no retry, which resolves whatever the status. A string body is sent as it is. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into answers freely
  async request<Body = any>(
    method: string,
    urlPath: string,
    body?: unknown,
    { contentType, token = this.token }: RawRequestOptions = {},
  ): Promise<RawResponse<Body>> {
    const payload = body === undefined || typeof body === 'string' ? body : stringifyJson(body);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'),
      'content-length': Buffer.byteLength(payload ?? ''),
    };
    const settings = { method, headers, agent: this.agent, ca: this.ca, signal: AbortSignal.timeout(CALL_DEADLINE_MS) };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      https.request(`${this.url}${urlPath}`, settings, resolve).on('error', reject).end(payload);
    });
    const answer = await readAll(response);
    const isJson = response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode ?? 0, body: (isJson ? JSON.parse(answer) : answer) as Body };
  }

  /** Writes a kubeconfig for another identity, address (a proxy's, say) or namespace, and gives its path. */
  writeKubeconfig({ token = this.token, url = this.url, namespace = 'default' } = {}): string {
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'crdgen', cluster: { server: url, 'certificate-authority': this.caFile } }],
      users: [{ name: 'crdgen', user: { token } }],
      contexts: [{ name: 'crdgen', context: { cluster: 'crdgen', user: 'crdgen', namespace } }],
      'current-context': 'crdgen',
    };
    const suffix = this.kubeconfigCount++ || '';
    return this.sandbox.write(`kubeconfig${suffix}`, JSON.stringify(kubeconfig, null, 2));
  }

  /** Kills the API server as a crash would. etcd keeps the data. */
  async killApiServer(): Promise<void> {
    await this.apiServer?.kill();
    this.agent.destroy();
  }

  /** Starts the API server on its old address, killing it first if it runs, and waits until it is ready. */
  async restartApiServer(): Promise<void> {
    await this.killApiServer();
    if (this.isStopped) throw new Error('The control plane has been stopped.');
    await this.startApiServer();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.agent.destroy();
    this.webhookConnection?.close();
    await Promise.all([this.webhookServer?.close(), this.sandbox.close()]);
  }

  private async startPrograms(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    this.sandbox.write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    this.sandbox.write('tokens.csv', `${this.token},admin,admin,system:masters\n`);

    await this.startEtcd();
    await this.startApiServer();
    await this.installCrds(...(this.options.crds ?? []));
    // After the CRDs, since the garbage collector looks for new kinds only every 30 seconds.
    if (this.options.controllerManager) this.startControllerManager();
  }

  private async startEtcd(): Promise<void> {
    const peerUrl = `http://127.0.0.1:${this.ports.etcdPeer}`;
    const etcd = this.sandbox.start(path.join(this.binaries, 'etcd'), [
      '--data-dir=etcd',
      `--listen-client-urls=${this.etcdUrl}`,
      `--advertise-client-urls=${this.etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      '--unsafe-no-fsync',
    ]);
    // Its own log, because an answer on the port could come from another etcd that took it first.
    await waitUntil(etcd, () => etcd.log().includes('ready to serve client requests'));
  }

  private async startApiServer(): Promise<void> {
    const { api } = this.ports;
    this.apiServer = this.sandbox.start(path.join(this.binaries, 'kube-apiserver'), [
      `--etcd-servers=${this.etcdUrl}`,
      `--cert-dir=${path.dirname(this.caFile)}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      `--secure-port=${api}`,
      '--endpoint-reconciler-type=none',
      '--service-account-key-file=service-accounts.key',
      '--service-account-signing-key-file=service-accounts.key',
      '--service-account-issuer=https://localhost',
      '--token-auth-file=tokens.csv',
      '--authorization-mode=RBAC',
      // On loopback, so that a Service can be served from this machine; by port, so that no two planes share an IP.
      `--service-cluster-ip-range=127.${api >> 8}.${api & 0xff}.0/24`,
      // Nothing here would make the default ServiceAccount that this plugin demands of each Pod.
      '--disable-admission-plugins=ServiceAccount',
      ...(this.options.apiServerArgs ?? []),
    ]);
    const answers = async (urlPath: string): Promise<boolean> => (await this.request('GET', urlPath)).status === 200;
    await waitUntil(this.apiServer, async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'));
  }

  private startControllerManager(): void {
    const file = path.join(this.binaries, 'kube-controller-manager');
    if (!fs.existsSync(file)) throw new Error(`There is no kube-controller-manager in ${this.binaries}.`);
    this.sandbox.start(file, [
      `--kubeconfig=${this.kubeconfig}`,
      '--controllers=garbage-collector-controller,namespace-controller',
      '--leader-elect=false',
      '--secure-port=0',
    ]);
  }
}

async function waitUntil(program: Program, isReady: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + START_DEADLINE_MS;
  while (program.isRunning && performance.now() < deadline) {
    try {
      if (await isReady()) return;
    } catch {
      // It is not listening yet.
    }
    await sleep(100);
  }
  throw program.failure();
}
