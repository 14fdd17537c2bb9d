import { isJsonObject } from '../../core/json.js';

/** One of the server's complaints about a request, usually about one field. */
export interface StatusCause {
  field?: string;
  reason?: string;
  message?: string;
}

/** The body of the server's error responses. */
export interface Status {
  code: number;
  reason?: string;
  message?: string;
  details?: {
    name?: string;
    group?: string;
    kind?: string;
    uid?: string;
    causes?: StatusCause[];
    retryAfterSeconds?: number;
  };
}

/**
 * The server refused a request. Tell refusals apart by `reason`; `causes` names the fields at fault.
 *
 * @example
 * ```ts
 * import { Namespace } from 'crdgen/k8s/core/v1';
 * import { ApiError, connect } from 'crdgen/runtime';
 *
 * try {
 *   await (await connect()).client(Namespace).create({ metadata: { name: 'shop' } });
 * } catch (error) {
 *   if (!(error instanceof ApiError && error.reason === 'AlreadyExists')) throw error;
 * }
 * ```
 */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** Not `code`, which tools expect to be text. */
  readonly statusCode: number;
  /** The server's word for it, such as `NotFound`, `Conflict`, `Invalid` or `Forbidden`. */
  readonly reason: string;
  readonly causes: readonly StatusCause[];
  /** Not `details`: uvu takes that for text, and then drops the failure and the rest of the suite. */
  readonly statusDetails: NonNullable<Status['details']>;

  constructor(status: Status) {
    super(status.message || `The API server answered ${status.code}.`);
    this.statusCode = status.code;
    this.reason = status.reason || 'Unknown';
    this.statusDetails = status.details ?? {};
    this.causes = this.statusDetails.causes ?? [];
  }
}

/** No usable answer came: the connection failed, or the deadline passed. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  /** Node's code, such as `ECONNREFUSED`. A missed deadline is `ETIMEDOUT`. */
  readonly code: string;
  /** True for a write that was sent, which the server may or may not have carried out. */
  readonly mayHaveHappened: boolean;

  constructor(message: string, code: string, mayHaveHappened = false) {
    super(mayHaveHappened ? `${message} The write may have happened.` : message);
    this.code = code;
    this.mayHaveHappened = mayHaveHappened;
  }
}

/** Credentials or settings are missing or wrong. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}

export function hasCode(error: unknown, code: number): error is ApiError {
  return error instanceof ApiError && error.statusCode === code;
}

/** A 404 that names an object. One for a kind that the server does not serve names none. */
export function isMissingObject(error: unknown): error is ApiError {
  return hasCode(error, 404) && error.statusDetails.name !== undefined;
}

/** Whether a write that failed in this way may have been carried out. An aborted one may. */
export function mayHaveHappened(error: unknown): boolean {
  if (error instanceof ApiError) return error.statusCode >= 500 && error.statusCode !== 503;
  return !(error instanceof ConnectionError) || error.mayHaveHappened;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const REASONS: Record<number, string> = {
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
};
const QUOTED_BODY_LENGTH = 200;

/** Proxies, and the server's own outer layers, answer with text instead of a Status. */
export function errorFromResponse(code: number, body: string, retryAfter: string | undefined): ApiError {
  const status = statusIn(body) ?? {
    reason: REASONS[code],
    message: `The API server answered ${code}: ${body.trim().slice(0, QUOTED_BODY_LENGTH) || '(no body)'}`,
  };
  const seconds = secondsIn(retryAfter);
  const wait = seconds >= 0 ? { retryAfterSeconds: seconds } : {};
  return new ApiError({ ...status, code, details: { ...wait, ...status.details } });
}

/** `Retry-After` is a number of seconds, or a date. NaN if it is neither. */
function secondsIn(retryAfter = ''): number {
  if (/^[\d.]+$/.test(retryAfter)) return Number(retryAfter);
  return Math.max(0, Math.ceil((Date.parse(retryAfter) - Date.now()) / 1000));
}

function statusIn(body: string): Partial<Status> | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return isJsonObject(value) && value.kind === 'Status' ? value : undefined;
  } catch {
    return undefined;
  }
}
