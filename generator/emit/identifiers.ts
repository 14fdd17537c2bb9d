// The one place that makes users' text safe as an identifier, a literal or a comment in generated TypeScript.
import { isJsonObject } from '../../lib/core/json.js';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const TYPE_NAME = /^[\p{Lu}\p{Lo}][\p{L}\p{Nd}_$]*$/u;
const NOT_A_LETTER_OR_DIGIT = /[^\p{L}\p{Nd}]+/u;
const LINE_BREAK = /\r\n|[\r\u0085\u2028\u2029]/g;
/** Control characters, line separators, marks that reorder text on screen, and halves of surrogate pairs. */
const INVISIBLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;
/** Most descriptions have nothing to escape, and one search is much quicker than four. */
const MAY_NEED_ESCAPES = /[^\n -)+-?A-~]/;
const PLAIN_TEXT = /^[ -&(-[\]-~]*$/;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const upperFirst = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
const wordsOf = (text: string): string[] => text.split(NOT_A_LETTER_OR_DIGIT).filter(Boolean);

/** An identifier that never starts in lower case, so it is no keyword. A name that already is one stays as it is. */
export function pascalCase(text: string): string {
  if (TYPE_NAME.test(text)) return text;
  const name = wordsOf(text).map(upperFirst).join('');
  return TYPE_NAME.test(name) ? name : `Type${name}`;
}

/** `HTTPRoute` gives `httpRoute`. The result may be a keyword, so add a word to it. */
export function camelCase(text: string): string {
  return pascalCase(text).replace(/^[A-Z]+(?![a-z])|^./u, (start) => start.toLowerCase());
}

/** A field's part in the name of its type. `foo-bar` gives `Foo_bar`, which neither `fooBar` nor `foo.bar` gives. */
export function nameSegment(field: string): string {
  return upperFirst(wordsOf(field).join('_')) || 'Field';
}

function escapeInvisible(character: string): string {
  return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function stringLiteral(text: string): string {
  if (PLAIN_TEXT.test(text)) return `'${text}'`;
  return `'${text.replace(/['\\]/g, '\\$&').replace(INVISIBLE, escapeInvisible)}'`;
}

/** A key of an object literal. A plain `__proto__` would set the prototype instead. */
export function propertyKey(key: string): string {
  if (key === '__proto__') return `['__proto__']`;
  return IDENTIFIER.test(key) ? key : stringLiteral(key);
}

/** A JSON value as an expression on one line. */
export function valueLiteral(value: unknown): string {
  if (typeof value === 'string') return stringLiteral(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (Array.isArray(value)) return `[${value.map(valueLiteral).join(', ')}]`;
  if (!isJsonObject(value)) return String(value);
  const entries = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => `${propertyKey(key)}: ${valueLiteral(item)}`);
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}

/** Text that can neither end its comment nor be read as a tag, such as `@deprecated` or `@ts-ignore`. */
export function commentText(text: string): string {
  if (!MAY_NEED_ESCAPES.test(text)) return text.trim();
  return text
    .replace(LINE_BREAK, '\n')
    .replace(INVISIBLE, (character) => ('\n\t'.includes(character) ? character : escapeInvisible(character)))
    .replaceAll('*/', '*\\/')
    .replace(/@(?<=(?:^|[\s*/])@)(?=\w)/g, '\\@')
    .trim();
}

/** Wraps text that has been through `commentText`, with any tags of ours. Empty text gives no comment. */
export function docComment(safeText: string, indent = ''): string {
  if (safeText === '') return '';
  if (!safeText.includes('\n')) return `${indent}/** ${safeText} */\n`;
  const lines = safeText.split('\n').map((line) => `${indent} * ${line}`.trimEnd());
  return `${indent}/**\n${lines.join('\n')}\n${indent} */\n`;
}
