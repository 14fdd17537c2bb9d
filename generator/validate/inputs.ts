// The files to validate, and those among them that are not read.
import path from 'node:path';
import { isJsonObject } from '../../lib/core/json.js';
import { CONFIG_FILE } from '../config/config.js';
import type { ValidateConfig } from '../config/validate.js';
import { stretchesOf, type Document } from '../files/documents.js';
import { DATA_EXTENSIONS, findFiles, hasExtension } from '../files/find.js';
import { appliedManifests, parseManifests } from '../files/manifests.js';
import { readText } from '../files/read.js';
import { hasErrors, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { KUSTOMIZATION_FILES, Layout } from './skip/layout.js';
import type { SkippedFile, SkipReason } from './skip/reasons.js';
import { exclusionOf } from './skip/requested.js';

/** Small, since the results of a stretch are all in memory at once. */
const STRETCH_SIZE = 4 * 1024;

/** Manifests that are not in a file. `file` is the name that results give them, unless a `# Source:` comment has one. */
export interface ManifestText {
  file: string;
  text: string;
}

/** A file, or a stretch of a long one. It is plain data, so that another thread can be given it. */
export interface TextInput extends ManifestText {
  /** Where the stretch starts. */
  line: number;
  isPiped: boolean;
  /** What a kustomization uses the file for, if not as a resource. */
  role?: SkipReason | undefined;
  /** Found on first need, by `isForeign`. */
  foreign?: boolean | undefined;
}

export type Input = TextInput | { file: string; unreadable: Diagnostic[] };

export interface Inputs {
  inputs: Input[];
  skippedFiles: SkippedFile[];
  layout: Layout;
}

export function manifestsOf({ file, text, isPiped, line }: TextInput): Generator<Document> {
  return appliedManifests(text, file, isPiped, line);
}

export const sizeOf = (input: Input): number => ('text' in input ? input.text.length : 0);

/** Two of a manifest's keys are enough, so that one with a misspelt `kind` is still an error. */
function resemblesManifest({ value, diagnostics }: Document, text: string): boolean {
  if (hasErrors(diagnostics)) return /\bapiVersion["']?\s*:/.test(text) && /\bkind["']?\s*:/.test(text);
  if (!isJsonObject(value)) return false;
  const keys = Object.keys(value).map((key) => key.toLowerCase());
  const count = (...names: string[]): number => names.filter((name) => keys.includes(name)).length;
  return count('apiversion', 'kind') > 0 && count('apiversion', 'kind', 'metadata', 'spec') > 1;
}

/** Whether the file only lay in a folder, and nothing in it resembles a manifest. */
export function isForeign(input: TextInput): boolean {
  return (input.foreign ??= !hasManifest(input));
}

function hasManifest({ text, file }: TextInput): boolean {
  for (const document of parseManifests(text, file)) if (resemblesManifest(document, text)) return true;
  return false;
}

function inStretches(input: Input): Input[] {
  if (!('text' in input)) return [input];
  const stretches = stretchesOf(input.text, STRETCH_SIZE);
  if (stretches.length < 2) return [input];
  return stretches.map((stretch) => ({ ...input, ...stretch, foreign: isForeign(input) }));
}

function readInput(file: string, isNamed: boolean, role: SkipReason | undefined): Input {
  try {
    return { file, text: readText(file), line: 1, role, isPiped: false, foreign: isNamed ? false : undefined };
  } catch (thrown) {
    if (thrown instanceof UsageError) return { file, unreadable: thrown.diagnostics };
    throw thrown;
  }
}

/** An excluded folder may hold what cannot be read, and then counts as one. */
function filesIn(entry: string, isNamed: boolean): string[] {
  try {
    return findFiles([entry], DATA_EXTENSIONS).filter(
      (file) => isNamed || file !== entry || hasExtension(file, DATA_EXTENSIONS),
    );
  } catch (thrown) {
    if (thrown instanceof UsageError) return [entry];
    throw thrown;
  }
}

export async function readInputs(
  entries: readonly (string | ManifestText)[],
  cwd: string,
  { exclude = [], literal }: ValidateConfig,
): Promise<Inputs> {
  const isExcluded = await exclusionOf(exclude, cwd);
  const skips = new Map<string, SkipReason>();
  const found = entries.flatMap((entry): (ManifestText | { file: string; isNamed: boolean })[] => {
    if (typeof entry !== 'string') return [entry];
    const named = path.resolve(cwd, entry);
    const isSkipped = (child: string): boolean => {
      const name = path.basename(child);
      const isSettings = child !== named && (KUSTOMIZATION_FILES.includes(name) || name === CONFIG_FILE);
      const reason = isExcluded(child, named) ? 'excluded' : isSettings && 'settings';
      if (reason) for (const file of filesIn(child, child === named)) skips.set(file, reason);
      return Boolean(reason);
    };
    if (isSkipped(named)) return [];
    return findFiles([named], DATA_EXTENSIONS, isSkipped).map((file) => ({ file, isNamed: file === named }));
  });

  const files = found.flatMap((entry) => ('text' in entry ? [] : [entry.file]));
  const layout = new Layout(literal ? [] : [...files, ...skips.keys()]);
  const seen = new Set<string>();
  const inputs = found.flatMap((entry): Input[] => {
    if ('text' in entry) return [{ ...entry, line: 1, isPiped: true, foreign: false }];
    const { file, isNamed } = entry;
    if (seen.has(file)) return [];
    seen.add(file);
    skips.delete(file);
    const input = readInput(file, isNamed || layout.isResource(file), layout.roleOf(file));
    if (!('text' in input) || !layout.isChartSource(file, input.text)) return [input];
    skips.set(file, 'helm-chart');
    return [];
  });
  return {
    inputs: inputs.flatMap(inStretches),
    layout,
    skippedFiles: [...skips].map(([file, reason]) => ({ file, reason })),
  };
}
