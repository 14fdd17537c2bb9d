// `<singular>.client.ts`: the types, descriptor and client of one version of one kind.
import type { CrdVersion } from '../../../lib/validator/crd.js';
import { type Api, isConvertedByUs, schemaOf, singularOf } from '../../model/api.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { NOTES } from '../../model/schema.js';
import { commentText, pascalCase, stringLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import { type Declaration, declareKind } from '../types/declarations.js';
import { namespaceOf, resourceShape } from '../types/from-schema.js';
import { type PrintedTypes, printDeclarations } from '../types/print.js';
import { printDescriptor } from './descriptor.js';
import { clientFolder, clientModule, type KindNames, kindNames } from './names.js';
import { outlineModule } from './outline-module.js';
import { validatorModule } from './validator-module.js';

export interface KindModule {
  api: Api;
  folder: string;
  /** How the folder's index imports it. */
  specifier: string;
  names: KindNames;
  /** The exported types, each with a signature that is equal for equal types. */
  types: ReadonlyMap<string, string>;
  files: OutputFile[];
}

/** A module for each version. Those that are not served have one too: a conversion webhook needs their types. */
export async function kindModules(apis: readonly Api[]): Promise<KindModule[]> {
  const versions = apis.flatMap((api) => api.crd.spec.versions.map((version) => ({ api, version })));
  const types = await printDeclarations(versions.map(({ api, version }) => declarationsOf(api, version)));
  return versions.map(({ api, version }, index) => kindModule(api, version, types[index]!));
}

function kindModule(api: Api, version: CrdVersion, types: PrintedTypes): KindModule {
  const { crd } = api;
  const names = kindNames(crd.spec.names.kind);
  const folder = clientFolder(crd, version.name);
  const specifier = `./${singularOf(crd)}.client.js`;
  const outline = isConvertedByUs(api) ? `${singularOf(crd)}.outline` : undefined;
  const text = renderTemplate('clients/client.ts', {
    notice: GENERATED_NOTICE,
    names,
    imports: types.modules.map((module) => ({
      namespace: namespaceOf(module),
      specifier: stringLiteral(`crdgen/k8s/${module}`),
    })),
    types: types.texts.join('\n'),
    promise: types.exports.has('Promise') ? 'globalThis.Promise' : 'Promise',
    validatorSpecifier: stringLiteral(`./${singularOf(crd)}.validator.js`),
    descriptor: printDescriptor({
      group: crd.spec.group,
      version: version.name,
      kind: crd.spec.names.kind,
      plural: crd.spec.names.plural,
      scope: crd.spec.scope,
      subresources: (['status', 'scale'] as const).filter((name) => version.subresources?.[name]),
      outlineModule: outline && `./${outline}.js`,
      deprecation: version.deprecated ? (version.deprecationWarning ?? '') : undefined,
    }),
  });
  return {
    api,
    folder,
    specifier,
    names,
    types: new Map([...types.exports, [names.client, names.client], [names.defaulted, names.defaulted]]),
    files: [
      { path: `${clientModule(crd, version.name)}.ts`, text },
      { path: `${folder}/${singularOf(crd)}.validator.ts`, text: validatorModule(crd, version, specifier) },
      ...(outline ? [{ path: `${folder}/${outline}.ts`, text: outlineModule(version) }] : []),
    ],
  };
}

function declarationsOf({ crd, ours }: Api, version: CrdVersion): Declaration[] {
  const names = kindNames(crd.spec.names.kind);
  const schema = schemaOf(version);
  const typeName = schema[NOTES]?.typeName;
  return declareKind({
    name: names.kind,
    shape: resourceShape(schema, `${crd.spec.group}/${version.name}`, crd.spec.names.kind),
    comment: commentText(schema.description ?? ''),
    sourceName: typeName && pascalCase(typeName),
    reserved: [names.client, names.defaulted],
    // In a source, a type that is meant to be shared has a name. In a manifest, it has been copied to each use.
    shareRepeats: !ours,
  });
}
