// How a schema's property names are spelled in a rule.

export const RESERVED_WORDS: ReadonlySet<string> = new Set([
  ...['true', 'false', 'null', 'in', 'as', 'break', 'const', 'continue', 'else', 'for', 'function', 'if'],
  ...['import', 'let', 'loop', 'package', 'namespace', 'return', 'var', 'void', 'while'],
]);

const ESCAPES: Record<string, string> = { __: '__underscores__', '.': '__dot__', '-': '__dash__', '/': '__slash__' };

/** The name that follows `self.` for this property, or undefined where no rule can reach it. */
export function escapeFieldName(name: string): string | undefined {
  if (!/^[a-zA-Z_./-][\w./-]*$/.test(name)) return undefined;
  if (RESERVED_WORDS.has(name)) return `__${name}__`;
  return name.replace(/__|[./-]/g, (special) => ESCAPES[special]!);
}

const UNESCAPES = new Map(Object.entries(ESCAPES).map(([special, escaped]) => [escaped, special]));

/** The property that a rule means by this name, or undefined where it has an escape that means nothing. */
export function unescapeFieldName(escaped: string): string | undefined {
  if (!escaped.includes('__')) return escaped;
  const word = /^__([a-z]+)__$/.exec(escaped)?.[1];
  if (word !== undefined && RESERVED_WORDS.has(word)) return word;
  const sequences = /__[^_]+__/g;
  if (escaped.match(sequences)?.some((sequence) => !UNESCAPES.has(sequence))) return undefined;
  return escaped.replace(sequences, (sequence) => UNESCAPES.get(sequence)!);
}
