// The JSONPath of a printer column. The server accepts any text that starts with a dot, and parses it only when it
// prints a table: a column whose path does not parse is left out, and so are all the columns after it.
import { shown } from '../core/words.js';

export type ColumnStep =
  | { kind: 'field'; name: string }
  /** One item of a list. A negative index counts from the end. */
  | { kind: 'index'; index: number }
  /** `[*]` or `[1:3]`: several items of a list. */
  | { kind: 'slice' }
  /** `.*`: every field of an object, or every item of a list. */
  | { kind: 'wildcard' }
  /** `..`: the value and all that is below it. */
  | { kind: 'recursive' }
  /** `[?(@.type=="Ready")]`: the items of a list that pass a test, which reads `paths` in each. */
  | { kind: 'filter'; paths: ColumnStep[][] }
  /** `['a','b']` or `[0,1]`. */
  | { kind: 'union'; options: ColumnStep[][] }
  /** A number, a boolean, a quoted string or a bare word, none of which reads the object. */
  | { kind: 'literal' };

export type ColumnPath = { steps: ColumnStep[]; error?: undefined } | { steps?: undefined; error: string };

/** Brackets inside quotes inside brackets. No real path has more than two levels. */
export const MAX_COLUMN_PATH_DEPTH = 32;

class PathError extends Error {}

/** Up to an unescaped delimiter. */
const NAME = /(?:\\[^]?|[^\\ \t\r\n.,[\]$@{}])*/y;
const WORD = /[^ \t\r\n.,[\]$@{}]+/y;
const NUMBER = /[+-]?[\d.]*/y;
const QUOTED = /"(?:[^"\n]|(?<=\\)")*(?<!\\)"|'(?:[^'\n]|(?<=\\)')*(?<!\\)'/y;
const GOOD_ESCAPES = /^(?:[^\\]|\\(?:[abfnrtv\\"']|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}))*$/;

class PathParser {
  private readonly steps: ColumnStep[] = [];
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly depth: number,
  ) {
    if (depth > MAX_COLUMN_PATH_DEPTH) throw new PathError(`it is nested deeper than ${MAX_COLUMN_PATH_DEPTH} levels`);
  }

  parse(): ColumnStep[] {
    while (this.position < this.text.length) this.step();
    return this.steps;
  }

  private step(): void {
    const next = this.text[this.position]!;
    if (this.take(/[ @$]/y)) return;
    if (this.take(/\[\?\(/y)) return this.filter();
    if (this.take(/\.\./y)) return this.recursive();
    if (this.take(/\./y)) return this.field();
    // The server wraps the path in braces, so one of the user's own ends it, and plain text follows.
    if (this.take(/\}[^{]*\{?/y)) return void this.steps.push({ kind: 'literal' });
    if (next === '[') return this.brackets();
    if (next === '"' || next === "'") return this.quoted();
    if (/[+\-\d]/.test(next)) return this.number();
    if (!/^[\p{L}\p{Nd}_]/u.test(this.text.slice(this.position, this.position + 2))) {
      throw new PathError(`${shown(next)} cannot stand at position ${this.position + 1}`);
    }
    this.take(WORD);
    this.steps.push({ kind: 'literal' });
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text)?.[0];
    this.position += match?.length ?? 0;
    return match;
  }

  private inner(text: string): ColumnStep[] {
    return new PathParser(text, this.depth + 1).parse();
  }

  private field(): void {
    const name = this.take(NAME)!;
    if (name.replaceAll('\\\\', '').endsWith('\\')) throw new PathError('a backslash has nothing to escape');
    this.steps.push(name === '*' ? { kind: 'wildcard' } : { kind: 'field', name: name.replaceAll('\\', '') });
  }

  private recursive(): void {
    if (this.steps.at(-1)?.kind === 'recursive') throw new PathError('".." cannot follow ".."');
    this.steps.push({ kind: 'recursive' });
    if (/[\p{L}\p{Nd}_]/u.test(this.text[this.position] ?? '')) this.field();
  }

  private quoted(): void {
    const text = this.take(QUOTED);
    if (text === undefined) throw new PathError('a quote is not closed');
    if (!GOOD_ESCAPES.test(text)) throw new PathError(`${text} has an unknown escape`);
    this.steps.push({ kind: 'literal' });
  }

  private number(): void {
    const digits = this.take(NUMBER)!;
    if (Number.isNaN(Number(digits))) throw new PathError(`${shown(digits)} is not a number`);
    this.steps.push({ kind: 'literal' });
  }

  private brackets(): void {
    const content = this.take(/\[[^\]\n]*\]/y)?.slice(1, -1);
    if (content === undefined) throw new PathError('a "[" is not closed');
    const key = /^'([^']*)'$/.exec(content)?.[1];
    if (content.includes(',')) {
      const options = content.split(',').map((option) => this.inner(`[${option.trim()}]`));
      this.steps.push({ kind: 'union', options });
    } else if (key !== undefined) {
      // The server reads a quoted key as a path, so its dots need backslashes too.
      for (const step of this.inner(`.${key}`)) this.steps.push(step);
    } else if (/^(?:-?\d+)?$/.test(content)) {
      this.steps.push({ kind: 'index', index: Number(content) });
    } else if (/^(?:\*|(?:-?\d+)?(?::(?:-?\d+)?){1,2})$/.test(content)) {
      this.steps.push({ kind: 'slice' });
    } else {
      throw new PathError(`[${content}] is neither an index, a range, a filter nor a name in single quotes`);
    }
  }

  private filter(): void {
    // A ")" ends the test, unless it is in the test's first string.
    const test = this.take(/[^)"'\n]*(?:(["'])(?:(?!\1).|(?<=\\)\1)*(?<!\\)\1[^)\n]*)?\)\]/y)?.slice(0, -2);
    if (test === undefined) throw new PathError('a filter must end with ")]"');
    const sides = /^([^!<>=]+)[!<>=]+(.+)$/s.exec(test)?.slice(1) ?? [test];
    const paths = sides.map((side) => this.inner(side));
    this.steps.push({ kind: 'filter', paths: paths.filter((path) => path.every(({ kind }) => kind !== 'literal')) });
  }
}

/** `error` says why the server could not parse the path, as a clause. */
export function parseColumnPath(text: string): ColumnPath {
  try {
    return { steps: new PathParser(text, 0).parse() };
  } catch (thrown) {
    if (thrown instanceof PathError) return { error: thrown.message };
    throw thrown;
  }
}
