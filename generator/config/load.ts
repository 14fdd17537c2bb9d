import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, OUTPUT_KINDS, type Config, type ConfigFile } from './config.js';
import { serversOf } from './versions.js';

/** The config in `cwd`, or the defaults where there is none. Throws a `UsageError` for a bad one. */
export async function loadConfig(cwd: string, kubernetesVersion?: string): Promise<Config> {
  const root = path.resolve(cwd);
  const file = path.join(root, CONFIG_FILE);
  const settings: ConfigFile = existsSync(file) ? (await import('./read.js')).readConfigFile(file) : {};
  const allOutputs = Object.fromEntries(OUTPUT_KINDS.map((kind) => [kind, true])) as Config['outputs'];
  return {
    root,
    sources: [settings.sources ?? 'schemas'].flat().map((source) => path.resolve(root, source)),
    out: path.resolve(root, settings.out ?? 'generated'),
    outputs: { ...allOutputs, ...settings.outputs },
    ...serversOf(settings, kubernetesVersion),
    maxDescriptionLength: settings.maxDescriptionLength,
    runSources: settings.runSources,
    operator: settings.operator ?? {},
    diff: settings.diff ?? {},
    validate: settings.validate,
  };
}
