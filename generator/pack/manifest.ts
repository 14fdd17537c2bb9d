// The package's package.json and README.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isJsonObject, stringifyJson } from '../../lib/core/json.js';
import { kindNames } from '../emit/clients/names.js';
import { renderTemplate } from '../emit/template.js';
import { readDocuments } from '../files/documents.js';
import { singularOf, storageVersionOf, type Api } from '../model/api.js';
import { error, UsageError } from '../model/diagnostic.js';
import { groupBy } from '../model/order.js';
import { GENERATED_NOTICE, type OutputFile } from '../model/output.js';

export interface PackageIdentity {
  name: string;
  version: string;
}

const NAME = /^(@[a-z\d][a-z\d._-]*\/)?[a-z\d][a-z\d._-]*$/;
const MAX_NAME_LENGTH = 214;
const VERSION =
  /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?(\+[\dA-Za-z-]+(\.[\dA-Za-z-]+)*)?$/;
const INHERITED = ['license', 'author', 'homepage', 'repository', 'bugs', 'publishConfig'];

export function parsePackageName(text: string): PackageIdentity {
  const [, name = text, version = ''] = /^(.+)@v?([^@]*)$/.exec(text) ?? [];
  const fault =
    !NAME.test(name) || name.length > MAX_NAME_LENGTH
      ? 'its name can have only lower-case letters, digits, dots, dashes and underscores, after an optional @scope/'
      : !VERSION.test(version) && 'it needs a version of three numbers after an @';
  if (!fault) return { name, version };
  const hint = 'Write NAME@VERSION, such as @shop/api@1.2.0.';
  throw new UsageError(
    error('usage', undefined, `npm would not take the package ${stringifyJson(text)}: ${fault}`, hint),
  );
}

export function describePackage(
  { name, version }: PackageIdentity,
  apis: readonly Api[],
  root: string,
): { files: OutputFile[]; modules: string[] } {
  const kinds = apis.flatMap(({ crd }) =>
    crd.spec.versions.map((own) => ({
      folder: `${crd.spec.group}/${own.name}`,
      file: `${singularOf(crd)}.client.js`,
      kind: kindNames(crd.spec.names.kind).kind,
      isStored: own === storageVersionOf(crd),
    })),
  );
  const byFolder = groupBy(kinds, ({ folder }) => folder);
  const folders = [...byFolder.keys(), 'client'];
  const groups = [...new Set(apis.map(({ crd }) => crd.spec.group))];
  const manifest = {
    '//': GENERATED_NOTICE,
    name,
    version,
    description: `Types and a Kubernetes client for ${groups.join(', ')}.`,
    ...inherited(path.join(root, 'package.json')),
    type: 'commonjs',
    engines: { node: '>=20.19' },
    sideEffects: false,
    exports: Object.fromEntries([
      ...folders.map((folder) => [`./${folder}`, `./${folder}/index.js`]),
      // The index leaves out a name that two kinds use differently.
      ...kinds.map(({ folder, file }) => [`./${folder}/${file}`, `./${folder}/${file}`]),
      ['./package.json', './package.json'],
    ]),
    files: [...groups, 'client', 'lib', 'NOTICES.txt'],
  };
  const readme = renderTemplate('pack/README.md', {
    notice: GENERATED_NOTICE,
    name,
    example: kinds.find(({ isStored }) => isStored),
    modules: [...byFolder].map(([folder, own]) => ({ folder, kinds: own.map(({ kind }) => `\`${kind}\``).join(', ') })),
  });
  return {
    files: [
      { path: 'package.json', text: `${JSON.stringify(manifest, undefined, 2)}\n` },
      { path: 'README.md', text: readme },
    ],
    modules: folders.map((folder) => `${name}/${folder}`),
  };
}

function inherited(file: string): object {
  const own = existsSync(file) ? readDocuments(file)[0]?.value : undefined;
  return isJsonObject(own) ? Object.fromEntries(Object.entries(own).filter(([key]) => INHERITED.includes(key))) : {};
}
