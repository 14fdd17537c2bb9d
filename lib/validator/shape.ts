// The server decodes metadata and CRDs into typed structures before it validates them. A shape describes one.
import { described } from '../core/words.js';
import { fieldError, unknownField, type FieldError } from './field-error.js';
import { getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../core/json.js';

export interface Decoding {
  readonly at: (string | number)[];
  readonly errors: FieldError[];
  /** Whether an unknown field is an error. It is dropped either way. */
  strict: boolean;
}

export interface Shape {
  /** Returns a well-typed copy, or reports the value and returns nothing. It never sees null. */
  decode(value: unknown, decoding: Decoding): JsonValue | undefined;
  /** What null stands for in a list or a map. */
  zero: JsonValue;
  /** Whether an empty value differs from an absent one. */
  keepsEmpty?: boolean;
}

export function malformed(value: unknown, wanted: string, { at, errors }: Decoding, hint?: string): undefined {
  errors.push(fieldError('Malformed', at, `must be ${wanted}, not ${described(value)}`, hint));
  return undefined;
}

export function scalar(wanted: string, zero: JsonValue, fits: (value: unknown) => boolean): Shape {
  return {
    zero,
    decode: (value, decoding) => (fits(value) ? (value as JsonValue) : malformed(value, wanted, decoding)),
  };
}

export const text: Shape = {
  zero: '',
  decode(value, decoding) {
    if (typeof value === 'string') return value;
    return malformed(value, 'a string', decoding, typeof value === 'object' ? undefined : 'Put it in quotes.');
  },
};

const integerOf = (bits: number): Shape =>
  scalar(`a ${bits}-bit integer`, 0, (value) => {
    if (typeof value !== 'bigint' && !Number.isInteger(value)) return false;
    const whole = BigInt(value as number | bigint);
    return BigInt.asIntN(bits, whole) === whole;
  });

export const int32 = integerOf(32);
export const int64 = integerOf(64);
export const flag = scalar('true or false', false, (value) => typeof value === 'boolean');
export const float = scalar('a number', 0, (value) => typeof value === 'bigint' || Number.isFinite(value));
export const anything: Shape = { zero: null, keepsEmpty: true, decode: (value) => value as JsonValue };

export function explicit(shape: Shape): Shape {
  return { ...shape, keepsEmpty: true };
}

function decodeChild(shape: Shape, value: unknown, step: string | number, decoding: Decoding): JsonValue | undefined {
  if (value === null || value === undefined) return undefined;
  decoding.at.push(step);
  const decoded = shape.decode(value, decoding);
  decoding.at.pop();
  return decoded;
}

export function listOf(item: Shape): Shape {
  return {
    zero: [],
    decode(value, decoding) {
      if (!Array.isArray(value)) return malformed(value, 'a list', decoding);
      return Array.from(value, (entry, i) => decodeChild(item, entry, i, decoding) ?? item.zero);
    },
  };
}

export function mapOf(item: Shape): Shape {
  return {
    zero: {},
    decode(value, decoding) {
      if (!isJsonObject(value)) return malformed(value, 'a map', decoding);
      const map: JsonObject = {};
      for (const key of Object.keys(value)) {
        if (value[key] !== undefined) setOwn(map, key, decodeChild(item, value[key], key, decoding) ?? item.zero);
      }
      return map;
    },
  };
}

function isEmpty(value: JsonValue): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length === 0 : !value;
}

/** An object with fixed fields. Null and empty ones are left out, so that later checks only ask what is present. */
export function struct(fields: Readonly<Record<string, Shape>>): Shape {
  return {
    zero: {},
    keepsEmpty: true,
    decode(value, decoding) {
      if (!isJsonObject(value)) return malformed(value, 'an object', decoding);
      const object: JsonObject = {};
      for (const key of Object.keys(value)) {
        const shape = getOwn(fields, key);
        if (shape) {
          const decoded = decodeChild(shape, value[key], key, decoding);
          if (decoded !== undefined && (shape.keepsEmpty || !isEmpty(decoded))) object[key] = decoded;
        } else if (decoding.strict && value[key] !== undefined) {
          decoding.errors.push(unknownField([...decoding.at, key], Object.keys(fields)));
        }
      }
      return object;
    },
  };
}
