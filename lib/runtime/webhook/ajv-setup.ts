// How ajv reads the original of an approximation, in the build and in the webhook alike.
import type { Ajv2020 } from 'ajv/dist/2020.js';
import type { FormatsPlugin } from 'ajv-formats';
import { isJsonObject, type JsonValue } from '../../core/json.js';
import { formatTest } from '../../validator/formats/index.js';
import { compileRegex } from '../../validator/regex.js';

interface Matcher {
  test(text: string): boolean;
}

function native(pattern: string, flags: string): Matcher | undefined {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}

/** As JSON Schema reads it. What that refuses was written for RE2, or for JavaScript without the `u` flag. */
export function patternEngine(pattern: string): Matcher | undefined {
  return native(pattern, 'u') ?? compileRegex(pattern).regex ?? native(pattern, '');
}

/** The caller loads the packages, when it first needs them. */
export function newAjv(Ajv: typeof Ajv2020, addFormats: FormatsPlugin): Ajv2020 {
  const regExp = (pattern: string): Matcher => {
    const matcher = patternEngine(pattern)!;
    // ajv tells patterns apart by their text.
    return Object.assign({ test: (text: string) => matcher.test(text) }, { toString: () => pattern });
  };
  const ajv = new Ajv({
    ...{ allErrors: true, strict: false, validateSchema: false, meta: false, logger: false, ownProperties: true },
    ...{ inlineRefs: false, multipleOfPrecision: 9 },
    code: { optimize: false, regExp: Object.assign(regExp, { code: 'patternEngine' }) },
  });
  ajv.addKeyword({
    keyword: 'serverFormat',
    type: 'string',
    error: { message: ({ schema }) => `must match format "${String(schema)}"` },
    validate: (name: string, text: string) => formatTest(name)?.(text) ?? true,
    errors: false,
  });
  return addFormats(ajv, { keywords: false }) as Ajv2020;
}

/** ajv takes a bigint for no number. */
export function forAjv(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(forAjv);
  if (isJsonObject(value)) return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, forAjv(it)]));
  return typeof value === 'bigint' ? Number(value) : value;
}
