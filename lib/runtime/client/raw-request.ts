// Calls by path, for whatever a kind's client does not cover.
import { http } from '../node-http.js';
import type { Resource } from '../resource.js';
import { hasCode } from './errors.js';
import { encodeJson } from './json.js';
import { groupVersionPath, withQuery } from './paths.js';
import type { Session } from './resource-reader.js';
import type { Request } from './transport.js';
import type { CallOptions, Method, RequestOptions } from './types.js';

/** A request with the session's deadline, signal and guard. */
export function requestIn(session: Session, method: Method, path: string, options: RequestOptions): Request {
  if (!/^\/[!-~]*$/.test(path)) throw new TypeError(`The path "${path}" must start with "/", and be URL-encoded.`);
  const { body, contentType = method === 'PATCH' ? 'application/merge-patch+json' : undefined } = options;
  const accept = options.accept ?? 'application/json, */*';
  // Node checks them only for HTTP/1.1.
  http.validateHeaderValue('accept', accept);
  http.validateHeaderValue('content-type', contentType ?? '');
  return {
    method,
    path: withQuery(path, options.query ?? {}),
    body: body === undefined || typeof body === 'string' || body instanceof Uint8Array ? body : encodeJson(body),
    contentType,
    accept,
    signals: [session.signal, options.signal].filter((signal) => signal !== undefined),
    deadline: performance.now() + (options.timeoutMs ?? session.timeoutMs),
    guard: session.guard,
  };
}

export async function rawRequest(
  session: Session,
  method: Method,
  path: string,
  options: RequestOptions & { stream?: boolean | undefined } = {},
): Promise<unknown> {
  const request = requestIn(session, method, path, options);
  return options.stream ? session.transport.stream(request) : session.transport.content(request);
}

/** By discovery, which every account may read. */
export async function serves(session: Session, resource: Resource, options: CallOptions = {}): Promise<boolean> {
  try {
    const answer = await session.transport.json(requestIn(session, 'GET', groupVersionPath(resource), options));
    return (
      (answer as { resources?: { name: string }[] }).resources?.some(({ name }) => name === resource.plural) ?? false
    );
  } catch (error) {
    if (hasCode(error, 404)) return false;
    throw error;
  }
}
