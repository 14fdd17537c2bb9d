import path from 'node:path';
import type { Config } from './config/config.js';
import { loadConfig } from './config/load.js';
import { Builder, type BuildResult, type RunOptions } from './pipeline/builder.js';

export interface BuildOptions extends RunOptions {
  /** Where the config is, and what paths are relative to. The working folder by default. */
  cwd?: string;
  /** Files or folders, in place of the config's. */
  sources?: readonly string[];
  /** The output folder, in place of the config's. */
  out?: string;
  /** The server, such as `1.31`, in place of those that the config names. */
  kubernetesVersion?: string | undefined;
}

/** `crdgen build`. Faults of the sources are in the result; an unreadable input throws a `UsageError`. */
export async function build(options: BuildOptions = {}): Promise<BuildResult> {
  return new Builder().run(await configFor(options), options);
}

export async function configFor({
  cwd = process.cwd(),
  sources = [],
  out,
  kubernetesVersion,
}: BuildOptions): Promise<Config> {
  const config = await loadConfig(cwd, kubernetesVersion);
  const chosen = {
    sources: sources.length > 0 ? sources.map((source) => path.resolve(cwd, source)) : config.sources,
    out: out === undefined ? config.out : path.resolve(cwd, out),
  };
  // Other sources into another folder, as for somebody else's CRDs, are no part of the project's operator.
  const isCovered = (own: string): boolean =>
    chosen.sources.some((source) => !path.relative(source, own).startsWith('..'));
  const isOwnBuild = chosen.out === config.out || config.sources.every(isCovered);
  return { ...config, ...chosen, operator: isOwnBuild ? config.operator : {} };
}
