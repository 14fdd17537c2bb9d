// What a conversion's file says, as far as it can be read without running it.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { singularOf, type Api } from './api.js';
import type { SourceLocation } from './diagnostic.js';

export interface ConversionHandler {
  /** `unwritten` only throws, and `pass-through` gives back what it gets. */
  sort: 'written' | 'pass-through' | 'unwritten';
  at: SourceLocation;
}

export interface FoundConversion {
  /** The CRD's name. */
  crd: string;
  /** The version whose folder the file is in. */
  folder: string;
  at: SourceLocation;
  /** The versions of `for` and `storage`. Absent if only running the file would tell. */
  versions?: [string, string] | undefined;
  /** A version that it imports, and that the kind no longer has. */
  goneVersion?: string | undefined;
  toStorage?: ConversionHandler | undefined;
  fromStorage?: ConversionHandler | undefined;
}

/** A conversion that the build wires. */
export interface Link {
  /** The version whose folder the file is in. */
  folder: string;
  /** Those of `for` and `storage`. */
  versions: [string, string];
  /** Absent for a stub that is yet to be written. */
  found?: FoundConversion | undefined;
  /** Whether a new stub would pass objects through. */
  startsAsPassThrough?: boolean;
  /** The file that is there links other versions than these. */
  isBlocked?: boolean;
}

export type Links = ReadonlyMap<Api, readonly Link[]>;

/** Beside the output folder, and without an extension. */
export function conversionStubPath(crd: CustomResourceDefinition, version: string): string {
  return `webhooks/${crd.spec.group}/${version}/${singularOf(crd)}.conversion`;
}

/** Warnings that let work go on, but mean that the project must not be deployed. */
export const FAILS_CHECK = new Set(['conversion-unwritten', 'conversion-outgrown', 'version-not-served']);
