// Checks what people wrote (the config, a schema's keywords, a tag's JSON) with ajv, and translates its errors.
import { createRequire } from 'node:module';
import type { Ajv2020, ErrorObject, ValidateFunction } from 'ajv/dist/2020.js';
import type { JsonPath } from '../../lib/core/json.js';

export interface Misfit {
  /** The value at fault; for an unknown or missing key, the object. */
  path: JsonPath;
  value: unknown;
  /** The keyword that refused it, and the schema that has that keyword. */
  keyword: string;
  schema: { type?: string | string[]; description?: string };
  /** What follows the value's name in a sentence, such as "must be >= 1". */
  demand: string;
  unknownKey?: string;
  missingKey?: string;
  /** The keys or values that are allowed, where the schema lists them. */
  choices: string[];
}

export const AJV_OPTIONS = {
  allErrors: true,
  verbose: true,
  strict: false,
  validateSchema: false,
  validateFormats: false,
};

let ajv: Ajv2020 | undefined;

/** ajv is loaded, and `schema` compiled, only when the first value is checked. */
export function shapeCheck(schema: object): (value: unknown) => Misfit[] {
  let validate: ValidateFunction | undefined;
  return (value) => {
    if (!ajv) {
      const loaded = createRequire(import.meta.url)('ajv/dist/2020.js') as { Ajv2020: typeof Ajv2020 };
      ajv = new loaded.Ajv2020({ ...AJV_OPTIONS, code: { optimize: false } });
    }
    return misfitsOf((validate ??= ajv.compile(schema)), value);
  };
}

export function misfitsOf(validate: ValidateFunction, value: unknown): Misfit[] {
  return validate(value) ? [] : validate.errors!.map(translate);
}

function translate({ instancePath, keyword, params, message, data, parentSchema = {} }: ErrorObject): Misfit {
  const steps = instancePath.split('/').slice(1);
  const allowed = params.allowedValues as string[] | undefined;
  return {
    path: steps.map((step) => (/^(0|[1-9]\d{0,8})$/.test(step) ? Number(step) : unescaped(step))),
    value: data,
    keyword,
    schema: parentSchema as Misfit['schema'],
    demand: allowed ? `must be one of ${allowed.join(', ')}` : message!,
    unknownKey: params.additionalProperty as string | undefined,
    missingKey: params.missingProperty as string | undefined,
    choices: allowed ?? Object.keys((parentSchema.properties as object | undefined) ?? {}),
  };
}

function unescaped(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~');
}
