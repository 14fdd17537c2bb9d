// Tells when the files that a build depends on change.
import { statSync, type Stats } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch, type FSWatcher } from 'chokidar';
import { error, UsageError } from '../model/diagnostic.js';
import { causeOf } from './system-error.js';

export interface Interest {
  /** They need not exist. */
  files: readonly string[];
  /** Everything at or below these, except hidden files and packages. */
  trees: readonly string[];
  /** A folder that is no part of any tree. */
  ignored?: string | undefined;
  /** A file changed since this time counts as changed, even if nobody watched it yet. */
  since: number;
}

/** Lets the several events of one save arrive. */
const SETTLE_MS = 15;
const EDITOR_SCRATCH = /~$|^#.*#$|^\d+$|\.(sw.|tmp)$/;

export class ChangeWatcher {
  private watcher: FSWatcher | undefined;
  private followed = '';
  private isChanged = false;
  private wake = (): void => {};
  private readonly createdAt = new Map<string, number | undefined>();

  /** Files that the build has just created are no change until they are edited, and nor are their new folders. */
  overlook(files: readonly string[]): void {
    for (const file of files) this.createdAt.set(file, statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  }

  async follow({ files, trees, ignored, since }: Interest): Promise<void> {
    const targets = new Set([...files, ...trees].sort());
    const followed = JSON.stringify([[...targets], ignored]);
    if (followed === this.followed) return;
    this.followed = followed;

    const matters = (entry: string): boolean =>
      targets.has(entry) || (trees.some((tree) => isInTree(tree, entry)) && !(ignored && isInTree(ignored, entry)));
    const previous = this.watcher;
    const watcher = watch([...targets], { ignored: (entry) => !matters(path.resolve(entry)), atomic: false });
    this.watcher = watcher;
    let isReady = false;
    watcher.on('all', (event, entry, stats) => {
      const isOld = !isReady && event.startsWith('add') && stats !== undefined && stats.ctimeMs < since;
      const isScratch = !targets.has(entry) && EDITOR_SCRATCH.test(path.basename(entry));
      if (isOld || isScratch || !matters(entry) || this.isOverlooked(event, entry, stats)) return;
      this.isChanged = true;
      this.wake();
    });
    await new Promise<void>((resolve, reject) => watcher.on('ready', resolve).on('error', reject))
      .catch((thrown: NodeJS.ErrnoException) => {
        throw new UsageError(
          error('unwatchable', { file: thrown.path ?? '.' }, `cannot be watched: ${causeOf(thrown)}`),
        );
      })
      .finally(() => previous?.close());
    isReady = true;
  }

  /** Resolves at once for a change that came since the last call, and when `signal` aborts. */
  async nextChange(signal?: AbortSignal): Promise<void> {
    if (!this.isChanged && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        signal?.addEventListener('abort', this.wake);
      });
      signal?.removeEventListener('abort', this.wake);
    }
    await sleep(SETTLE_MS);
    this.isChanged = false;
  }

  async close(): Promise<void> {
    await this.watcher?.close();
  }

  private isOverlooked(event: string, entry: string, stats: Stats | undefined): boolean {
    if (event === 'addDir') return [...this.createdAt.keys()].some((file) => isInTree(entry, file));
    return stats !== undefined && stats.ctimeMs === this.createdAt.get(entry);
  }
}

function isInTree(tree: string, entry: string): boolean {
  const names = path.relative(tree, entry).split(path.sep);
  return entry.startsWith(tree) && !names.some((name) => name.startsWith('.') || name === 'node_modules');
}
