// The compiler, and places in its files.
import { createRequire } from 'node:module';
import type TypeScript from 'typescript';
import type { SourceLocation } from '../../model/diagnostic.js';

// An import would first scan all of the compiler's text for its exports.
export const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript;

export function locationAt(file: TypeScript.SourceFile, position: number): SourceLocation {
  const { line, character } = file.getLineAndCharacterOfPosition(position);
  return { file: nativePath(file.fileName), line: line + 1, column: character + 1 };
}

export function locate(node: TypeScript.Node): SourceLocation {
  const file = node.getSourceFile();
  return locationAt(file, node.getStart(file));
}

export function isDependency(fileName: string): boolean {
  return /[\\/]node_modules[\\/]/.test(fileName);
}

/** The compiler writes every path with forward slashes. */
export function nativePath(fileName: string): string {
  return process.platform === 'win32' ? fileName.replaceAll('/', '\\') : fileName;
}
