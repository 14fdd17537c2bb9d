// A schema of zod or its kin: what the TypeScript reader asks to have run, and what it gets back.
import type { Diagnostic, SourceLocation } from './diagnostic.js';
import type { SourceSchema } from './schema.js';

/** A value that a module holds. */
export interface Constant {
  /** The file that declares it, or that imports it from `specifier`. */
  file: string;
  /** For a constant of a package or of compiled code. */
  specifier?: string;
  /** Its name among the exports or else in the file, and then the properties that lead to the schema. */
  path: [string, ...string[]];
  isExported: boolean;
}

export interface Wanted {
  constant: Constant;
  /** What generated code calls its type. */
  name: string;
  /** Where the field with these names on its way is written, or else the nearest that is known. */
  locate(fields: string[]): SourceLocation;
}

export interface Outcome {
  /** Absent if a diagnostic is an error. */
  schema?: SourceSchema;
  diagnostics: Diagnostic[];
}
