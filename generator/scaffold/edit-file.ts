// Adds to files that are the user's.
import { chmodSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { isMap, isNode, isScalar, parseDocument, YAMLMap, type Document } from 'yaml';
import { readText } from '../files/read.js';
import { error, UsageError } from '../model/diagnostic.js';
import { writeOnce } from '../output/write-once.js';

/** Replaces the text in one step, keeping the file's line ends and mode, and any link to it. */
export function rewrite(file: string, text: string): void {
  const target = realpathSync(file);
  const { mode } = statSync(target);
  const saved = readFileSync(target).includes('\r') ? text.replaceAll('\n', '\r\n') : text;
  writeOnce(path.dirname(target), [{ path: path.basename(target), text: saved }], { overwrite: true });
  chmodSync(target, mode);
}

/** The text of a YAML file with `settings` set below `section` and its comments kept; undefined if that is no change. */
export function withSettings(file: string, section: string[], settings: Record<string, unknown>): string | undefined {
  const text = readText(file);
  const document: Document = parseDocument(text, { merge: true });
  const current = section.reduce((value, key) => value?.[key], document.toJS());
  const changes = Object.entries(settings).filter(([key, value]) => current?.[key] !== value);
  if (changes.length === 0) return undefined;

  let map = (document.contents = asMap(document.contents, file, 'the config'));
  for (const key of section) {
    const child = asMap(map.get(key, true), file, key);
    map.set(key, child);
    map = child;
  }
  for (const [key, value] of changes) map.set(key, value);
  const indent = Math.min(/^ +(?=[^\s#-])/m.exec(text)?.[0].length ?? 2, 8);
  return document.toString({ indent, lineWidth: 0, flowCollectionPadding: /[[{] /.test(text) });
}

/** A section that is missing, or that holds nothing but comments, becomes a map below those comments. */
function asMap(node: unknown, file: string, name: string): YAMLMap {
  if (isMap(node) && !node.anchor) return node;
  if (isNode(node) && !(isScalar(node) && node.value === null)) {
    const message = `${name} is shared through a YAML anchor, so an addition would change other settings too`;
    throw new UsageError(error('cannot-scaffold', { file }, message, 'Add the setting by hand.'));
  }
  const map = new YAMLMap();
  if (isScalar(node)) map.commentBefore = [node.commentBefore, node.comment].filter(Boolean).join('\n') || undefined;
  return map;
}
