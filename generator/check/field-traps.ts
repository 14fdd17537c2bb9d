// Traps within one node of a schema. Paths are relative to the node.
import { fieldNameOf, lineageOf } from '../../lib/core/walk.js';
import { escapeFieldName } from '../../lib/validator/cel/field-names.js';
import type { Schema } from '../../lib/validator/crd.js';
import { didYouMeanValue } from '../../lib/core/suggest.js';
import { shown } from '../../lib/core/words.js';
import { getOwn, isJsonObject, type JsonValue } from '../../lib/core/json.js';
import { uncorrected } from '../model/corrections.js';
import { isImpliedField } from '../model/metadata.js';
import { NOTES } from '../model/schema.js';
import { fieldPathOf, type Site } from '../model/walk.js';
import type { Trap } from './trap.js';

const SIZE_BOUNDS = [
  { low: 'minLength', high: 'maxLength' },
  { low: 'minItems', high: 'maxItems' },
  { low: 'minProperties', high: 'maxProperties' },
] as const;
const UNCHANGED_RULE = /^\s*(self\s*==\s*oldSelf|oldSelf\s*==\s*self)\s*$/;

export const FIELD_CHECKS = [
  impossibleBounds,
  enumOfWrongType,
  undeclaredRequired,
  optionalSpec,
  requiredInStatus,
  itemsAtRoot,
  unreachableDefault,
  removableImmutable,
  duplicateRule,
];

function impossibleBounds(site: Site): Trap[] {
  const schema = uncorrected(site.schema);
  const found = (keyword: string, cause: string): Trap[] => [
    {
      code: 'impossible-bounds',
      path: [keyword],
      message: `no value fits ${fieldPathOf(site)}: ${cause}`,
      hint: 'Correct one of the bounds.',
    },
  ];
  if (hasEmptyRange(schema)) {
    const [low, high] = [
      schema.exclusiveMinimum ? 'exclusive minimum' : 'minimum',
      schema.exclusiveMaximum ? 'exclusive maximum' : 'maximum',
    ];
    return found(
      'minimum',
      `no ${schema.type ?? 'number'} lies between ${low} ${schema.minimum} and ${high} ${schema.maximum}`,
    );
  }
  for (const { low, high } of SIZE_BOUNDS) {
    if ((schema[low] ?? 0) > (schema[high] ?? Infinity))
      return found(low, `${low} ${schema[low] ?? 0} is above ${high} ${schema[high]}`);
  }
  if (schema.maxProperties !== undefined && new Set(schema.required).size > schema.maxProperties) {
    return found('maxProperties', `more fields are required than maxProperties ${schema.maxProperties} allows`);
  }
  if (
    schema.minProperties &&
    isClosed(site) &&
    site.parent &&
    schema.minProperties > Object.keys(schema.properties ?? {}).length
  ) {
    return found('minProperties', `minProperties ${schema.minProperties} is more than the fields that it has`);
  }
  return [];
}

