// What the admission and conversion protocols share.
import { inspect } from 'node:util';
import type { JsonObject } from '../../core/json.js';
import type { Logger } from '../log.js';

/** The request is not one that an API server would send. */
export class BadRequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Call {
  readonly log: Logger;
  readonly signal: AbortSignal;
  /** Runs users' code, and rejects if it has not finished when the answer is due. */
  withinDeadline<T>(work: () => T | Promise<T>): Promise<T>;
}

export interface Reply {
  apiVersion: string;
  kind: string;
  response: object;
}

export interface Route {
  apiVersion: string;
  kind: string;
  maxBodyBytes: number;
  /** How long the API server waits, where its URL does not say. */
  timeoutSeconds: number;
  /** For a review that is too large to be held as one value and one text. Default: plain JSON. */
  codec?: { decode(body: Buffer): unknown; encode(review: Reply): Buffer[] };
  /** From a review's `request` to its `response`, without the `uid`. */
  answer(request: JsonObject, call: Call): Promise<object>;
}

export function causeOf(error: unknown): string {
  if (error instanceof Error) return error.message || error.name;
  return typeof error === 'string' ? error : inspect(error);
}
