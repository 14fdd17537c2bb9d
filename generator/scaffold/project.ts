// The project that `add` works on, and the kind that its flags name.
import type { Config } from '../config/config.js';
import { CONFIG_FILE } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import type { Api } from '../model/api.js';
import { error, hasErrors, UsageError, type SourceLocation } from '../model/diagnostic.js';
import type { ResourceSource } from '../model/resource.js';
import { buildApis } from '../pipeline/apis.js';
import { SourceReader } from '../pipeline/sources.js';

export interface KindOptions {
  /** The project's folder. The working folder by default. */
  cwd?: string;
  /** Without a dot, the project's domain is appended. */
  group: string;
  version: string;
  kind: string;
}

export interface Project {
  config: Config;
  resources: ResourceSource[];
  apis: Api[];
}

export function refuse(message: string, hint?: string, at?: Partial<SourceLocation>): never {
  throw new UsageError(error('cannot-scaffold', at, message, hint));
}

export async function operatorConfigIn(cwd = process.cwd()): Promise<Config> {
  const config = await loadConfig(cwd);
  if (config.operator.name) return config;
  return refuse(
    `there is no operator here: ${CONFIG_FILE} is missing or has no operator.name`,
    'Run crdgen init first.',
  );
}

/** Throws the faults of the sources, since what they declare would be a guess. */
export async function readProject(config: Config): Promise<Project> {
  const sources = await new SourceReader().read(config);
  const { apis, diagnostics } = buildApis(sources.resources, config, sources.manifests, () => {});
  const faults = [...sources.diagnostics, ...diagnostics];
  if (hasErrors(faults)) throw new UsageError(...faults.filter(({ severity }) => severity === 'error'));
  return { config, resources: sources.resources, apis };
}

export function fullGroup(group: string, { operator }: Config): string {
  return group.includes('.') || !operator.domain ? group : `${group}.${operator.domain}`;
}

export function findApi(apis: readonly Api[], group: string, kind: string): Api | undefined {
  return apis.find(({ crd }) => crd.spec.group === group && crd.spec.names.kind === kind);
}
