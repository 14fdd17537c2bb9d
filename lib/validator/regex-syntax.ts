// Where Go's pattern syntax and that of re2js differ: the names of Unicode classes, and groups that share a name.

const CATEGORY_ALIASES: Record<string, string> = {
  C: 'other',
  Cc: 'control cntrl',
  Cf: 'format',
  Cn: 'unassigned',
  Co: 'privateuse',
  Cs: 'surrogate',
  L: 'letter',
  LC: 'casedletter',
  Ll: 'lowercaseletter',
  Lm: 'modifierletter',
  Lo: 'otherletter',
  Lt: 'titlecaseletter',
  Lu: 'uppercaseletter',
  M: 'mark combiningmark',
  Mc: 'spacingmark',
  Me: 'enclosingmark',
  Mn: 'nonspacingmark',
  N: 'number',
  Nd: 'decimalnumber digit',
  Nl: 'letternumber',
  No: 'othernumber',
  P: 'punctuation punct',
  Pc: 'connectorpunctuation',
  Pd: 'dashpunctuation',
  Pe: 'closepunctuation',
  Pf: 'finalpunctuation',
  Pi: 'initialpunctuation',
  Po: 'otherpunctuation',
  Ps: 'openpunctuation',
  S: 'symbol',
  Sc: 'currencysymbol',
  Sk: 'modifiersymbol',
  Sm: 'mathsymbol',
  So: 'othersymbol',
  Z: 'separator',
  Zl: 'lineseparator',
  Zp: 'paragraphseparator',
  Zs: 'spaceseparator',
  Any: 'any',
  Ascii: 'ascii',
  Assigned: 'assigned',
};

function isScript(name: string): boolean {
  try {
    return /^[A-Z][a-z]+$/.test(name) && new RegExp(`\\p{Script=${name}}`, 'u') instanceof RegExp;
  } catch {
    return false;
  }
}

/** Go ignores case, spaces, dashes and underscores, and so cannot find a script such as `Old_Italic`. */
function className(written: string): string | undefined {
  const plain = written.replace(/[ _-]/g, '').toLowerCase();
  for (const [name, aliases] of Object.entries(CATEGORY_ALIASES)) {
    if (name.toLowerCase() === plain || aliases.split(' ').includes(plain)) return name;
  }
  const capitalised = plain.charAt(0).toUpperCase() + plain.slice(1);
  return isScript(capitalised) ? capitalised : undefined;
}

const PIECE =
  /\\Q.*?(?:\\E|$)|\\([pP])(?:\{(\^?)([^{}]{0,99})\}|([a-zA-Z]))|\\.|\[:\^?[a-z]+:\]|\[\^?\]?|\]|\(\?P?<\w+>/gs;

/** The pattern as re2js must be given it, or the Unicode class that Go does not know. */
export function toRe2jsSyntax(pattern: string): { pattern: string } | { unknownClass: string } {
  let unknownClass: string | undefined;
  let isInClass = false;
  const rewritten = pattern.replace(PIECE, (piece, sign?: string, caret = '', name?: string, letter?: string) => {
    if (sign) {
      const known = className(name ?? letter!);
      if (!known) unknownClass ??= piece;
      return `\\${sign}{${caret}${known}}`;
    }
    if (piece.startsWith('(')) return isInClass ? piece : '(';
    if (!piece.startsWith('\\') && !(isInClass && piece.startsWith('[:'))) {
      const isClosing = isInClass ? piece.endsWith(']') : piece === ']' || piece.startsWith('[:');
      isInClass = !isClosing;
    }
    return piece;
  });
  return unknownClass === undefined ? { pattern: rewritten } : { unknownClass };
}
