// `crdgen add api`: a source, a controller and a test. What exists already is left alone.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { CustomResourceDefinition, Scope } from '../../lib/validator/crd.js';
import { validateDefinition } from '../../lib/validator/index.js';
import { build } from '../build.js';
import { descriptorModules } from '../emit/clients/descriptors.js';
import { clientModule, kindNames } from '../emit/clients/names.js';
import { stringLiteral } from '../emit/identifiers.js';
import { renderTemplate } from '../emit/template.js';
import { pluralOf } from '../lower/assemble/names.js';
import { singularOf } from '../model/api.js';
import { writeOnce } from '../output/write-once.js';
import { controllerPaths, readControllers } from '../sources/controllers/index.js';
import { newSource, type NewSource, type SourceLanguage } from './new-source.js';
import {
  findApi,
  fullGroup,
  operatorConfigIn,
  readProject,
  refuse,
  type KindOptions,
  type Project,
} from './project.js';
import type { ScaffoldResult } from './result.js';

export interface AddApiOptions extends KindOptions {
  /** By default TypeScript, or the language of the kind's stored version. */
  source?: SourceLanguage;
  /** By default Namespaced, or that of the kind's other versions. */
  scope?: Scope;
}

interface NewFile {
  file: string;
  text: string;
}

export async function addApi(options: AddApiOptions): Promise<ScaffoldResult> {
  const project = await readProject(await operatorConfigIn(options.cwd));
  const { version, kind } = options;
  const group = fullGroup(options.group, project.config);
  const existing = findApi(project.apis, group, kind);
  const crd = existing?.crd ?? outlineOf(group, options);
  checkNames(crd, options, project);

  const hasVersion = existing?.crd.spec.versions.some(({ name }) => name === version);
  if (existing?.ours === false && !hasVersion)
    refuse(`${kind} comes from a CRD manifest, which has no version ${version}`);
  const wanted = { group, version, kind, singular: singularOf(crd), scope: crd.spec.scope, source: options.source };
  const source = hasVersion ? undefined : newSource(wanted, project);
  if (source && existsSync(source.file)) {
    refuse(`this file does not declare ${kind} ${version}, and is in the way of its source`, 'Rename it.', {
      file: source.file,
    });
  }

  const files = [...(source ? [source] : []), ...(await codeFor(crd, version, !existing, project))];
  const results = files.map(({ file, text }) => writeOnce(path.dirname(file), [{ path: path.basename(file), text }]));
  return {
    created: results.flatMap(({ written }) => written),
    updated: [],
    kept: results.flatMap(({ kept }) => kept),
    notes: existing && source ? [noteOnVersions(source, version, project)] : [],
    build: await build({ cwd: project.config.root }),
  };
}

function outlineOf(group: string, { kind, version, scope = 'Namespaced' }: AddApiOptions): CustomResourceDefinition {
  const singular = kind.toLowerCase();
  const names = { kind, listKind: `${kind}List`, singular, plural: pluralOf(singular) };
  const versions = [
    { name: version, served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' as const } } },
  ];
  const metadata = { name: `${names.plural}.${group}` };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata,
    spec: { group, names, scope, versions },
  };
}

/** Before anything is written, since a wrong name would be in every path. */
function checkNames(crd: CustomResourceDefinition, options: AddApiOptions, { apis }: Project): void {
  const { kind, scope = crd.spec.scope } = options;
  if (!/^[A-Z][A-Za-z0-9]*$/.test(kind))
    refuse(`"${kind}" cannot name a kind`, 'Give -k a name in PascalCase, such as Database.');
  if (scope !== crd.spec.scope) refuse(`${kind} is ${crd.spec.scope}, and all its versions share that scope`);

  const outline = { ...outlineOf(crd.spec.group, options) };
  outline.metadata.annotations = crd.metadata.annotations;
  const faults = validateDefinition(outline);
  const fault = faults.find(({ path }) => path.startsWith('spec.')) ?? faults[0];
  if (fault) refuse(`the API server would refuse this kind: ${fault.message}`, fault.hint);

  const rival = apis.find((api) => api.crd !== crd && api.crd.metadata.name === crd.metadata.name);
  if (rival)
    refuse(`${rival.crd.spec.names.kind} already has the name ${crd.metadata.name}`, undefined, rival.locate([]));
}

