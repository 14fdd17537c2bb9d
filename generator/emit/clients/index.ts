// Generated TypeScript: a module per kind and version, and an index per group and version.
import type { Api } from '../../model/api.js';
import { groupBy } from '../../model/order.js';
import type { Emitted } from '../../model/output.js';
import { indexModule } from './index-module.js';
import { type KindModule, kindModule } from './kind-module.js';

const modulesByApi = new WeakMap<Api, KindModule[]>();

/** Versions that are not served have modules too: a conversion webhook needs their types. */
async function modulesOf(api: Api): Promise<KindModule[]> {
  let modules = modulesByApi.get(api);
  if (!modules) {
    modules = [];
    for (const version of api.crd.spec.versions) modules.push(await kindModule(api, version));
    modulesByApi.set(api, modules);
  }
  return modules;
}

export async function emitClients(apis: readonly Api[]): Promise<Emitted> {
  const modules: KindModule[] = [];
  for (const api of apis) modules.push(...(await modulesOf(api)));
  const indexes = [...groupBy(modules, ({ folder }) => folder)].map(([folder, kinds]) => indexModule(folder, kinds));
  return {
    files: [...modules, ...indexes].flatMap(({ files }) => files),
    diagnostics: indexes.flatMap(({ diagnostics = [] }) => diagnostics),
  };
}
