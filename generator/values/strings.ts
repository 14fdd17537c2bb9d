// Strings to try for a field, the ones that read best first. None is known to be valid.
import type { Schema } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';
import { knownFormat } from '../../lib/validator/formats/index.js';
import { conjuncts } from './schema-parts.js';
import { findString } from './string-search.js';
import { NEWEST_VERSION } from '../../lib/validator/versions.js';

/** No longer string is made: the server refuses a request of a few times this size. */
export const MAX_STRING_LENGTH = 1_000_000;

/** Beside each format's own example: a short value, and those on the far side of likely limits. */
const MORE_BY_FORMAT: Record<string, string[]> = {
  byte: ['YQ=='],
  cidr: ['2001:db8::/32'],
  date: ['2099-01-01', '1999-01-01'],
  'date-time': ['2099-01-01T00:00:00Z', '1999-01-01T00:00:00Z'],
  duration: ['30s', '0s', '1ms', '8760h'],
  email: ['a@b.c'],
  hostname: ['a.io'],
  ipv4: ['10.0.0.1'],
  ipv6: ['::1'],
  uri: ['http://example.com', '/path'],
};

/** By the last word of a field's name. */
const BY_NAME: [RegExp, string][] = [
  [/^(urls?|uris?|endpoints?)$/, 'https://example.com'],
  [/^(hosts?|hostnames?|domains?)$/, 'example.com'],
  [/^emails?$/, 'user@example.com'],
  [/^images?$/, 'nginx:1.27'],
  [/^(interval|timeout|duration|period|ttl|delay)$/, '30s'],
  [/^(schedule|cron)$/, '0 * * * *'],
  [/^(memory|storage|size)$/, '1Gi'],
  [/^cpu$/, '500m'],
  [/^paths?$/, '/example'],
  [/^ips?$/, '192.0.2.1'],
  [/^cidrs?$/, '192.0.2.0/24'],
  [/^namespaces?$/, 'default'],
];

/** Shapes that patterns and rules commonly ask for. */
const COMMON_SHAPES = [
  'example',
  'Example',
  'example.com',
  'example.com/name',
  'https://example.com',
  '30s',
  '1Gi',
  '1',
  '50%',
  '1.0.0',
  'v1.0.0',
  '/example',
  'user@example.com',
  '192.0.2.1',
  '192.0.2.0/24',
  '2001:db8::1',
  '2030-01-01T00:00:00Z',
];

/** Strings that many checks refuse. */
export const AWKWARD_STRINGS = ['', 'a', 'A', '0', '-1', '-', 'a b', ' a', 'a/b', 'a.b', 'a_b', '*', '!', 'é'];

export function formatExamples(format: string | undefined): string[] {
  const known = knownFormat(format, NEWEST_VERSION);
  return known ? [known.example, ...(getOwn(MORE_BY_FORMAT, format!) ?? [])] : [];
}

function byName(name: string): string[] {
  const lastWord = /[A-Z]+s?$|[A-Z]?[a-z]+$/.exec(name.slice(-40))?.[0].toLowerCase() ?? '';
  return BY_NAME.filter(([words]) => words.test(lastWord)).map(([, text]) => text);
}

export interface StringLimits {
  match: string[];
  minLength: number;
  maxLength: number;
}

export function stringLimits(schema: Schema): StringLimits {
  const parts = conjuncts(schema);
  return {
    match: parts.flatMap(({ pattern }) => (pattern ? [pattern] : [])),
    minLength: Math.max(...parts.map(({ minLength }) => minLength ?? 0)),
    maxLength: Math.min(...parts.map(({ maxLength }) => maxLength ?? Infinity)),
  };
}

/** Strings of `length` characters, or as few more as the schema's patterns allow. */
export function* stringsOfLength(schema: Schema, length: number): Generator<string> {
  if (length < 0 || length > MAX_STRING_LENGTH) return;
  for (const example of formatExamples(schema.format)) {
    const missing = Math.max(0, length - example.length);
    yield example + 'a'.repeat(missing);
    yield 'A'.repeat(Math.ceil(missing / 4) * 4) + example;
    yield '0'.repeat(missing) + example;
  }
  yield 'a'.repeat(length);
  const limits = stringLimits(schema);
  const { text } = limits.match.length > 0 ? findString({ ...limits, minLength: length }) : {};
  if (text !== undefined) yield text;
  // Shapes that formats and rules ask for, and that can be drawn out to any length.
  yield '1s'.padStart(length, '0');
  yield 'https://example.com/'.padEnd(length, 'a');
  yield `${'2030-01-01T00:00:00.0'.padEnd(length - 1, '0')}Z`;
  yield `${'a.'.repeat(Math.ceil(length / 2))}io`;
}

export function* likelyStrings(schema: Schema, name: string): Generator<string> {
  for (const { format } of conjuncts(schema)) yield* formatExamples(format);
  yield* byName(name);
  yield* COMMON_SHAPES;
  const limits = stringLimits(schema);
  yield* stringsOfLength(schema, Math.max(limits.minLength, 1));
  yield '';
}

/** An endless supply, as far as the schema allows, for lists and maps that need different strings. */
export function* numberedStrings(schema: Schema, first: string): Generator<string> {
  const limits = stringLimits(schema);
  for (let n = 2; ; n++) {
    const letters = [...n.toString(26)].map((digit) => String.fromCharCode(97 + parseInt(digit, 26))).join('');
    yield first + n;
    yield letters + first;
    yield first.replace(/\d+(?=\D*$)/, (digits) => String(n).padStart(digits.length, '0'));
    yield first.slice(0, -letters.length) + letters;
    yield letters.toUpperCase() + first.slice(letters.length);
    if (n < 8) yield* stringsOfLength(schema, Math.min(limits.minLength + n, limits.maxLength));
  }
}
