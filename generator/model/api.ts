// What checks and emitters work on: one finished CRD.
import type { CrdVersion, CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { JsonPath } from '../../lib/core/json.js';
import type { SourceLocation } from './diagnostic.js';
import type { LoweredSchema } from './schema.js';

/** Never changed once made: `--watch` reuses the work done for an `Api` that it has seen before. */
export interface Api {
  /** `names.singular` and `names.listKind` are always set. */
  crd: CustomResourceDefinition;
  /** False for a CRD manifest given as a source, which is somebody else's API. */
  ours: boolean;
  /** A source gives the address of a conversion webhook that another program serves. */
  isConvertedElsewhere?: boolean;
  /** The source of the value at `path` in the CRD, or of the nearest thing around it. */
  locate(path: JsonPath): SourceLocation;
}

export function schemaOf(version: CrdVersion): LoweredSchema {
  return version.schema.openAPIV3Schema;
}

export function singularOf(crd: CustomResourceDefinition): string {
  return crd.spec.names.singular ?? crd.spec.names.kind.toLowerCase();
}

export function storageVersionOf(crd: CustomResourceDefinition): CrdVersion | undefined {
  return crd.spec.versions.find((version) => version.storage);
}

/** Whether this project serves the kind's conversion webhook. */
export function isConvertedByUs({ crd, ours, isConvertedElsewhere }: Api): boolean {
  return ours && !isConvertedElsewhere && crd.spec.conversion?.strategy === 'Webhook';
}
