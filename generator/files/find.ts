import { readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { compareText } from '../model/order.js';
import { unreadable } from './read.js';

export const DATA_EXTENSIONS = ['.yaml', '.yml', '.json'];

export function hasExtension(file: string, extensions: readonly string[]): boolean {
  return extensions.includes(path.extname(file).toLowerCase());
}

/**
 * The files named in `paths`, and those with one of `extensions` in the folders named there, each once and as an
 * absolute path. Inside a folder the order is by name, and hidden entries and `node_modules` are passed over.
 */
export function findFiles(
  paths: readonly string[],
  extensions: readonly string[],
  isSkipped: (entry: string) => boolean = () => false,
): string[] {
  const found: string[] = [];
  const seen = new Set<string>();

  const visit = (entry: string, isNamed: boolean): void => {
    const isWanted = isNamed || hasExtension(entry, extensions);
    try {
      const stats = statSync(entry, { throwIfNoEntry: isWanted });
      if (!stats || !(isWanted || stats.isDirectory())) return;
      // A pipe, as from a shell's `<(...)`, has no real path.
      const identity = stats.isFIFO() ? entry : realpathSync.native(entry);
      if (seen.has(identity)) return;
      seen.add(identity);
      if (!stats.isDirectory()) return void found.push(entry);
      for (const name of readdirSync(entry).sort(compareText)) {
        const child = path.join(entry, name);
        if (!name.startsWith('.') && name !== 'node_modules' && !isSkipped(child)) visit(child, false);
      }
    } catch (thrown) {
      throw unreadable(entry, thrown);
    }
  };

  for (const entry of paths) visit(path.resolve(entry), true);
  return found;
}
