// Checks the values of keywords with ajv, and words its findings.
import type { ErrorObject, ValidateFunction } from 'ajv';
import { isJsonObject, type JsonPath } from '../../../lib/core/json.js';
import { closestWord } from '../../../lib/core/suggest.js';
import { EXTENSIONS } from './vocabulary.js';

export interface Fault {
  path: JsonPath;
  message: string;
  hint?: string;
}

export type Check = (value: unknown) => Fault[];

const META_SCHEMA = 'https://json-schema.org/draft/2020-12/schema';

const HINTS: Record<string, string> = {
  required: 'List the field in the required of the object that has it.',
  exclusiveMinimum: 'Write the limit itself; true goes only beside minimum, in draft 4.',
  exclusiveMaximum: 'Write the limit itself; true goes only beside maximum, in draft 4.',
  items: 'In draft 2020-12, a tuple is written with prefixItems.',
};

const TYPE_NAMES: Record<string, string> = {
  int: 'integer',
  int32: 'integer',
  int64: 'integer',
  float: 'number',
  double: 'number',
  bool: 'boolean',
  str: 'string',
  list: 'array',
  map: 'object',
};

let keywordCheck: Promise<Check> | undefined;

/** For one schema object in the spelling of 2020-12, with `true` in the place of each subschema. */
export function loadKeywordCheck(): Promise<Check> {
  return (keywordCheck ??= compileCheck({ $ref: META_SCHEMA, properties: EXTENSIONS }));
}

let ajv: Promise<{ compile(schema: object): ValidateFunction }> | undefined;

export async function compileCheck(schema: object): Promise<Check> {
  const options = { allErrors: true, verbose: true, strict: false, validateSchema: false, validateFormats: false };
  ajv ??= import('ajv/dist/2020.js').then(({ Ajv2020 }) => new Ajv2020({ ...options, code: { optimize: false } }));
  const validate = (await ajv).compile(schema);
  return (value) => (validate(withoutBigints(value)) ? [] : mostTelling(validate.errors!).map(describe));
}

function withoutBigints(value: unknown): unknown {
  if (!isJsonObject(value) || !Object.values(value).some((inner) => typeof inner === 'bigint')) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, typeof inner === 'bigint' ? Number(inner) : inner]),
  );
}

/** A failed `anyOf` complains once for each arm: the first complaint about the innermost value says enough. */
function mostTelling(errors: ErrorObject[]): ErrorObject[] {
  const keyOf = ({ instancePath, params }: ErrorObject): string =>
    `${instancePath} ${params.additionalProperty ?? params.missingProperty}`;
  const isVague = ({ instancePath, keyword }: ErrorObject): boolean =>
    !/^(additionalProperties|required)$/.test(keyword) &&
    errors.some((other) => other.instancePath.startsWith(`${instancePath}/`));
  return errors.filter(
    (fault, index) => !isVague(fault) && errors.findIndex((other) => keyOf(other) === keyOf(fault)) === index,
  );
}

function describe({ instancePath, keyword, params, message, data, parentSchema }: ErrorObject): Fault {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const steps = path.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const subject = path.join('.');
  const didYouMean = (word: string | undefined): string | undefined => word && `Did you mean ${word}?`;
  if (keyword === 'additionalProperties') {
    const key = params.additionalProperty as string;
    const known = Object.keys(parentSchema!.properties as object);
    const hint = didYouMean(closestWord(key, known)) ?? `It takes ${known.join(', ')}.`;
    return { path: [...steps, key], message: `${subject} has no setting ${key}`, hint };
  }
  if (keyword === 'required') return { path: steps, message: `${subject} needs ${params.missingProperty}` };
  if (keyword === 'enum') {
    const allowed = params.allowedValues as string[];
    const guess = closestWord(String(data), allowed) ?? allowed.find((name) => name === TYPE_NAMES[String(data)]);
    return { path: steps, message: `${subject} must be one of ${allowed.join(', ')}`, hint: didYouMean(guess) };
  }
  if (keyword !== 'type') return { path: steps, message: `${subject} ${message}` };
  const type = String(params.type);
  const wanted = type === 'object,boolean' ? 'a schema' : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
  const hint =
    data === null
      ? 'It is empty here.'
      : path.length === 1 && Object.hasOwn(HINTS, subject)
        ? HINTS[subject]
        : undefined;
  return { path: steps, message: `${subject} must be ${wanted}`, hint };
}
