import type { Resource } from '../resource.js';
import { findAccess, type AccessOptions } from './config/find-access.js';
import { rawRequest, serves } from './raw-request.js';
import { ResourceClient } from './resource-client.js';
import type { Session } from './resource-reader.js';
import { Transport } from './transport.js';
import type { CallOptions, Client, Connection, Method, RequestOptions } from './types.js';

const DEFAULT_TIMEOUT_MS = 30_000;

/** Where `connect()` finds credentials, and the defaults of the connection's calls. */
export interface ConnectOptions extends AccessOptions {
  /** For calls that name none. Defaults to the context's, or the Pod's. */
  namespace?: string | undefined;
  /** Each call's deadline. Defaults to 30 seconds. */
  timeoutMs?: number | undefined;
  /** Who owns the fields that are written. Defaults to `crdgen`. */
  fieldManager?: string | undefined;
  /** Gets the server's warnings, such as that a version is deprecated. */
  onWarning?: ((message: string) => void) | undefined;
}

/**
 * Finds credentials as kubectl does: in the `kubeconfig` option, else `KUBECONFIG`, else `~/.kube/config`, else the
 * Pod's service account. It throws a `ConfigError` if there are none, or if the first that it finds are unusable.
 * Nothing is sent until the first call.
 *
 * @example
 * ```ts
 * import { ConfigMap } from 'crdgen/k8s/core/v1';
 * import { connect } from 'crdgen/runtime';
 *
 * const connection = await connect({ namespace: 'shop' });
 * const { data } = await connection.client(ConfigMap).get('settings');
 * ```
 */
export async function connect(options: ConnectOptions = {}): Promise<Connection> {
  const env = options.env ?? process.env;
  const access = await findAccess(options, env);
  const transport = await Transport.open(access, env);
  transport.onWarning = options.onWarning;
  return new SessionConnection({
    transport,
    namespace: options.namespace ?? access.namespace,
    timeoutMs: options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    fieldManager: options.fieldManager ?? 'crdgen',
  });
}

export class SessionConnection implements Connection {
  readonly server: string;
  readonly namespace: string;
  /** Private, so that logging a connection shows no credentials. */
  readonly #session: Session;

  static sessionOf(connection: Connection): Session {
    if (#session in connection) return connection.#session;
    throw new TypeError('The connection must come from connect(), in the same copy of crdgen.');
  }

  constructor(session: Session) {
    this.server = session.transport.server;
    this.namespace = session.namespace;
    this.#session = session;
  }

  client<R extends Resource>(resource: R): Client<R> {
    return new ResourceClient(this.#session, resource) as unknown as Client<R>;
  }

  request<Answer>(method: Method, path: string, options?: RequestOptions): Promise<Answer> {
    return rawRequest(this.#session, method, path, options) as Promise<Answer>;
  }

  serves(resource: Resource, options?: CallOptions): Promise<boolean> {
    return serves(this.#session, resource, options);
  }

  close(): void {
    this.#session.transport.close();
  }
}
