// How kubectl reads an unquoted YAML scalar. It follows neither YAML 1.1 nor 1.2 exactly.
import { decodedInteger } from '../../lib/core/json.js';
import { Refusal } from './parsed.js';

export type Scalar = null | boolean | number | bigint | string;

const meaning = (words: string, value: Scalar): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map<string, Scalar>([
  ...meaning('y Y yes Yes YES on On ON true True TRUE', true),
  ...meaning('n N no No NO off Off OFF false False FALSE', false),
  ...meaning(' ~ null Null NULL', null),
  ...meaning('.nan .NaN .NAN', NaN),
  ...meaning('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...meaning('-.inf -.Inf -.INF', -Infinity),
]);

const [PLUS, DOT, SLASH, NINE] = [0x2b, 0x2e, 0x2f, 0x39];
const SMALL_DECIMAL = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|[1-9]\d*|0)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const FRACTION = /^\.\d+(_\d+)*([eE][-+]?\d+(_\d+)*)?$/;

export function resolvePlainScalar(text: string): Scalar {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  const first = text.charCodeAt(0);
  if (first > NINE || first < PLUS || first === SLASH) return text;
  if (first === DOT && !FRACTION.test(text)) return text;

  if (SMALL_DECIMAL.test(text)) return Number(text);
  const digits = text.replaceAll('_', '');
  const integer = INTEGER.exec(digits);
  if (integer) {
    const magnitude = BigInt(integer[2]!.replace(/^0(?=\d)/, '0o'));
    const value = integer[1] === '-' ? -magnitude : magnitude;
    const fits = BigInt.asIntN(64, value) === value || (!integer[1] && BigInt.asUintN(64, value) === value);
    if (fits) return decodedInteger(value);
  }
  const float = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(float) ? float + 0 : text;
}

export function resolveTaggedScalar(text: string, tag = ''): Scalar {
  if (tag === 'tag:yaml.org,2002:binary') return Buffer.from(text, 'base64').toString();
  return /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag) ? resolvePlainScalar(text) : text;
}

export function notFinite(offset: number, text: string): Refusal {
  return new Refusal(
    'invalid-yaml',
    offset,
    `${text} is a number that JSON cannot hold`,
    'Quote it if it is a string.',
  );
}

/** True for `on`, `no` and the other words that people write as strings and kubectl reads as booleans. */
export function isSurprisingBoolean(text: string): boolean {
  return typeof WORDS.get(text) === 'boolean' && !/^(true|false)$/i.test(text);
}
