import path from 'node:path';
import type { Config } from '../../config/config.js';
import type { Api } from '../../model/api.js';
import { stringLiteral, valueLiteral } from '../identifiers.js';
import { clientFolder, clientModule, kindNames } from './names.js';

/** The client modules that this build will write, cut down to their descriptors. */
export function descriptorModules(apis: readonly Api[], config: Config): Map<string, string> {
  const modules = new Map<string, string>();
  for (const { crd } of apis) {
    const { group, names, scope, versions } = crd.spec;
    for (const version of versions) {
      const module = clientModule(crd, version.name);
      const descriptor = { group, plural: names.plural, scope, subresources: Object.keys(version.subresources ?? {}) };
      const servedInstead = version.served
        ? undefined
        : versions.filter(({ served }) => served).map(({ name }) => name);
      const declaration = `export const ${kindNames(names.kind).kind} = ${valueLiteral({ ...descriptor, version: version.name, servedInstead })};`;
      modules.set(path.join(config.out, `${module}.ts`), declaration);

      const index = path.join(config.out, clientFolder(crd, version.name), 'index.ts');
      modules.set(
        index,
        `${modules.get(index) ?? ''}export * from ${stringLiteral(`./${path.basename(module)}.js`)};\n`,
      );
    }
  }
  return modules;
}
