// Random schemas as other people write them: open, untyped, recursive, and with every keyword in any company.
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Random } from '../support/random.js';

const NAMES = ['a', 'b', 'c', 'x-d', 'metadata'];
const STRINGS = ['', 'a', 'b', 'A', 'ab', 'x-d', 'a\r', '2024-01-02', 'P1D', 'urn:x', '../up', '10.0.0.1'];
const NUMBERS = [-1.5, -1, 0, 0.5, 1, 1.5, 2, 6, 65];
const PATTERNS = ['^a', '^x-', '^.$', '^(?!a)', '(?<=a)b', '^(.)\\1', '^[a-c]+$', '.*'];
const TYPES = ['object', 'object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
const FORMATS = ['date', 'duration', 'uri', 'uri-reference', 'ipv4', 'colour'];

function schemaOf(random: Random, depth: number, mayRecur: boolean, type = random.pick(TYPES)): any {
  if (random.chance(0.04)) return random.chance(0.6);
  if (mayRecur && random.chance(0.12)) return { $ref: random.pick(['#', '#/$defs/shared']) };
  const schema: any = {};
  const sometimes = (chance: number, keyword: string, make: () => unknown) => {
    if (random.chance(chance)) schema[keyword] = make();
  };
  const distinct = (make: () => unknown) => [
    ...new Map(random.list(1, 3, make).map((it) => [JSON.stringify(it), it])).values(),
  ];
  const below = () => schemaOf(random, depth - 1, true);
  const beside = () => schemaOf(random, depth - 1, mayRecur, random.chance(0.7) ? type : undefined);
  const small = () => random.integer(0, 3);
  const name = () => random.pick(NAMES);
  const deep = depth > 0 ? 1 : 0;

  sometimes(0.7, 'type', () => (random.chance(0.8) ? type : [...new Set([type, random.pick(TYPES)])]));
  sometimes(0.25, 'default', () => valueOf(random, 1, type));
  sometimes(type === 'object' ? 0.02 : 0.12, 'enum', () => distinct(() => valueOf(random, 1, type)));
  sometimes(type === 'object' ? 0 : 0.06, 'const', () => valueOf(random, 1, type));
  if (type === 'string') {
    sometimes(0.3, random.pick(['minLength', 'maxLength']), small);
    sometimes(0.3, 'pattern', () => random.pick(PATTERNS));
    sometimes(0.15, 'format', () => random.pick(FORMATS));
  } else if (type === 'integer' || type === 'number') {
    sometimes(0.3, random.pick(['minimum', 'exclusiveMinimum']), () => random.pick(NUMBERS.slice(0, 6)));
    sometimes(0.3, random.pick(['maximum', 'exclusiveMaximum']), () => random.pick(NUMBERS));
    sometimes(0.2, 'multipleOf', () => random.pick([0.5, 1, 1.5, 2]));
  } else if (type === 'array') {
    sometimes(0.7 * deep, 'items', below);
    sometimes(0.2 * deep, 'prefixItems', () => random.list(1, 2, below));
    sometimes(0.2, 'uniqueItems', () => true);
    sometimes(0.2, random.pick(['minItems', 'maxItems']), small);
    // ajv can let an empty list pass `contains`, and skips it beside `prefixItems`.
    sometimes(schema.prefixItems ? 0 : 0.15 * deep, 'contains', below);
    if ('contains' in schema) schema.minItems = 1;
    sometimes('contains' in schema ? 0.3 : 0, 'maxContains', () => 1);
  } else if (type === 'object') {
    sometimes(0.8 * deep, 'properties', () => Object.fromEntries(random.list(1, 3, () => [name(), below()])));
    sometimes(0.4 * deep, 'additionalProperties', () => random.chance(0.4) && below());
    sometimes(0.15 * deep, 'patternProperties', () =>
      Object.fromEntries(random.list(1, 2, () => [random.pick(PATTERNS), below()])),
    );
    sometimes(0.25, 'required', () => [name()]);
    sometimes(0.1, random.pick(['minProperties', 'maxProperties']), small);
    sometimes(0.08, 'dependentRequired', () => ({ [name()]: [name()] }));
    sometimes(0.08 * deep, 'dependentSchemas', () => ({ [name()]: beside() }));
    sometimes(0.06, 'propertyNames', () => ({ pattern: random.pick(PATTERNS) }));
  }
  sometimes(0.35 * deep, random.pick(['anyOf', 'oneOf', 'allOf']), () => random.list(1, 3, beside));
  sometimes(0.07 * deep, 'not', beside);
  sometimes(0.12 * deep, 'if', beside);
  for (const branch of ['then', 'else']) sometimes('if' in schema ? 0.7 : 0, branch, beside);
  return schema;
}

function valueOf(random: Random, depth: number, type = random.pick(TYPES)): unknown {
  const members = <T>(make: () => T) => random.list(0, depth > 0 ? 3 : 0, make);
  if (type === 'object') return Object.fromEntries(members(() => [random.pick(NAMES), valueOf(random, depth - 1)]));
  if (type === 'array') return members(() => valueOf(random, depth - 1));
  if (type === 'string') return random.pick(STRINGS);
  if (type === 'boolean') return random.chance(0.5);
  return type === 'null' ? null : random.pick(type === 'integer' ? NUMBERS.filter(Number.isInteger) : NUMBERS);
}

/** A value that follows the schema for the most part. */
function nearly(random: Random, schema: any, root: any, depth: number): unknown {
  if (typeof schema !== 'object' || depth < 0 || random.chance(0.06)) return valueOf(random, 1);
  if (schema.$ref) return nearly(random, schema.$ref === '#' ? root : root.$defs.shared, root, depth);
  if (schema.enum ?? 'const' in schema) return random.pick(schema.enum ?? [schema.const]);
  const arms = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (arms && random.chance(0.5)) return nearly(random, random.pick(arms), root, depth);
  const inner = (of: unknown) => nearly(random, of, root, depth - 1);
  if (schema.items ?? schema.prefixItems)
    return random.list(0, 3, (i) => inner(schema.prefixItems?.[i] ?? schema.items));
  if (!schema.properties) return valueOf(random, 2, random.pick([schema.type].flat()));
  const names = [...Object.keys(schema.properties), random.pick(NAMES)].filter(() => random.chance(0.55));
  return Object.fromEntries([...(schema.required ?? []), ...names].map((it) => [it, inner(schema.properties[it])]));
}

const ajv = addFormats.default(
  new Ajv2020({ strict: false, validateSchema: false, logger: false, code: { optimize: false } }),
);

export function foreignCase(seed: number, count: number) {
  const random = new Random(seed);
  const top = schemaOf(random, 3, false, random.pick(['object', 'object', 'object', 'array', 'string']));
  const schema = { ...(typeof top === 'object' && top), $defs: { shared: schemaOf(random, 2, false) } };
  const values = random.list(count, count, () => nearly(random, schema, schema, 7));
  return { schema, values, isValid: ajv.compile(schema) as (value: unknown) => boolean };
}
