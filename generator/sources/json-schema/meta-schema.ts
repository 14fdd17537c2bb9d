// Checks the values of keywords against their meta-schema, in the words of a schema's author.
import { getOwn, isJsonObject, type JsonPath } from '../../../lib/core/json.js';
import { didYouMean, suggest } from '../../../lib/core/suggest.js';
import { withArticle } from '../../../lib/core/words.js';
import { shapeCheck, type Misfit } from '../../files/shape.js';
import { EXTENSIONS } from './vocabulary.js';

interface Fault {
  path: JsonPath;
  message: string;
  hint?: string;
}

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

/** For one schema object in the spelling of 2020-12, with `true` in the place of each subschema. */
export const checkKeywords = schemaCheck({ $ref: META_SCHEMA, properties: EXTENSIONS });

export function schemaCheck(schema: object): (value: unknown) => Fault[] {
  const check = shapeCheck(schema);
  return (value) => mostTelling(check(withoutBigints(value))).map(describe);
}

function withoutBigints(value: unknown): unknown {
  if (!isJsonObject(value) || !Object.values(value).some((inner) => typeof inner === 'bigint')) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, typeof inner === 'bigint' ? Number(inner) : inner]),
  );
}

/** A failed `anyOf` complains once for each arm: the first complaint about the innermost value says enough. */
function mostTelling(misfits: Misfit[]): Misfit[] {
  const idOf = ({ path, unknownKey, missingKey }: Misfit): string => JSON.stringify([path, unknownKey ?? missingKey]);
  const isVague = ({ path, unknownKey, missingKey }: Misfit): boolean =>
    (unknownKey ?? missingKey) === undefined &&
    misfits.some((other) => other.path.length > path.length && path.every((step, i) => step === other.path[i]));
  return misfits.filter(
    (it, index) => !isVague(it) && misfits.findIndex((other) => idOf(other) === idOf(it)) === index,
  );
}

function describe({ path, value, keyword, schema, demand, unknownKey, missingKey, choices }: Misfit): Fault {
  const subject = path.join('.');
  if (unknownKey !== undefined) {
    const hint = didYouMean(unknownKey, choices) ?? `It takes ${choices.join(', ')}.`;
    return { path: [...path, unknownKey], message: `${subject} has no setting ${unknownKey}`, hint };
  }
  if (keyword === 'required') return { path, message: `${subject} needs ${missingKey}` };
  if (keyword === 'enum') {
    const hint = didYouMean(String(value), choices) ?? suggest(choices.find((it) => it === TYPE_NAMES[String(value)]));
    return { path, message: `${subject} ${demand}`, hint };
  }
  if (keyword !== 'type') return { path, message: `${subject} ${demand}` };
  const type = String(schema.type);
  const message = `${subject} must be ${type === 'object,boolean' ? 'a schema' : withArticle(type)}`;
  return { path, message, hint: value === null ? 'It is empty here.' : getOwn(HINTS, subject) };
}
