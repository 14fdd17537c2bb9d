// What a reader finds in a source: one version of one kind.
import type { CrdConversion, PrinterColumn, ScaleSubresource, Scope } from '../../lib/validator/crd.js';
import type { Diagnostic, SourceLocation } from './diagnostic.js';
import type { SourceSchema } from './schema.js';

/** A column of the resource. Without a type, it gets that of the field that its path names. */
export type HeaderColumn = Pick<PrinterColumn, 'name' | 'jsonPath'> & Partial<PrinterColumn>;

export type ConversionWebhook = NonNullable<CrdConversion['webhook']>;

/** The resource tags of a TypeScript source, or the `x-crd` header of a JSON Schema. Nothing is defaulted yet. */
export interface ResourceHeader {
  apiVersion: string;
  kind: string;
  listKind?: string;
  plural?: string;
  singular?: string;
  shortNames?: string[];
  categories?: string[];
  scope?: Scope;
  storage?: boolean;
  served?: boolean;
  /** A string is the warning that clients see. */
  deprecated?: boolean | string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  printColumns?: HeaderColumn[];
  ageColumn?: boolean;
  statusSubresource?: boolean;
  scale?: ScaleSubresource;
  selectableFields?: string[];
  conversion?: 'webhook';
  /** Another program's webhook converts between the versions. */
  conversionWebhook?: ConversionWebhook;
}

export interface ResourceSource {
  header: ResourceHeader;
  at: SourceLocation;
  /** Where each part of the header was written. The nth entry of a list is under, say, `printColumns/n`. */
  headerAt: Record<string, SourceLocation>;
  /** The whole object. `apiVersion`, `kind` and `metadata` are there only where the source constrains them. */
  schema: SourceSchema;
}

export interface ReadResult {
  resources: ResourceSource[];
  diagnostics: Diagnostic[];
  /** Every file that was read or looked for, imports included, for `--watch`. */
  files: string[];
}
