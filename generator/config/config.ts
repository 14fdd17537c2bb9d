import type { DiffConfig } from './diff.js';
import type { OperatorConfig } from './operator.js';
import type { ValidateConfig } from './validate.js';
import type { Servers } from './versions.js';

export const CONFIG_FILE = 'crdgen.config.yaml';

export const OUTPUT_KINDS = [
  'crds',
  'clients',
  'samples',
  'webhooks',
  'rbac',
  'deploy',
  'docs',
  'json-schema',
] as const;
export type OutputKind = (typeof OUTPUT_KINDS)[number];

/** Off unless the config turns them on. Both need an operator. */
export const PACKAGED_OUTPUTS = ['chart', 'installer'] as const;

/** `crdgen.config.yaml` with its defaults filled in. Paths are absolute. */
export interface Config extends Servers {
  /** The folder that holds the config file, or else the working folder. */
  root: string;
  sources: string[];
  out: string;
  outputs: Record<OutputKind, boolean> & Partial<Record<(typeof PACKAGED_OUTPUTS)[number], boolean>>;
  /** Cuts every description in our CRDs to this many characters; 0 drops them. */
  maxDescriptionLength?: number;
  /** Lets the build run the sources that hold schemas of zod and its kin. */
  runSources?: boolean;
  operator: OperatorConfig;
  diff: DiffConfig;
  validate?: ValidateConfig;
}

/** The config as it is written. */
export interface ConfigFile extends Partial<Omit<Config, 'root' | 'sources' | 'outputs'>> {
  sources?: string | string[];
  outputs?: Partial<Config['outputs']>;
}
