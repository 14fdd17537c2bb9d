// The narrowest structure that has room for each of several schemas. It admits more than they do; conditions
// on the node above refuse the rest.
import { equalJson, getOwn, setOwn } from '../../../lib/core/json.js';
import { error } from '../../model/diagnostic.js';
import { locationOf, NOTES, type Notes, type SourceSchema } from '../../model/schema.js';
import type { Scope } from '../scope.js';
import { LOWER_BOUNDS, ruleLocation, UPPER_BOUNDS } from './merge.js';
import { distinctJson, fieldNames, includesJson, otherFields, saySame, SUBJECTS, type Keyword } from './parts.js';
import { ANY, ARRAY, isNever, isNullable, OBJECT, storedTypes, typeNames, type Types } from '../types.js';

export interface Lifting {
  scope: Scope;
  /** Flattens a schema and lifts its own unions. */
  normalize(source: SourceSchema): SourceSchema;
}

const RULES = 'x-kubernetes-validations';

const KEPT_IF_EQUAL: Keyword[] = [
  'multipleOf',
  'pattern',
  'format',
  'uniqueItems',
  'deprecated',
  'x-immutable',
  'x-schema',
  'x-kubernetes-embedded-resource',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
];

const KEPT_FROM_ANY: Keyword[] = ['description', 'title', 'example', 'x-print-column', 'x-selectable'];

/**
 * For the declarations of one field, or of the items or values of one collection. `picksArm` says that a default
 * of just one of them is harmless.
 */
export function commonSchema(
  sources: SourceSchema[],
  lifting: Lifting,
  subject: string,
  picksArm = false,
): SourceSchema | undefined {
  const { run } = lifting.scope;
  const possible = [...new Set(sources)].filter((source) => !isNever(source));
  if (possible.every((source) => saySame(source, possible[0]!, run))) return possible[0];

  const arms = possible.map(lifting.normalize);
  const common = commonOfArms(arms, lifting);
  if (possible.some((source, index) => isNullable(source, arms[index]!))) common.nullable = true;
  for (const keyword of KEPT_FROM_ANY)
    adopt(
      common,
      keyword,
      arms.find((arm) => arm[keyword] !== undefined),
    );

  const defaulted = arms.find((arm) => arm.default !== undefined);
  const isShared = picksArm || arms.every((arm) => equalJson(arm.default, defaulted?.default));
  if (defaulted && (isShared || !refuseDefault(defaulted, subject, lifting.scope))) adopt(common, 'default', defaulted);
  return common;
}

/** The arms must be normalized. */
export function commonOfArms(allArms: SourceSchema[], lifting: Lifting): SourceSchema {
  lifting.scope.run.step(allArms.length);
  const arms = allArms.filter((arm) => !isNever(arm) && storedTypes(arm) !== 0);
  const armsOf = (types: Types): SourceSchema[] => arms.filter((arm) => storedTypes(arm) & types);
  const types = arms.reduce((all, arm) => all | storedTypes(arm), 0);
  const common: SourceSchema = { [NOTES]: { at: locationOf(allArms[0] ?? {}), keywordAt: {} } };
  if (types !== ANY) common.type = typeNames(types);
  if (arms.length === 0 || types === ANY) return common;

  const shared = (keyword: Keyword): SourceSchema[] => {
    // An arm of another type has no say in it.
    const concerned = armsOf(SUBJECTS[keyword] ?? ANY);
    return concerned.every((arm) => arm[keyword] !== undefined) ? concerned : [];
  };
  for (const key of LOWER_BOUNDS)
    adopt(
      common,
      key,
      extreme(shared(key), (a, b) => a[key]! < b[key]!),
    );
  for (const key of UPPER_BOUNDS)
    adopt(
      common,
      key,
      extreme(shared(key), (a, b) => a[key]! > b[key]!),
    );
  for (const key of KEPT_IF_EQUAL) {
    const [first, ...others] = shared(key);
    if (others.every((arm) => equalJson(arm[key], first![key]))) adopt(common, key, first);
  }
  if (shared('enum').length > 0) common.enum = distinctJson(arms.flatMap((arm) => arm.enum!));
  const allowed = arms.flatMap((arm) => arm['x-allow'] ?? []);
  if (allowed.length > 0) common['x-allow'] = allowed;
  addCommonRules(common, arms);
  if (types & OBJECT) addCommonFields(common, armsOf(OBJECT), lifting);
  if (types & ARRAY) addCommonItems(common, armsOf(ARRAY), lifting);
  return common;
}

