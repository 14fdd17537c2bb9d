// What import needs from a source language.
import type { ReadResult, ResourceHeader } from '../model/resource.js';
import type { FileOutline } from './outline.js';

export interface SourceFile {
  header: ResourceHeader;
  outline: FileOutline;
  /** The name of the resource's type. */
  name: string;
  /** The storage version's file, relative to this one and without its extension. */
  sharedFile: string;
}

export interface Format {
  extension: string;
  namesTaggedItems: boolean;
  print(file: SourceFile): string;
  /** Reads printed files, by absolute path, as `build` would. */
  read(texts: ReadonlyMap<string, string>): ReadResult | Promise<ReadResult>;
}
