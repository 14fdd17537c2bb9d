// What sending a request means, whichever version of HTTP carries it.
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { Credential } from './config/credentials.js';

export interface Message {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body: string | Uint8Array | undefined;
  credential: Credential;
}

export interface Receiver {
  onResponse(code: number, headers: IncomingHttpHeaders, body: Readable): void;
  /** Before the response, or while its body is read. `wasSent` is false where the server cannot have acted. */
  onError(error: NodeJS.ErrnoException, wasSent?: boolean): void;
}

/** Gives up a request that is under way. */
export type Cancel = () => void;

/** The code of a request that the server turned away unread. */
export const REFUSED_STREAM = 'EREFUSEDSTREAM';
