// What a `defineController` call declares, as far as it can be read without running it.
import type { Resource } from '../../lib/runtime/resource.js';
import type { Diagnostic } from './diagnostic.js';

export type DeclaredResource = Pick<Resource, 'group' | 'plural' | 'scope'> & { hasStatus: boolean };

export interface DeclaredController {
  for: DeclaredResource;
  owns: DeclaredResource[];
  watches: DeclaredResource[];
  uses: { resource: DeclaredResource; subresource: string | undefined; verbs: string[] }[];
  hasFinalizer: boolean;
  recordsEvents: boolean;
  /** A `defineMigration` call, which gives a task and declares only `for`. */
  isMigration?: boolean;
  /** Where the wiring imports it from. Absent if it is made inside a function, which the entry point calls. */
  exported?: { file: string; name: string };
}

export interface FoundControllers {
  controllers: DeclaredController[];
  diagnostics: Diagnostic[];
  /** Every file that was read, for `--watch`. */
  files: string[];
}
