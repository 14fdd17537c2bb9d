import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { configFor, type BuildOptions } from './build.js';
import { CONFIG_FILE, type Config } from './config/config.js';
import { ChangeWatcher } from './files/change-watcher.js';
import { UsageError } from './model/diagnostic.js';
import { Builder, type BuildResult } from './pipeline/builder.js';
import { controllerPaths } from './sources/controllers/index.js';

export interface WatchOptions extends Omit<BuildOptions, 'check'> {
  /** Ends the iteration. */
  signal?: AbortSignal;
}

/**
 * `crdgen build --watch`: builds now, and again whenever a source, a file that one imports or the config changes.
 * Every fault, an unreadable input included, is a result that is not `ok`.
 */
export async function* watch(options: WatchOptions = {}): AsyncGenerator<BuildResult & { milliseconds: number }> {
  const cwd = path.resolve(options.cwd ?? '.');
  const builder = new Builder();
  const watcher = new ChangeWatcher();
  let config: Config | undefined;

  const attempt = async (): Promise<BuildResult> => {
    try {
      const loaded = await configFor(options);
      // Work is reused only for the very same config object.
      if (!config || !isDeepStrictEqual(loaded, config)) config = loaded;
      return await builder.run(config, { onProgress: options.onProgress });
    } catch (thrown) {
      if (!(thrown instanceof UsageError)) throw thrown;
      return { ok: false, diagnostics: thrown.diagnostics, out: config?.out ?? cwd, crds: [], changes: [], stubs: [] };
    }
  };

  try {
    while (!options.signal?.aborted) {
      const since = Date.now();
      const result = await attempt();
      const milliseconds = Date.now() - since;
      watcher.overlook(result.stubs);
      const files = [path.join(cwd, CONFIG_FILE), ...builder.inputs];
      await watcher.follow({
        files,
        trees: config ? [...config.sources, ...controllerPaths(config)] : [],
        ignored: config?.out,
        since,
      });
      yield { ...result, milliseconds };
      await watcher.nextChange(options.signal);
    }
  } finally {
    await watcher.close();
  }
}