function extreme(arms: SourceSchema[], beats: (a: SourceSchema, b: SourceSchema) => boolean): SourceSchema | undefined {
  return arms.reduce<SourceSchema | undefined>((best, arm) => (!best || beats(arm, best) ? arm : best), undefined);
}

function adopt(common: SourceSchema, keyword: Keyword, arm: SourceSchema | undefined): void {
  if (!arm) return;
  Object.assign(common, { [keyword]: arm[keyword] });
  notePlace(common, keyword, locationOf(arm, keyword));
}

function notePlace(common: SourceSchema, keyword: string, at: Notes['at']): void {
  if (at) common[NOTES]!.keywordAt![keyword] = at;
}

function addCommonRules(common: SourceSchema, arms: SourceSchema[]): void {
  arms[0]![RULES]?.forEach((rule, index) => {
    if (!arms.every((arm) => includesJson(arm[RULES], rule))) return;
    const position = (common[RULES] ??= []).push(rule) - 1;
    notePlace(common, `${RULES}/${position}`, ruleLocation(arms[0]!, index));
  });
}

/** What an object arm lets its undeclared fields be: an arm that declares none is free-form. */
function undeclaredValues(arm: SourceSchema): SourceSchema[] {
  const isOpen = arm['x-kubernetes-preserve-unknown-fields'] === true || arm.properties === undefined;
  const other = otherFields(arm) ?? (isOpen ? {} : undefined);
  return [...Object.values(arm.patternProperties ?? {}), ...(other && !isNever(other) ? [other] : [])];
}

function addCommonFields(common: SourceSchema, arms: SourceSchema[], lifting: Lifting): void {
  const undeclared = arms.map(undeclaredValues);
  const properties: Record<string, SourceSchema> = {};
  const names = fieldNames(arms);
  lifting.scope.run.step(names.length * arms.length);
  for (const name of names) {
    const declarations = arms.map((arm) => getOwn(arm.properties, name));
    const field = commonSchema(
      declarations.flatMap((own, index) => own ?? undeclared[index]!),
      lifting,
      name,
      defaultPicksArm(name, arms, lifting),
    );
    if (!field) continue;
    if (declarations.some((own) => !own || isNever(own))) refuseDefault(lifting.normalize(field), name, lifting.scope);
    setOwn(properties, name, field);
  }
  const values = commonSchema(undeclared.flat(), lifting, 'the values');
  if (names.length > 0 || !values) common.properties = properties;
  if (values) common.additionalProperties = Object.keys(values).length === 0 ? true : values;
  const required = arms[0]!.required?.filter((name) => arms.every((arm) => arm.required?.includes(name)));
  if (required?.length) common.required = required;
}

/** A default for the tag of a union: every other arm requires the tag, and takes only other values for it. */
function defaultPicksArm(name: string, arms: SourceSchema[], lifting: Lifting): boolean {
  const tags = arms.map((arm) => getOwn(arm.properties, name));
  if (!tags.every((tag) => tag !== undefined)) return false;
  const normalized = tags.map(lifting.normalize);
  const value = normalized.find((tag) => tag.default !== undefined)?.default;
  const excludes = (tag: SourceSchema, arm: SourceSchema): boolean =>
    tag.default === undefined &&
    arm.required?.includes(name) === true &&
    tag.enum !== undefined &&
    !includesJson(tag.enum, value);
  return (
    value !== undefined &&
    normalized.every((tag, index) => equalJson(tag.default, value) || excludes(tag, arms[index]!))
  );
}

function addCommonItems(common: SourceSchema, arms: SourceSchema[], lifting: Lifting): void {
  const items = commonSchema(arms.flatMap(itemSchemas), lifting, 'the items');
  if (items) common.items = items;
}

/** Each schema that some item of the list may have to fit. */
export function itemSchemas({ prefixItems = [], items = {}, maxItems = Infinity }: SourceSchema): SourceSchema[] {
  return prefixItems.length > 0 && maxItems <= prefixItems.length ? prefixItems : [...prefixItems, items];
}

/** The server fills in a default before it looks at the arms, and so for all of them. Says whether it refused one. */
export function refuseDefault(field: SourceSchema, subject: string, scope: Scope): boolean {
  const isAllowed = [...scope.allow, ...(field['x-allow'] ?? [])].includes('union-default');
  if (field.default === undefined || field.default === null || isAllowed) return false;
  const message = `the default of ${subject} holds for only one alternative, but the server would apply it to all`;
  const hint =
    'Remove the default and apply it in the controller, or give every alternative the same field and default.';
  scope.run.report(error('union-default', locationOf(field, 'default') ?? scope.at, message, hint));
  return true;
}
