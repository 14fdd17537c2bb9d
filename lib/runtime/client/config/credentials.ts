import { ConfigError } from '../errors.js';
import { readPem, readTextFile, type Access, type Environment, type UserEntry } from './access.js';

/** The kubelet replaces a token minutes before it expires. */
export const FILE_REREAD_MS = 60_000;

export interface Credential {
  authorization?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  /** By the wall clock. */
  expiresAt: number;
}

/** Keeps a user's current credential, and fetches the next when it expires or the server refuses it. */
export class Credentials {
  readonly #access: Access;
  readonly #env: Environment;
  readonly #closed: AbortSignal;
  #latest: Credential | undefined;
  #loading: Promise<Credential> | undefined;

  constructor(access: Access, env: Environment, closed: AbortSignal) {
    this.#access = access;
    this.#env = env;
    this.#closed = closed;
  }

  get current(): Credential | undefined {
    return this.#latest && Date.now() < this.#latest.expiresAt ? this.#latest : undefined;
  }

  /** Concurrent callers share one run of a plugin. */
  load(): Promise<Credential> {
    this.#loading ??= this.#fetch()
      .then((credential) => (this.#latest = credential))
      .finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  async #fetch(): Promise<Credential> {
    const { user, cluster } = this.#access;
    // Like kubectl, send no credentials where anyone on the way could read them.
    if (!cluster.server?.startsWith('https:')) return { expiresAt: Infinity };

    let stored: Credential;
    try {
      stored = readStored(user);
    } catch (error) {
      // A file may be gone for a moment while it is replaced.
      if (this.#latest) return this.#latest;
      throw error;
    }
    if (stored.authorization || stored.cert) return stored;
    if (!user.exec) throw new ConfigError(`No credentials: ${this.#access.origin} ${whatIsMissing(user)}`);

    const { runExecPlugin } = await import('./exec-plugin.js');
    const answer = await runExecPlugin(user.exec, cluster, this.#env, this.#closed);
    return {
      authorization: answer.token && bearer(answer.token),
      cert: answer.clientCertificateData,
      key: answer.clientKeyData,
      expiresAt: Date.parse(answer.expirationTimestamp ?? '') || Infinity,
    };
  }
}

export function isSameCredential(a: Credential, b: Credential): boolean {
  return a.authorization === b.authorization && a.cert === b.cert;
}

export function impersonationHeaders(user: UserEntry): Record<string, string | string[]> {
  const headers: Record<string, string | string[]> = {};
  if (user.as) headers['impersonate-user'] = user.as;
  if (user['as-uid']) headers['impersonate-uid'] = user['as-uid'];
  if (user['as-groups']?.length) headers['impersonate-group'] = user['as-groups'];
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values;
  }
  // HTTP/2 would cut a wide character down to a byte, and so ask for another user.
  for (const [name, value] of Object.entries(headers)) {
    if (/[()]/.test(name) || /[^\t\x20-\x7e\x80-\xff]/.test(String(value))) {
      throw new ConfigError(`The header ${name} has characters that HTTP cannot carry.`);
    }
  }
  return headers;
}

function readStored(user: UserEntry): Credential {
  const cert = readPem(user['client-certificate-data'], user['client-certificate'], 'the client certificate');
  const key = readPem(user['client-key-data'], user['client-key'], 'the client key');
  if (cert && !key) throw new ConfigError('The client certificate comes without its key.');
  return { authorization: storedAuthorization(user), cert, key, expiresAt: Date.now() + FILE_REREAD_MS };
}

function storedAuthorization(user: UserEntry): string | undefined {
  try {
    if (user.tokenFile) return bearer(readToken(user.tokenFile));
  } catch (error) {
    // Like kubectl, fall back on a token that stands beside the file's name.
    if (!user.token) throw error;
  }
  const token = user.token || user['auth-provider']?.config?.['id-token'];
  if (token) return bearer(token);
  return user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`;
}

function readToken(file: string): string {
  const token = readTextFile(file, 'the token file').trim();
  if (!token) throw new ConfigError(`No credentials: the token file ${file} is empty.`);
  return token;
}

function bearer(token: string): string {
  const trimmed = String(token).trim();
  if (/[^\x20-\x7e]/.test(trimmed)) throw new ConfigError('The token has characters that HTTP cannot carry.');
  return `Bearer ${trimmed}`;
}

function whatIsMissing(user: UserEntry): string {
  const provider = user['auth-provider']?.name;
  return provider
    ? `uses the auth-provider "${provider}", which is not supported. Use an exec plugin.`
    : 'has no token, client certificate or exec plugin.';
}
