// What the files of admission webhooks declare, as far as it can be read without running them.
import type { Operation } from '../../lib/runtime/webhook/configuration.js';
import type { DeclaredController } from './controller.js';

export interface DeclaredHandlers {
  /** By the stub's path. A webhook that is not here is called for every operation. */
  operations: ReadonlyMap<string, readonly Operation[]>;
  /** The calls that webhooks make to the API server. */
  uses: DeclaredController['uses'];
}

export const UNREAD_HANDLERS: DeclaredHandlers = { operations: new Map(), uses: [] };