/** One controller serves a kind, whichever version it is written in. */
async function codeFor(
  crd: CustomResourceDefinition,
  version: string,
  isFromTemplate: boolean,
  { apis, config }: Project,
): Promise<NewFile[]> {
  const { group, names } = crd.spec;
  const singular = singularOf(crd);
  const folder = controllerPaths(config).find(
    (entry) => statSync(entry, { throwIfNoEntry: false })?.isDirectory() ?? true,
  );
  if (folder === undefined)
    refuse("the config's controllers are all files, so a new one would not run", 'Name a folder there.');
  const controllerFile = path.join(folder, group, `${singular}.ts`);
  const testFile = path.join(config.root, 'test', `${group}_${version}_${singular}.test.ts`);

  const outputFrom = (start: string, file: string): string =>
    stringLiteral(path.relative(start, path.join(config.out, file)).replaceAll(path.sep, '/'));
  const hasNamesake = apis.some(
    (api) => api.crd !== crd && api.crd.spec.names.kind.toLowerCase() === names.kind.toLowerCase(),
  );
  const values = {
    version,
    isFromTemplate,
    kind: names.kind,
    type: kindNames(names.kind).kind,
    controllerName: hasNamesake && stringLiteral(`${singular}.${group}`),
    clientFromController: outputFrom(path.dirname(controllerFile), `${clientModule(crd, version)}.js`),
    clientFromTest: outputFrom(path.dirname(testFile), `${clientModule(crd, version)}.js`),
    operatorModule: outputFrom(path.dirname(testFile), 'operator.js'),
    crdPaths: crdPathsFor(crd, { apis, config }),
    ...permissionsFor(config),
    sampleFile: outputFrom(config.root, `samples/${group}_${version}_${singular}.yaml`),
  };

  const { controllers } = await readControllers(descriptorModules(apis, config), config);
  const isReconciled = controllers.some((found) => found.for.group === group && found.for.plural === names.plural);
  return [
    ...(isReconciled ? [] : [{ file: controllerFile, text: renderTemplate('add/controller.ts', values) }]),
    { file: testFile, text: renderTemplate(isFromTemplate ? 'add/controller-test.ts' : 'add/sample-test.ts', values) },
  ];
}

/** The operator's roles and the namespaces in which they hold, as code. Only a named operator has roles. */
function permissionsFor({ operator, outputs, root, out }: Project['config']): Record<string, string | false> {
  const hasRoles = Boolean(operator.name && outputs.rbac);
  const namespaces = (hasRoles ? (operator.watchNamespaces ?? []) : []).map(stringLiteral);
  const folder = path.relative(root, path.join(out, 'rbac')).replaceAll(path.sep, '/');
  return {
    rbacPath: hasRoles && stringLiteral(folder),
    namespaces: namespaces.join(', '),
    firstNamespace: namespaces[0] ?? false,
  };
}

/** The paths that a test installs CRDs from, as code: the output for our kinds, and the manifests of other people's. */
function crdPathsFor(crd: CustomResourceDefinition, { apis, config }: Pick<Project, 'apis' | 'config'>): string {
  const manifests = apis.filter(({ ours }) => !ours);
  const hasOwn = apis.length > manifests.length || !manifests.some((api) => api.crd === crd);
  const paths = new Set([
    ...(hasOwn ? [path.join(config.out, 'crds')] : []),
    ...manifests.map((api) => api.locate([]).file),
  ]);
  return [...paths].map((file) => stringLiteral(path.relative(config.root, file).replaceAll(path.sep, '/'))).join(', ');
}

function noteOnVersions({ copyOf }: NewSource, version: string, { config }: Project): string {
  const origin = copyOf ? `${version} is a copy of ${path.relative(config.root, copyOf)}. ` : '';
  return `${origin}Once the versions' fields differ, they need crdgen add webhook --conversion.`;
}
