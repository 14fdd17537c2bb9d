// ECMAScript patterns (with the `u` flag, as JSON Schema reads them) in the syntax of RE2.

export interface Translation {
  pattern: string;
  /** What the pattern uses that RE2 cannot do, and what to write instead. */
  refusal?: { feature: string; hint: string };
}

const MAX_REPEAT = 1000;

const SPACES = String.raw`\t-\r\p{Z}\x{FEFF}`;
const NOT_SPACES = String.raw`\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`;
const NOT_LINE_END = String.raw`[^\n\r\x{2028}\x{2029}]`;

const CATEGORIES: Record<string, string> = {
  Letter: 'L',
  Lowercase_Letter: 'Ll',
  Uppercase_Letter: 'Lu',
  Titlecase_Letter: 'Lt',
  Modifier_Letter: 'Lm',
  Other_Letter: 'Lo',
  Mark: 'M',
  Nonspacing_Mark: 'Mn',
  Number: 'N',
  Decimal_Number: 'Nd',
  digit: 'Nd',
  Punctuation: 'P',
  Dash_Punctuation: 'Pd',
  Symbol: 'S',
  Currency_Symbol: 'Sc',
  Math_Symbol: 'Sm',
  Separator: 'Z',
  Space_Separator: 'Zs',
  Control: 'Cc',
};

const ESCAPE = String.raw`\\(?:u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}|u\p{AHex}{4}|[ux]\{\p{AHex}+\}|[pP]\{[^}]*\}|c[A-Za-z]|k<|[0-7]{2,3}|[^])`;
const TOKEN = new RegExp(
  String.raw`\\Q[^]*?(?:\\E|$)|${ESCAPE}|\[\^?(?:\[:\^?[a-z]+:\]|\\[^]|[^\]\\])*\]|\(\?<?[=!]|\{\d+(?:,\d*)?\}|[^]`,
  'gu',
);
const CLASS_ESCAPE = new RegExp(ESCAPE, 'gu');

/** Flags, POSIX classes and escapes that only RE2 has: the author wrote for the server, and means its `.` and `\s`. */
const RE2_ONLY = /\(\?[a-zA-Z-]+[):<]|\[:\^?[a-z]+:\]|(?<!\\)(?:\\\\)*\\(?:[AzQ]|x\{|[pP][A-Z])/;
/** In RE2 a class may start with `]`; in ECMAScript that ends it. A later `]` with no `[` before it tells which. */
const LEADING_BRACKET = /(?<!\\)\[\^?\](?:\\[^]|[^[\]\\])*\]/;

const translations = new Map<string, Translation>();
const MAX_REMEMBERED = 5000;

/** `strict` also gives `.` and `\s` their ECMAScript meaning, which differs from RE2's on `\r` and Unicode spaces. */
export function translatePattern(pattern: string, strict: boolean): Translation {
  const key = `${Number(strict)}${pattern}`;
  if (!translations.has(key)) {
    if (translations.size >= MAX_REMEMBERED) translations.clear();
    translations.set(key, translate(pattern, strict && !RE2_ONLY.test(pattern)));
  }
  return translations.get(key)!;
}

export interface SplitPattern {
  lookaheads: { pattern: string; mustMatch: boolean }[];
  rest: string;
}

/** `^(?!a)b` matches where `^b` does and `^(?:a)` does not. Any other pattern is all `rest`. */
export function splitLookaheads(written: string): SplitPattern {
  const whole: SplitPattern = { lookaheads: [], rest: written };
  if (!/^\^\(\?[=!]/.test(written)) return whole;
  // What stands at the top level: single tokens, and groups with all that is in them.
  const parts: string[] = [];
  let depth = 0;
  for (const token of written.slice(1).match(TOKEN)!) {
    parts.push(depth > 0 ? parts.pop()! + token : token);
    depth += token.startsWith('(') ? 1 : token === ')' ? -1 : 0;
  }
  const count = [...parts, ''].findIndex((part) => !/^\(\?[=!]/.test(part));
  if (depth !== 0 || parts.includes('|') || /^[*+?{]/.test(parts[count] ?? '')) return whole;
  return {
    lookaheads: parts.slice(0, count).map((part) => ({ pattern: `^(?:${part.slice(3)}`, mustMatch: part[2] === '=' })),
    rest: `^${parts.slice(count).join('')}`,
  };
}

function translate(written: string, strict: boolean): Translation {
  if (LEADING_BRACKET.test(written)) return { pattern: written };
  let refusal: Translation['refusal'];
  const pattern = written.replace(TOKEN, (token) => {
    refusal ??= refusalOf(token);
    if (token.startsWith('\\Q')) return token;
    if (token.startsWith('\\')) return translateEscape(token, strict, false);
    if (token.length > 1 && token.startsWith('[')) return translateClass(token, strict);
    return token === '.' && strict ? NOT_LINE_END : token;
  });
  return refusal ? { pattern: written, refusal } : { pattern };
}

function refusalOf(token: string): Translation['refusal'] {
  if (token.startsWith('(?')) {
    const hint = "Say it in a second check: not with a pattern, or a rule such as !self.startsWith('kube-').";
    return { feature: `the ${token.includes('<') ? 'lookbehind' : 'lookahead'} ${token}...)`, hint };
  }
  if (/^\\([1-9]|k<)$/.test(token)) {
    return { feature: `a backreference (${token})`, hint: 'List the alternatives, or compare the parts in a rule.' };
  }
  if (/^\{\d/.test(token) && token.match(/\d+/g)!.some((count) => Number(count) > MAX_REPEAT)) {
    const hint = 'Use * or + in the pattern, and limit the length with minLength and maxLength.';
    return { feature: `a repeat above ${MAX_REPEAT} (${token})`, hint };
  }
  return undefined;
}

function translateClass(token: string, strict: boolean): string {
  if (token === '[^]') return String.raw`[\s\S]`;
  if (token === '[]') return String.raw`[^\s\S]`;
  const coversAll = token.includes('\\s') && token.includes('\\S');
  return token.replace(CLASS_ESCAPE, (escape) => translateEscape(escape, strict && !coversAll, true));
}

function translateEscape(escape: string, strict: boolean, inClass: boolean): string {
  const [letter, rest] = [escape[1]!, escape.slice(2)];
  if (letter === 'u' && rest !== '') {
    const units = rest.match(/[0-9a-f]+/gi)!.map((digits) => parseInt(digits, 16));
    return codePoint(units.length === 2 ? String.fromCharCode(...units).codePointAt(0)! : units[0]!);
  }
  if (letter === 'c' && rest !== '') return codePoint(rest.charCodeAt(0) % 32);
  if (letter === 'b' && inClass) return codePoint(8);
  if (letter === 's' && strict) return inClass ? SPACES : `[${SPACES}]`;
  if (letter === 'S' && strict) return inClass ? NOT_SPACES : `[^${SPACES}]`;
  if (/^[pP]$/.test(letter) && rest !== '') {
    const name = rest.slice(1, -1).replace(/^(General_Category|gc|Script|sc)=/, '');
    return `\\${letter}{${Object.hasOwn(CATEGORIES, name) ? CATEGORIES[name] : name}}`;
  }
  // RE2 lets only ASCII punctuation be escaped.
  return letter > '\x7f' ? escape.slice(1) : escape;
}

function codePoint(value: number): string {
  return `\\x{${value.toString(16).toUpperCase().padStart(2, '0')}}`;
}
