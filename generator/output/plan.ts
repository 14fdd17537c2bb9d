// Compares what a build made with what the output folder holds. Reads, and never writes.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { unreadable } from '../files/read.js';
import { isSystemError } from '../files/system-error.js';
import { error, warning, type Diagnostic } from '../model/diagnostic.js';
import { sortedBy } from '../model/order.js';
import { GENERATED_NOTICE, type OutputFile } from '../model/output.js';
import { parseRecord, RECORD_FILE, recordText } from './record.js';

/** One file of the output folder that differs from what the build made. */
export interface FileChange {
  /** Relative to the output folder. */
  path: string;
  kind: 'missing' | 'stale' | 'orphaned';
  before: string;
  after: string;
}

export interface Plan {
  changes: FileChange[];
  recorded: Set<string>;
  diagnostics: Diagnostic[];
}

const NOTICE_WITHIN = 512;

export function planOutput(out: string, files: readonly OutputFile[]): Plan {
  const recordFile = path.join(out, RECORD_FILE);
  const recorded = parseRecord(textIfPresent(recordFile) ?? '', recordFile);
  const wanted = new Set(files.map((file) => file.path));
  const plan: Plan = { changes: [], recorded, diagnostics: [] };

  for (const { path: name, text: after } of [...files, { path: RECORD_FILE, text: recordText(wanted) }]) {
    const file = path.join(out, name);
    const before = textIfPresent(file);
    if (before === after) continue;
    if (before === undefined) plan.changes.push({ path: name, kind: 'missing', before: '', after });
    else if (recorded.has(name) || name === RECORD_FILE || bearsNotice(before)) {
      plan.changes.push({ path: name, kind: 'stale', before, after });
    } else {
      const message = 'the build would replace this file, which crdgen did not write';
      plan.diagnostics.push(error('foreign-file', { file }, message, 'Move it, or choose another --out.'));
    }
  }

  for (const name of [...recorded].filter((name) => !wanted.has(name) && name !== RECORD_FILE)) {
    const file = path.join(out, name);
    const before = textIfPresent(file);
    if (before === undefined) continue;
    if (bearsNotice(before) && liesWithin(out, file)) {
      plan.changes.push({ path: name, kind: 'orphaned', before, after: '' });
    } else {
      const message = 'this file is no longer generated, and is kept because it is not as crdgen wrote it';
      plan.diagnostics.push(warning('kept-orphan', { file }, message, 'Delete it if you do not need it.'));
    }
  }
  return { ...plan, changes: sortedBy(plan.changes, (change) => change.path) };
}

function bearsNotice(text: string): boolean {
  return text.slice(0, NOTICE_WITHIN).includes(GENERATED_NOTICE);
}

/** False where a symbolic link leads out of the folder. */
function liesWithin(folder: string, file: string): boolean {
  return realpathSync(file).startsWith(realpathSync(folder) + path.sep);
}

/** A checkout with Windows line ends is as current as one without. */
function textIfPresent(file: string): string | undefined {
  try {
    // In a first build every file is missing, and an exception for each costs more than writing it.
    if (!statSync(file, { throwIfNoEntry: false })) return undefined;
    const text = readFileSync(file, 'utf8').replace(/^\ufeff/, '');
    return text.includes('\r') ? text.replaceAll('\r\n', '\n') : text;
  } catch (thrown) {
    if (isSystemError(thrown) && (thrown.code === 'ENOENT' || thrown.code === 'ENOTDIR')) return undefined;
    throw unreadable(file, thrown);
  }
}
