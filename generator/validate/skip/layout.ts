// What kustomize and Helm make of the files around them.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { isJsonObject, type JsonObject, type JsonValue } from '../../../lib/core/json.js';
import { readManifests } from '../../files/manifests.js';
import { UsageError } from '../../model/diagnostic.js';
import { identityOf, textAt, type Identity } from '../identity.js';
import type { SkipReason } from './reasons.js';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const REWRITES = [
  'namePrefix',
  'nameSuffix',
  'labels',
  'commonLabels',
  'commonAnnotations',
  'images',
  'replicas',
  'transformers',
];
const CHART_SETTINGS = /^(?:Chart\.yaml|values.*\.(?:ya?ml|json))$/;

/** What a patch is for. An empty part stands for any. */
type Target = Pick<Identity, 'kind' | 'name'>;

interface Kustomization {
  /** Files, and the folders of other kustomizations and components. */
  resources: string[];
  addsSelectors: boolean;
  namespace: string;
  rewrites: boolean;
  /** Of its inline patches and replacements. */
  targets: Target[];
  patchFiles: { file: string; target: Target | undefined }[];
}

/** What overlays add to a resource before the server sees it. */
export interface Additions {
  selectors: boolean;
  fields: boolean;
  /** Names, labels, annotations, images or replicas. */
  rewrites: boolean;
  namespaces: string[];
}

const listAt = (value: JsonValue | undefined, key: string): JsonValue[] =>
  isJsonObject(value) && Array.isArray(value[key]) ? value[key] : [];

/** A file that cannot be read gets its own error if it is among the inputs. */
function valuesIn(file: string): JsonValue[] {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readManifests(file).map(({ value }) => value) : [];
  } catch (thrown) {
    if (thrown instanceof UsageError || (thrown as NodeJS.ErrnoException).syscall) return [];
    throw thrown;
  }
}

function selected(selector: JsonValue | undefined): Target | undefined {
  // A selector is a regular expression. One that is more than a name may match any.
  const literal = (key: string): string => /^[\w.-]*$/.exec(textAt(selector, key))?.[0] ?? '';
  return isJsonObject(selector) ? { kind: literal('kind'), name: literal('name') } : undefined;
}

function inlineTarget(patch: string): Target {
  const first = (key: string): string => new RegExp(`\\b${key}"?: *["']?([\\w.-]+)`).exec(patch)?.[1] ?? '';
  return { kind: first('kind'), name: first('name') };
}

/** The `kustomization.yaml` files and the charts in the folders of some files, and above them. */
export class Layout {
  private readonly visited = new Set<string>();
  private readonly kustomizations = new Map<string, Kustomization>();
  private readonly charts = new Set<string>();
  private readonly roles = new Map<string, SkipReason>();
  /** For a file or a folder, the folders of the kustomizations that list it. */
  private readonly users = new Map<string, string[]>();

  constructor(readonly files: readonly string[]) {
    for (const file of files) this.visit(path.dirname(file));
  }

  /** Why the documents in a file are no resources, where a kustomization says so. */
  roleOf(file: string): SkipReason | undefined {
    return this.isResource(file) ? undefined : this.roles.get(file);
  }

  isResource(file: string): boolean {
    return this.users.has(file);
  }

  /** A template without any action is a plain manifest. */
  isChartSource(file: string, text: string): boolean {
    if (this.charts.has(path.dirname(file))) return CHART_SETTINGS.test(path.basename(file));
    const isTemplate = [...this.charts].some((chart) => file.startsWith(path.join(chart, 'templates', path.sep)));
    return isTemplate && text.includes('{{');
  }

  additionsTo(file: string, { kind, name }: Identity): Additions {
    const folders = new Set(this.users.get(file));
    for (const folder of folders) for (const user of this.users.get(folder) ?? []) folders.add(user);
    // A component patches the resources of whatever lists it.
    const components = [...folders].flatMap((folder) => this.kustomizations.get(folder)!.resources);
    const overlays = [...folders, ...components].flatMap((folder) => this.kustomizations.get(folder) ?? []);
    const targets = overlays.flatMap(({ targets, patchFiles }) => [
      ...targets,
      ...patchFiles.flatMap(
        (patch) =>
          patch.target ??
          valuesIn(patch.file)
            .map(identityOf)
            .filter((it) => it.kind),
      ),
    ]);
    return {
      selectors: overlays.some(({ addsSelectors }) => addsSelectors),
      rewrites: overlays.some(({ rewrites }) => rewrites),
      namespaces: [...new Set(overlays.flatMap(({ namespace }) => namespace || []))],
      fields: targets.some((target) => (target.kind || kind) === kind && (target.name || name) === name),
    };
  }

  private visit(folder: string): void {
    if (this.visited.has(folder)) return;
    this.visited.add(folder);
    if (existsSync(path.join(folder, 'Chart.yaml'))) this.charts.add(folder);
    const [settings] = KUSTOMIZATION_FILES.flatMap((name) => valuesIn(path.join(folder, name)));
    if (isJsonObject(settings)) this.kustomizations.set(folder, this.read(folder, settings));
    if (!existsSync(path.join(folder, '.git'))) this.visit(path.dirname(folder));
  }

  private read(folder: string, settings: JsonObject): Kustomization {
    const lists = (...keys: string[]): JsonValue[] => keys.flatMap((key) => listAt(settings, key));
    const paths = (entries: JsonValue[]): string[] =>
      entries.flatMap((entry) => (typeof entry === 'string' && entry ? [path.resolve(folder, entry)] : []));

    const targets = lists('replacements')
      .flatMap((replacement) => listAt(replacement, 'targets'))
      .flatMap((target) => (isJsonObject(target) && selected(target.select)) || []);
    const patchFiles: Kustomization['patchFiles'] = [];
    for (const patch of lists('patches', 'patchesStrategicMerge', 'patchesJson6902')) {
      const target = isJsonObject(patch) ? selected(patch.target) : undefined;
      const text = typeof patch === 'string' ? patch : textAt(patch, 'path') || textAt(patch, 'patch');
      if (/[\n{]/.test(text)) targets.push(target ?? inlineTarget(text));
      else patchFiles.push(...paths([text]).map((file) => ({ file, target })));
    }

    const generated = lists('configMapGenerator', 'secretGenerator')
      .flatMap((generator) => listAt(generator, 'files'))
      .map((entry) => (typeof entry === 'string' ? entry.slice(entry.indexOf('=') + 1) : ''));
    const values = lists('helmCharts').map((chart) => textAt(chart, 'valuesFile'));
    const plugins = lists('transformers', 'generators', 'validators', 'configurations');
    for (const file of paths([...generated, ...values])) this.roles.set(file, 'not-a-manifest');
    for (const file of paths(plugins)) this.roles.set(file, 'settings');
    for (const { file } of patchFiles) this.roles.set(file, 'kustomize-patch');

    const resources = paths(lists('resources', 'bases', 'components'));
    for (const resource of resources) this.users.set(resource, [...(this.users.get(resource) ?? []), folder]);
    const addsSelectors =
      isJsonObject(settings.commonLabels) ||
      lists('labels').some((entry) => isJsonObject(entry) && (entry.includeSelectors || entry.includeTemplates));
    const rewrites = REWRITES.some((key) => settings[key]);
    return { resources, addsSelectors, namespace: textAt(settings, 'namespace'), rewrites, targets, patchFiles };
  }
}
