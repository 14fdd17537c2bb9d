// The source of a new kind, or of a kind's next version.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Scope } from '../../lib/validator/crd.js';
import { renderTemplate } from '../emit/template.js';
import { toYaml } from '../emit/yaml.js';
import { DATA_EXTENSIONS, hasExtension } from '../files/find.js';
import { readText } from '../files/read.js';
import { headerPlace } from '../lower/assemble/names.js';
import type { ResourceSource } from '../model/resource.js';
import { WELL_KNOWN } from '../model/well-known.js';
import { refuse, type Project } from './project.js';

export type SourceLanguage = 'ts' | 'json-schema';

export interface NewVersion {
  group: string;
  version: string;
  kind: string;
  singular: string;
  scope: Scope;
  source: SourceLanguage | undefined;
}

export interface NewSource {
  /** An absolute path. */
  file: string;
  text: string;
  /** The file that it is a copy of, if it does not come from the template. */
  copyOf?: string;
}

export function newSource(wanted: NewVersion, { config, resources }: Project): NewSource {
  const siblings = resources.filter(
    ({ header }) => header.kind === wanted.kind && header.apiVersion.startsWith(`${wanted.group}/`),
  );
  const stored = siblings.find(({ header }) => header.storage);
  if (siblings[0] && !stored) {
    const hint = 'Mark this one first, with @storage or with storage: true in its x-crd header.';
    refuse(`with two versions, ${wanted.kind} must say which one is stored`, hint, siblings[0].at);
  }

  const language = wanted.source ?? (stored ? languageOf(stored.at.file) : 'ts');
  const stem = `${wanted.singular}.${wanted.version}`;
  const isAlone = stored && resources.every((other) => other === stored || other.at.file !== stored.at.file);
  if (isAlone && languageOf(stored.at.file) === language) {
    // Beside the original, so that its relative imports and references still hold.
    const file = path.join(path.dirname(stored.at.file), stem + path.extname(stored.at.file));
    return { file, text: copyAs(`${wanted.group}/${wanted.version}`, stored), copyOf: stored.at.file };
  }

  const folder = config.sources.find((source) => statSync(source, { throwIfNoEntry: false })?.isDirectory() ?? true);
  if (folder === undefined)
    refuse("the config's sources are all files, so a new one would not be built", 'Name a folder there.');
  const extension = language === 'ts' ? 'ts' : 'yaml';
  const text = renderTemplate(`add/source.${extension}`, templateValues(wanted, stored === undefined));
  return { file: path.join(folder, wanted.group, `${stem}.${extension}`), text };
}

function languageOf(file: string): SourceLanguage {
  return hasExtension(file, DATA_EXTENSIONS) ? 'json-schema' : 'ts';
}

function templateValues(wanted: NewVersion, isStorage: boolean): object {
  const condition = wanted.kind === 'Condition' ? 'StandardCondition' : 'Condition';
  return {
    ...wanted,
    isStorage,
    isCluster: wanted.scope === 'Cluster',
    yamlKind: toYaml(wanted.kind).trimEnd(),
    condition,
    conditionImport: condition === 'Condition' ? condition : `Condition as ${condition}`,
    conditionSchema: toYaml({ Condition: WELL_KNOWN.Condition }).trimEnd().replace(/^/gm, '  '),
  };
}

/** With the same fields as the stored version, the new one works without a conversion webhook. */
function copyAs(apiVersion: string, stored: ResourceSource): string {
  const text = readText(stored.at.file);
  if (languageOf(stored.at.file) === 'ts') {
    return text
      .replace(/(@(?:crd|apiVersion)\s+"?)[^\s"*]+/g, `$1${apiVersion}`)
      .replace(/^[ \t]*\*[ \t]*@storage( true)?[ \t]*\n|[ \t]@storage( true)?(?=\s|\*\/)/gm, '');
  }
  // As text, so that the copy keeps the original's layout and comments.
  const lines = text.split('\n');
  const storageLine = headerPlace(stored, 'storage').line - 1;
  const fromStorage = lines.slice(storageLine).join('\n');
  return [...lines.slice(0, storageLine), fromStorage.replace(/(\bstorage["']?\s*:\s*)\w+/, '$1false')]
    .join('\n')
    .replace(/(\bapiVersion["']?\s*:\s*["']?)([\w./-]+)/g, (whole, key, value) =>
      value === stored.header.apiVersion ? key + apiVersion : whole,
    )
    .replace(/^( {0,2}["']?\$id["']?\s*:\s*["']?[^\s"'#]+?)(?=(\.\w+)?#?["',]*$)/m, `$1.${apiVersion.split('/')[1]}`);
}
