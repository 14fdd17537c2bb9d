// Tells when files change. It watches folders, because editors save by replacing a file, which ends a watch on it.
import { existsSync, readdirSync, statSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { error, UsageError } from '../model/diagnostic.js';
import { causeOf } from './system-error.js';

export interface Interest {
  /** They need not exist. */
  files: readonly string[];
  /** Everything at or below these. */
  trees: readonly string[];
  /** A folder whose changes never count. */
  ignored?: string | undefined;
  /** A file changed since this time counts as changed, even if nobody watched it yet. */
  since: number;
}

/** Lets the several events of one save arrive. */
const SETTLE_MS = 15;
const EDITOR_SCRATCH = /^\.|~$|^#.*#$|^\d+$|\.(sw.|tmp)$/;

export class ChangeWatcher {
  private watchers = new Map<string, FSWatcher>();
  /** The files of interest, and the folders that lead to them. */
  private paths = new Set<string>();
  private treeFolders = new Set<string>();
  private ignored: string | undefined;
  private isChanged = false;
  private wake = (): void => {};

  follow({ files, trees, ignored, since }: Interest): void {
    this.ignored = ignored;
    this.treeFolders = new Set(trees.flatMap((tree) => this.foldersAt(tree)));
    this.paths = new Set();
    const folders = new Set(this.treeFolders);
    for (const target of new Set([...files, ...trees])) {
      // A missing file is awaited in the nearest folder that exists.
      let entry = target;
      while (!folders.has(path.dirname(entry)) && !existsSync(path.dirname(entry))) entry = path.dirname(entry);
      this.paths.add(entry);
      folders.add(path.dirname(entry));
    }

    const added = new Set([...folders].filter((folder) => !this.watchers.has(folder)));
    for (const folder of [...this.watchers.keys()].filter((known) => !folders.has(known))) this.forget(folder);
    for (const folder of added) this.watchFolder(folder);
    const unwatched = [...this.paths, ...this.treeFolders].filter((entry) => added.has(path.dirname(entry)));
    if (unwatched.some((entry) => changedAt(entry) >= since)) this.isChanged = true;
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

  close(): void {
    for (const folder of [...this.watchers.keys()]) this.forget(folder);
  }

  private foldersAt(tree: string): string[] {
    try {
      const children = readdirSync(tree, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
        .map((entry) => path.join(tree, entry.name));
      return [tree, ...children.filter((child) => child !== this.ignored).flatMap((child) => this.foldersAt(child))];
    } catch {
      return []; // A file, or a folder that is gone; the build reports what matters.
    }
  }

  private watchFolder(folder: string): void {
    try {
      const watcher = watch(folder, (_event, name) => this.onEvent(folder, name));
      this.watchers.set(
        folder,
        watcher.on('error', () => this.onEvent(folder, null)),
      );
    } catch (thrown) {
      if (existsSync(folder))
        throw new UsageError(error('unwatchable', { file: folder }, `cannot be watched: ${causeOf(thrown)}`));
      this.isChanged = true;
    }
  }

  private onEvent(folder: string, name: string | null): void {
    const entry = path.join(folder, name ?? '');
    // A folder that is removed reports its own name, and its watch is dead even if it comes back.
    const isFolderGone = name === null || name === path.basename(folder);
    if (isFolderGone) this.forget(folder);
    const isInTree = this.treeFolders.has(folder) && !EDITOR_SCRATCH.test(name ?? '') && entry !== this.ignored;
    if (!isFolderGone && !isInTree && !this.paths.has(entry)) return;
    this.isChanged = true;
    this.wake();
  }

  private forget(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}

function changedAt(entry: string): number {
  try {
    return statSync(entry).ctimeMs;
  } catch {
    return 0;
  }
}
