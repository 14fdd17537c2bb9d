// Regular expressions with the syntax, errors and linear time of Go's, which the API server uses.
import { RE2JS, RE2JSException } from 're2js';
import { toRe2jsSyntax } from './regex-syntax.js';

export interface Regex {
  /** Whether the pattern matches anywhere in `text`. */
  test(text: string): boolean;
  /** Successive matches that do not overlap; all of them where `limit` is negative. */
  findAll(text: string, limit: number): string[];
}

/** `error` is worded as Go words it: "error parsing regexp: missing closing ): `(a`". */
export type CompiledRegex = { regex: Regex; error?: undefined } | { regex?: undefined; error: string };

/** Rules can build patterns from a resource's values, so the cache must not grow for ever. */
const MAX_CACHED_PATTERNS = 2000;
const cache = new Map<string, CompiledRegex>();

export function compileRegex(pattern: string): CompiledRegex {
  let compiled = cache.get(pattern);
  if (compiled === undefined) {
    if (cache.size >= MAX_CACHED_PATTERNS) cache.clear();
    compiled = compile(pattern);
    cache.set(pattern, compiled);
  }
  return compiled;
}

function compile(pattern: string): CompiledRegex {
  const adapted = toRe2jsSyntax(pattern);
  if ('unknownClass' in adapted)
    return { error: `error parsing regexp: invalid character class range: \`${adapted.unknownClass}\`` };
  try {
    const program = RE2JS.compile(adapted.pattern);
    return { regex: { test: (text) => program.test(text), findAll: (text, limit) => findAll(program, text, limit) } };
  } catch (error) {
    if (error instanceof RE2JSException) return { error: error.message };
    if (error instanceof RangeError) return { error: 'error parsing regexp: expression nests too deeply' };
    throw error;
  }
}

function findAll(program: RE2JS, text: string, limit: number): string[] {
  const matcher = program.matcher(text);
  const found: string[] = [];
  let previousEnd = -1;
  let position = 0;
  while (found.length !== limit && position <= text.length && matcher.find(position)) {
    const [start, end] = [matcher.start(), matcher.end()];
    // Go skips an empty match that touches the match before it.
    if (end > start || start !== previousEnd) found.push(text.slice(start, end));
    previousEnd = end;
    position = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
  return found;
}