function hasEmptyRange({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Schema): boolean {
  if (minimum === undefined || maximum === undefined) return false;
  const [low, high] = [Number(minimum), Number(maximum)];
  if (type !== 'integer') return low > high || (low === high && Boolean(exclusiveMinimum || exclusiveMaximum));
  return (
    (exclusiveMinimum ? Math.floor(low) + 1 : Math.ceil(low)) >
    (exclusiveMaximum ? Math.ceil(high) - 1 : Math.floor(high))
  );
}

function enumOfWrongType(site: Site): Trap[] {
  const { schema } = site;
  // A nullable enum is the one arm of an anyOf.
  const values = schema.enum ?? (schema.anyOf?.length === 1 ? schema.anyOf[0]!.enum : undefined);
  const misfit = values?.find((value) => value !== null && !hasType(value, schema));
  if (misfit === undefined) return [];
  const message = `the enum value ${shown(misfit)} of ${fieldPathOf(site)} is not of type ${schema.type ?? 'integer or string'}, so it can never be chosen`;
  const hint =
    schema.type === 'string'
      ? 'Quote it. In YAML, on, off, yes and no are booleans.'
      : 'Correct the value or the type.';
  return [{ code: 'enum-type', path: ['enum'], message, hint }];
}

function hasType(value: JsonValue, schema: Schema): boolean {
  const isInteger = typeof value === 'bigint' || Number.isInteger(value);
  if (schema['x-kubernetes-int-or-string']) return isInteger || typeof value === 'string';
  if (schema.type === 'integer') return isInteger;
  if (schema.type === 'number') return isInteger || typeof value === 'number';
  if (schema.type === 'array') return Array.isArray(value);
  if (schema.type === 'object') return isJsonObject(value);
  return schema.type === undefined || typeof value === schema.type;
}

function isClosed({ schema }: Site): boolean {
  return schema.type === 'object' && !schema.additionalProperties && !schema['x-kubernetes-preserve-unknown-fields'];
}

function undeclaredRequired(site: Site): Trap[] {
  if (!isClosed(site)) return [];
  const { properties = {}, 'x-kubernetes-embedded-resource': isEmbedded } = site.schema;
  const isImplied = (name: string): boolean => (isEmbedded || !site.parent) && isImpliedField(name);
  const undeclared = requiredNames(site.schema).filter((name) => !Object.hasOwn(properties, name) && !isImplied(name));
  return [...new Set(undeclared)].map((name) => ({
    code: 'undeclared-required',
    path: ['required'],
    message: `${fieldPathOf(site)} requires ${shown(name)}, which it does not declare, so the server drops the field and then misses it`,
    hint: didYouMeanValue(name, Object.keys(properties)) ?? 'Declare the field, or stop requiring it.',
  }));
}

function requiredNames({ required = [], allOf = [], anyOf = [], oneOf = [] }: Schema): string[] {
  return [...required, ...[...allOf, ...anyOf, ...oneOf].flatMap(requiredNames)];
}

/** Whether an object can be stored without the field. */
function canBeAbsent(site: Site): boolean {
  const name = fieldNameOf(site);
  return name !== undefined && site.schema.default === undefined && !site.parent!.schema.required?.includes(name);
}

function fieldsToWrite({ required = [], properties }: Schema): string[] {
  return required.filter((name) => getOwn(properties, name)?.default === undefined);
}

function optionalSpec(site: Site): Trap[] {
  if (!isAtRoot(site, 'spec') || !canBeAbsent(site)) return [];
  const needed = fieldsToWrite(site.schema);
  if (needed.length === 0) return [];
  const message = `spec is optional, so an object without one passes although spec requires ${needed.join(', ')}`;
  return [{ code: 'optional-spec', path: [], message, hint: 'Make spec required.' }];
}

function isAtRoot(site: Site, name: string): boolean {
  return fieldNameOf(site) === name && !site.parent!.parent;
}

function requiredInStatus(site: Site): Trap[] {
  if (!isAtRoot(site, 'status') || site.schema.default !== undefined) return [];
  const needed = fieldsToWrite(site.schema).filter((name) => name !== 'conditions');
  if (needed.length === 0) return [];
  const message = `status requires ${needed.join(', ')}, so the server refuses a first write of any other part, such as setCondition`;
  const hint = 'Make the fields of status optional, or give them defaults.';
  return [{ code: 'required-in-status', path: ['required'], message, hint }];
}

function itemsAtRoot(site: Site): Trap[] {
  if (!isAtRoot(site, 'items')) return [];
  const message = 'kubectl takes an object with a top-level field named items for a list of objects';
  return [{ code: 'top-level-items', path: [], message, hint: 'Move the field into spec, or give it another name.' }];
}

/** Whether the field is one of several, of a union or a one-of tag, between which its parent chooses. */
function isAlternative(site: Site): boolean {
  const { anyOf = [], oneOf = [], [NOTES]: notes } = site.parent!.schema;
  const name = fieldNameOf(site)!;
  const isRequiredByArm = [...anyOf, ...oneOf].some(({ required }) => required?.includes(name));
  return isRequiredByArm || (notes?.arms?.some(({ properties }) => !getOwn(properties, name)) ?? false);
}

function isInsideItself(site: Site): boolean {
  const typeName = site.schema[NOTES]?.typeName;
  return typeName !== undefined && lineageOf(site.parent!).some(({ schema }) => schema[NOTES]?.typeName === typeName);
}

function unreachableDefault(site: Site): Trap[] {
  const { schema } = site;
  // An object with fields that must be written cannot be defaulted, and nobody expects it to be.
  if (!schema.properties || !canBeAbsent(site) || fieldsToWrite(schema).length > 0) return [];
  // A default would choose this alternative for everybody, or make a recursive type endless.
  if (isAlternative(site) || isInsideItself(site)) return [];
  const defaulted = Object.keys(schema.properties).filter((name) => schema.properties![name]!.default !== undefined);
  if (defaulted.length === 0 || lineageOf(site).some((above) => above.schema[NOTES]?.builtIn)) return [];
  const message = `the defaults inside ${fieldPathOf(site)} (${defaulted.join(', ')}) apply only when it is present, and it has no default itself`;
  return [{ code: 'unreachable-default', path: [], message, hint: 'Give it the default {}, or make it required.' }];
}

function removableImmutable(site: Site): Trap[] {
  const index = site.schema['x-kubernetes-validations']?.findIndex(({ rule }) => UNCHANGED_RULE.test(rule)) ?? -1;
  if (index < 0 || !canBeAbsent(site)) return [];
  const name = fieldNameOf(site)!;
  const mentions = [name, escapeFieldName(name) ?? name].flatMap((spelling) => [`.${spelling}`, `.?${spelling}`]);
  const guards = lineageOf(site.parent!).flatMap(({ schema }) => schema['x-kubernetes-validations'] ?? []);
  if (guards.some(({ rule }) => rule.includes('oldSelf') && mentions.some((mention) => rule.includes(mention))))
    return [];
  const message = `self == oldSelf does not stop the optional ${fieldPathOf(site)} from being removed and then set to something else`;
  return [
    {
      code: 'removable-immutable',
      path: ['x-kubernetes-validations', index],
      message,
      hint: 'Use @immutable (x-immutable in JSON Schema) instead.',
    },
  ];
}

/** Server-side apply treats a node's rules as a map keyed by their text. */
function duplicateRule(site: Site): Trap[] {
  const texts = site.schema['x-kubernetes-validations']?.map(({ rule }) => rule) ?? [];
  const index = texts.findIndex((text, i) => texts.indexOf(text) < i);
  if (index < 0) return [];
  const message = `${fieldPathOf(site)} has the same rule twice, which kubectl apply --server-side refuses`;
  return [{ code: 'duplicate-rule', path: ['x-kubernetes-validations', index], message, hint: 'Remove one of them.' }];
}
