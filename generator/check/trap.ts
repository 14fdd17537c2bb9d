import type { JsonPath } from '../../lib/core/json.js';
import type { TrapCode } from './codes.js';

export interface Trap {
  code: TrapCode;
  /** Into the CRD. */
  path: JsonPath;
  message: string;
  hint: string;
}

/** The path of a version's schema in its CRD. */
export function schemaPath(versionIndex: number): JsonPath {
  return ['spec', 'versions', versionIndex, 'schema', 'openAPIV3Schema'];
}

/** Puts traps that were found within a part of the CRD at their full paths. */
export function within(prefix: JsonPath, traps: Trap[]): Trap[] {
  return traps.map((trap) => ({ ...trap, path: [...prefix, ...trap.path] }));
}
