// Generated TypeScript: a module per kind and version, and an index per group and version.
import type { Api } from '../../model/api.js';
import { groupBy } from '../../model/order.js';
import type { Emitted } from '../../model/output.js';
import { indexModule } from './index-module.js';
import { type KindModule, kindModules } from './kind-module.js';

const modulesByApi = new WeakMap<Api, KindModule[]>();

export async function emitClients(apis: readonly Api[]): Promise<Emitted> {
  const made = await kindModules(apis.filter((api) => !modulesByApi.has(api)));
  for (const [api, its] of groupBy(made, ({ api }) => api)) modulesByApi.set(api, its);
  const modules = apis.flatMap((api) => modulesByApi.get(api) ?? []);
  const indexes = [...groupBy(modules, ({ folder }) => folder)].map(([folder, kinds]) => indexModule(folder, kinds));
  return {
    files: [...modules, ...indexes].flatMap(({ files }) => files),
    diagnostics: indexes.flatMap(({ diagnostics = [] }) => diagnostics),
  };
}
