// Typed calls on subresources. `crdgen build` grants each one's permission to an operator that mentions it.
import type { ObjectKey } from '../meta.js';
import type { Resource } from '../resource.js';
import { SessionConnection } from './connect.js';
import { hasCode } from './errors.js';
import { objectPath } from './paths.js';
import { requestIn } from './raw-request.js';
import type { CallOptions, Connection, DeleteOptions } from './types.js';

/** Which part of a Pod's log to read. `container` may be left out if there is only one. */
export interface LogsOptions extends CallOptions {
  container?: string | undefined;
  /** The log of the container's last run. */
  previous?: boolean | undefined;
  sinceSeconds?: number | undefined;
  sinceTime?: string | undefined;
  tailLines?: number | undefined;
  limitBytes?: number | undefined;
  timestamps?: boolean | undefined;
}

/** Where a command runs, and what it reads. `container` may be left out if there is only one. */
export interface ExecOptions extends CallOptions {
  container?: string | undefined;
  stdin?: string | Uint8Array | undefined;
}

/** What a command printed, and how it ended. */
export interface ExecResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Who a token is for, how long it lasts, and the Pod, Secret or Node that it dies with. */
export interface TokenOptions extends CallOptions {
  audiences?: readonly string[] | undefined;
  expirationSeconds?: number | undefined;
  boundObjectRef?: { apiVersion: string; kind: string; name: string; uid?: string } | undefined;
}

type Named = string | ObjectKey;

const CORE = { group: '', version: 'v1', scope: 'Namespaced', subresources: [] } as const;
const PODS: Resource = { ...CORE, kind: 'Pod', plural: 'pods' };
const ACCOUNTS: Resource = { ...CORE, kind: 'ServiceAccount', plural: 'serviceaccounts' };

function keyOf(target: Named): ObjectKey {
  return typeof target === 'string' ? { name: target } : target;
}

function pathOf(connection: Connection, resource: Resource, target: Named, subresource: string): string {
  const { name, namespace = connection.namespace } = keyOf(target);
  return `${objectPath(resource, namespace, name)}/${subresource}`;
}

/**
 * A container's log so far.
 *
 * @example
 * ```ts
 * import { connect, podLogs } from 'crdgen/runtime';
 *
 * console.log(await podLogs(await connect(), 'web-0', { tailLines: 20 }));
 * ```
 */
export async function podLogs(connection: Connection, pod: Named, options: LogsOptions = {}): Promise<string> {
  const { signal, timeoutMs, ...query } = options;
  const path = pathOf(connection, PODS, pod, 'log');
  return (await connection.request<string | undefined>('GET', path, { signal, timeoutMs, query })) ?? '';
}

/** The lines of a container's log as they are written, until it ends. The deadline applies to connecting. */
export async function* followPodLogs(
  connection: Connection,
  pod: Named,
  { signal, timeoutMs, ...query }: LogsOptions = {},
): AsyncGenerator<string, void> {
  const path = pathOf(connection, PODS, pod, 'log');
  const options = { signal, timeoutMs, query: { ...query, follow: true }, stream: true } as const;
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of await connection.request('GET', path, options)) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
  if (rest) yield rest;
}

/**
 * Runs a command in a container, with no shell, and waits for its end. A command that fails gives its `exitCode` and
 * does not throw. The deadline covers the whole run.
 */
export async function execInPod(
  connection: Connection,
  pod: Named,
  command: readonly string[],
  { signal, timeoutMs, container, stdin }: ExecOptions = {},
): Promise<ExecResult> {
  if (!Array.isArray(command) || command.length === 0) {
    throw new TypeError("A command is a list of a program and its arguments, such as ['ls', '-l'].");
  }
  const session = SessionConnection.sessionOf(connection);
  const query = { command, container, stdin: stdin === undefined ? undefined : true, stdout: true, stderr: true };
  // As a POST, it counts as a write, and is never repeated once it may have run.
  const request = requestIn(session, 'POST', pathOf(connection, PODS, pod, 'exec'), { signal, timeoutMs, query });
  const { runCommand } = await import('./exec.js');
  return runCommand(session.transport, request, stdin);
}

/** Deletes a Pod if its disruption budgets allow it, and gives `false` at once if they do not. */
export async function evictPod(connection: Connection, pod: Named, options: DeleteOptions = {}): Promise<boolean> {
  const { signal, timeoutMs, dryRun, ...rest } = options;
  const deleteOptions = { ...rest, dryRun: dryRun ? ['All'] : undefined };
  const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: keyOf(pod).name }, deleteOptions };
  const session = SessionConnection.sessionOf(connection);
  const request = requestIn(session, 'POST', pathOf(connection, PODS, pod, 'eviction'), { signal, timeoutMs, body });
  try {
    await session.transport.json({ ...request, isFinal: isOverBudget });
    return true;
  } catch (error) {
    if (isOverBudget(error)) return false;
    throw error;
  }
}

function isOverBudget(error: unknown): boolean {
  return hasCode(error, 429) && error.causes.some(({ reason }) => reason === 'DisruptionBudget');
}

/** A new token of a ServiceAccount. The server may shorten its life, so go by `expirationTimestamp`. */
export async function serviceAccountToken(
  connection: Connection,
  account: Named,
  { signal, timeoutMs, ...spec }: TokenOptions = {},
): Promise<{ token: string; expirationTimestamp: string }> {
  type Answer = { status: { token: string; expirationTimestamp: string } };
  const path = pathOf(connection, ACCOUNTS, account, 'token');
  return (await connection.request<Answer>('POST', path, { signal, timeoutMs, body: { spec } })).status;
}
