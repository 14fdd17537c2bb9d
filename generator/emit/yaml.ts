// Writes YAML that kubectl and every YAML 1.1 or 1.2 reader understand alike. Lines are never wrapped.
import { isJsonObject, type JsonPath } from '../../lib/core/json.js';
import { resolvePlainScalar } from '../files/yaml-scalar.js';
import { GENERATED_NOTICE } from '../model/output.js';

export interface YamlOptions {
  /** A comment to put above the key or list item at `path`. */
  commentFor?(path: JsonPath): string | undefined;
}

/* eslint-disable no-control-regex */
const NEEDS_ESCAPE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\p{Surrogate}]/gu;
/* eslint-enable no-control-regex */
const UNSAFE_AS_PLAIN = /^[\s\-?:,[\]{}#&*!|>'"%@`]|^\.\.\.|^(=|<<)$|: | #|[\s:]$|[\t\n]/;
const NUMBER_OR_DATE_TO_SOME_READER = /^\+?[\d_:.]*(e[-+]?\d+)?$|^\+?0[xob]|^\d{4}-\d\d?-\d\d?|^\+?\.(nan|inf)$/i;
const UNSAFE_AS_BLOCK = /^\s|[ \t]$|[ \t]\n|\n\n$/;
const MAX_SIMPLE_KEY_LENGTH = 1000;

/** One document. Keys keep their order, and those that hold `undefined` are left out. */
export function toYaml(value: unknown, options: YamlOptions = {}): string {
  const lines: string[] = [];
  const path: (string | number)[] = [];

  /** `lead` is what stands before the first entry on its line: the indent, or a list's dash. */
  const writeEntries = (entries: [string | number, unknown][], indent: string, lead: string): void => {
    for (const [key, child] of entries) {
      path.push(key);
      const comment = options.commentFor?.([...path]);
      if (comment) lines.push(yamlComment(comment, lead.slice(0, lead.length - lead.trimStart().length)));
      const head = lead + (typeof key === 'number' ? '-' : keyText(key, indent));
      const children = entriesOf(child);
      if (children.length === 0) lines.push(`${head} ${leafText(child, `${indent}  `)}`);
      else if (typeof key === 'number') writeEntries(children, `${indent}  `, `${head} `);
      else {
        lines.push(head);
        writeEntries(children, `${indent}  `, `${indent}  `);
      }
      path.pop();
      lead = indent;
    }
  };

  const entries = entriesOf(value);
  if (entries.length === 0) return `${leafText(value, '  ')}\n`;
  writeEntries(entries, '', '');
  return `${lines.join('\n')}\n`;
}

/** A generated file that holds `documents`. */
export function generatedYaml(...documents: unknown[]): string {
  return `# ${GENERATED_NOTICE}\n${documents.map((document) => toYaml(document)).join('---\n')}`;
}

/** `text` as comment lines, without a final line break. */
export function yamlComment(text: string, indent = ''): string {
  const lines = text.trimEnd().split(/\r\n|[\n\r\x85\u2028\u2029]/);
  return lines.map((line) => `${indent}# ${line.replace(NEEDS_ESCAPE, ' ')}`.trimEnd()).join('\n');
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isJsonObject(value) ? Object.entries(value).filter(([, child]) => child !== undefined) : [];
}

function keyText(key: string, indent: string): string {
  const text = inlineString(key);
  return text.length > MAX_SIMPLE_KEY_LENGTH ? `? ${text}\n${indent}:` : `${text}:`;
}

function leafText(value: unknown, indent: string): string {
  if (Array.isArray(value)) return '[]';
  if (isJsonObject(value)) return '{}';
  if (typeof value !== 'string') return String(value ?? null);
  if (!value.includes('\n') || UNSAFE_AS_BLOCK.test(value) || value.search(NEEDS_ESCAPE) >= 0)
    return inlineString(value);
  const lines = value.replace(/\n$/, '').split('\n');
  return [value.endsWith('\n') ? '|' : '|-', ...lines.map((line) => line && indent + line)].join('\n');
}

function inlineString(text: string): string {
  const isPlain =
    resolvePlainScalar(text) === text &&
    !UNSAFE_AS_PLAIN.test(text) &&
    !NUMBER_OR_DATE_TO_SOME_READER.test(text) &&
    text.search(NEEDS_ESCAPE) < 0;
  if (isPlain) return text;
  // Half a surrogate pair is no character: kubectl refuses its escape, and the server would replace it like this.
  const whole = text.replace(/\p{Surrogate}/gu, '\ufffd');
  if (/["\\]/.test(whole) && !/['\t\n]/.test(whole) && whole.search(NEEDS_ESCAPE) < 0) return `'${whole}'`;
  return JSON.stringify(whole).replace(NEEDS_ESCAPE, (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
