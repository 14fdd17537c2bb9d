// What import needs from a source language.
import type { ReadResult, ResourceHeader } from '../model/resource.js';
import type { Definition, FileOutline } from './outline.js';

export interface SourceFile {
  header: ResourceHeader;
  outline: FileOutline;
  /** The name of the resource's type. */
  name: string;
  /** The storage version's file, relative to this one and without its extension. */
  sharedFile: string;
  /** Likewise, the file of the types that several kinds share. */
  commonFile: string;
}

export interface CommonFile {
  notice: string[];
  definitions: Definition[];
}

export interface Format {
  extension: string;
  namesTaggedItems: boolean;
  /** Adds to `used` the definitions that the text refers to. */
  print(file: SourceFile, used: Set<Definition>): string;
  /** Undefined if no kind needs it. */
  printCommon(file: CommonFile, used: Set<Definition>): string | undefined;
  /** Reads printed files, by absolute path, as `build` would. */
  read(texts: ReadonlyMap<string, string>): ReadResult | Promise<ReadResult>;
}
