import { error, type Diagnostic } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';

/** Whether `file` is a relative path that stays inside its folder on every system. */
export function isContainedPath(file: string): boolean {
  // eslint-disable-next-line no-control-regex
  return file.split('/').every((part) => part !== '' && part !== '.' && part !== '..' && !/[\\:\x00-\x1f]/.test(part));
}

/** Paths that lead outside the folder, and paths that two files share on a file system that ignores case. */
export function checkPaths(files: readonly OutputFile[]): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const seen = new Set<string>();
  for (const { path } of files) {
    if (!isContainedPath(path)) {
      diagnostics.push(error('unsafe-path', undefined, `${JSON.stringify(path)} would lie outside the output folder`));
    } else if (seen.has(path.toLowerCase())) {
      const hint = 'Give one of the kinds another plural or singular name.';
      diagnostics.push(error('output-clash', undefined, `two outputs have the path ${path}`, hint));
    }
    seen.add(path.toLowerCase());
  }
  return diagnostics;
}
