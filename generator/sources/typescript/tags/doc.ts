// What the doc comments of one declaration say, and what a row of the tag table looks like.
import type { Diagnostic, SourceLocation } from '../../../model/diagnostic.js';
import type { ResourceHeader } from '../../../model/resource.js';
import type { SourceSchema } from '../../../model/schema.js';

export interface Tag {
  name: string;
  /** As written, without the comment's margin. */
  argument: string;
  at: SourceLocation;
}

/** The types that a tag can sit on. */
export type Fit = 'number' | 'string' | 'array' | 'object';

export interface TagDefinition {
  name: string;
  /** The argument, as the reference page and hints show it. */
  syntax: string;
  summary: string;
  /** Free text runs until a line that begins with a tag; other tags can share a line. */
  freeText?: true;
  repeats?: true;
  fits?: Fit;
  /** Records the tag in `doc`, or throws an `ArgumentError`. */
  read(tag: Tag, doc: Doc): void;
}

export interface Doc {
  description?: string;
  keywords: SourceSchema;
  keywordAt: Record<string, SourceLocation>;
  /** Tags that hold a value, which can be read only once the type is known. */
  values: Tag[];
  /** Tags that must be checked against the type. */
  fits: { tag: Tag; fit: Fit }[];
  maxDepth?: number;
  nullable?: boolean;
  /** The field of a built-in type that this one takes the place of. */
  redeclares?: SourceSchema;
  /** Set where the comments declare a resource. */
  resource?: { at: SourceLocation; kubenode: boolean };
  header: Partial<ResourceHeader>;
  headerAt: Record<string, SourceLocation>;
  diagnostics: Diagnostic[];
}

export function emptyDoc(): Doc {
  return { keywords: {}, keywordAt: {}, values: [], fits: [], header: {}, headerAt: {}, diagnostics: [] };
}
