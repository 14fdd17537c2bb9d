// The server stores only what a node declares outside its junctors, so the types and fields that unions and
// conditionals declare are lifted to the node. The unions and conditionals stay, and become conditions.
import { getOwn, setOwn } from '../../../lib/core/json.js';
import { NOTES, type SourceSchema } from '../../model/schema.js';
import type { Scope } from '../scope.js';
import { commonOfArms, commonSchema, refuseDefault, type Lifting } from './common.js';
import { areStructural, flatten, UNIONS } from './flatten.js';
import { merge } from './merge.js';
import { fieldNames, saysOnly, without } from './parts.js';
import { ANY, isNever, isNullable, OBJECT, statedTypes, storedTypes, typeNames } from '../types.js';

export function liftingIn(scope: Scope): Lifting {
  const normalized = new Map<SourceSchema, SourceSchema>();
  const lifting: Lifting = {
    scope,
    normalize(source) {
      if (!normalized.has(source)) normalized.set(source, lift(flatten(source, scope.run), lifting));
      return normalized.get(source)!;
    },
  };
  return lifting;
}

export function hasLogic(flat: SourceSchema): boolean {
  return Boolean(flat.allOf ?? flat.anyOf ?? flat.oneOf ?? flat.if ?? flat.dependentSchemas);
}

export function lift(flat: SourceSchema, lifting: Lifting): SourceSchema {
  if (!hasLogic(flat)) return flat;
  const parts = [flat, ...(flat.allOf ?? [])];
  // With `unevaluatedProperties: false`, the fields that its parts declare are all that an object has.
  const isClosed =
    flat.unevaluatedProperties === false && !(flat.properties ?? flat.additionalProperties ?? flat.patternProperties);
  let node = isClosed ? { ...flat, properties: {} } : flat;
  for (const arms of parts.flatMap((part) => UNIONS.map((union) => part[union]))) {
    if (arms && !areStructural(flat, arms, lifting.scope.run)) node = liftUnion(node, arms, lifting);
  }
  return liftConditionals(node, parts, lifting);
}

function liftUnion(node: SourceSchema, written: SourceSchema[], lifting: Lifting): SourceSchema {
  const types = storedTypes(node);
  const arms = written
    .map(lifting.normalize)
    .filter((arm) => statedTypes(arm) & types)
    .map((arm) => (types === ANY ? arm : { ...arm, type: typeNames(statedTypes(arm) & types) }));

  // What the node declares itself needs no help from the arms, which may then be mere checks.
  const declaresFields = (node.properties ?? node.additionalProperties ?? node.patternProperties) !== undefined;
  const declaresItems = (node.items ?? node.prefixItems) !== undefined;
  const trim = (arm: SourceSchema): SourceSchema => ({
    ...arm,
    ...(declaresFields && { properties: undeclaredFields(node, arm), additionalProperties: false }),
    ...(declaresFields && { patternProperties: undefined, 'x-kubernetes-preserve-unknown-fields': false }),
    ...(declaresItems && { items: {}, prefixItems: undefined }),
  });
  const common = commonOfArms(arms.map(trim), lifting);
  if (declaresItems) delete common.items;
  if (declaresFields && Object.keys(common.properties ?? {}).length === 0) delete common.properties;
  const defaults = arms.filter((arm) => arm.default !== undefined);
  if (defaults.length === 1) common.default = defaults[0]!.default;

  const lifted = withLifted(node, common, lifting);
  return addFields(lifted, nestedAdditions(node, arms, lifting), lifting);
}

/** The node stays the type that it was, and its own fields come first. */
function withLifted(node: SourceSchema, lifted: SourceSchema, { scope }: Lifting): SourceSchema {
  const merged = merge(lifted, node, scope.run);
  if (merged.properties) merged.properties = { ...node.properties, ...merged.properties };
  return { ...merged, [NOTES]: { ...merged[NOTES], ...node[NOTES], keywordAt: merged[NOTES]?.keywordAt } };
}

function addFields(node: SourceSchema, additions: SourceSchema | undefined, lifting: Lifting): SourceSchema {
  return additions ? withLifted(node, additions, lifting) : node;
}

/** Whether the node has `properties`, and drops any other field for want of a declaration. */
function prunesOtherFields(node: SourceSchema): boolean {
  const keepsOthers = node.patternProperties ?? node['x-kubernetes-preserve-unknown-fields'];
  return node.properties !== undefined && node.additionalProperties === undefined && !keepsOthers;
}

function undeclaredFields(node: SourceSchema, arm: SourceSchema): Record<string, SourceSchema> {
  if (!prunesOtherFields(node)) return {};
  return Object.fromEntries(Object.entries(arm.properties ?? {}).filter(([name]) => !getOwn(node.properties, name)));
}

/** The branches of a node's conditionals, each of which holds for only some values. */
function branchesOf(parts: SourceSchema[]): SourceSchema[] {
  return parts
    .flatMap((part) => [...(part.if ? [part.then, part.else] : []), ...Object.values(part.dependentSchemas ?? {})])
    .filter((branch) => branch !== undefined);
}

function liftConditionals(node: SourceSchema, parts: SourceSchema[], lifting: Lifting): SourceSchema {
  const branches = branchesOf(parts).map(lifting.normalize);
  const tests = parts.flatMap((part) => (part.if ? [lifting.normalize(part.if)] : []));
  return addFields(node, additions(node, [...branches, ...tests], lifting), lifting);
}

/** A schema with the fields, at any depth, that `extras` declare and `node` would prune. */
function additions(node: SourceSchema, extras: SourceSchema[], lifting: Lifting): SourceSchema | undefined {
  const nested = nestedAdditions(node, extras, lifting);
  const properties = { ...nested?.properties };
  const undeclared = extras.map((extra) => undeclaredFields(node, extra));
  for (const name of fieldNames(undeclared.map((fields) => ({ properties: fields })))) {
    const declarations = undeclared.flatMap((fields) => getOwn(fields, name) ?? []);
    for (const declaration of declarations) refuseDefault(lifting.normalize(declaration), name, lifting.scope);
    const typed = declarations.filter((declaration) => storedTypes(lifting.normalize(declaration)) !== ANY);
    const field = commonSchema(typed.length > 0 ? typed : declarations, lifting, name);
    if (field) setOwn(properties, name, skeleton(field, lifting));
  }
  return Object.keys(properties).length > 0 ? { ...nested, properties } : nested;
}

/** As `additions`, but only below the fields and items that `node` declares. */
function nestedAdditions(node: SourceSchema, extras: SourceSchema[], lifting: Lifting): SourceSchema | undefined {
  lifting.scope.run.step(extras.length);
  const below = (own: SourceSchema | undefined, inner: SourceSchema[], subject: string): SourceSchema | undefined => {
    const others = inner.filter((schema) => schema !== own).map(lifting.normalize);
    if (!own || others.length === 0) return undefined;
    const declared = lifting.normalize(own);
    if (declared.default === undefined) for (const other of others) refuseDefault(other, subject, lifting.scope);
    return additions(declared, others, lifting);
  };
  const properties: Record<string, SourceSchema> = {};
  for (const name of fieldNames(extras)) {
    const inner = extras.flatMap((extra) => getOwn(extra.properties, name) ?? []);
    const added = below(getOwn(node.properties, name), inner, name);
    if (added) setOwn(properties, name, added);
  }
  const items = below(
    node.items,
    extras.flatMap((extra) => extra.items ?? []),
    'the items',
  );
  const hasFields = Object.keys(properties).length > 0;
  return hasFields || items ? { ...(hasFields && { properties }), ...(items && { items }) } : undefined;
}

/** The types, fields and descriptions of a schema, without the checks that hold only on its branch. */
function skeleton(source: SourceSchema, lifting: Lifting): SourceSchema {
  lifting.scope.run.step();
  const node = lifting.normalize(source);
  if (isNever(node) || saysOnly(node, 'type')) return source;
  const { description, title, properties, additionalProperties: other, items } = node;
  const types = storedTypes(node);
  const strip = (inner: SourceSchema): SourceSchema => skeleton(inner, lifting);
  const stripped: SourceSchema = { description, title, default: node.default, [NOTES]: { at: node[NOTES]?.at } };
  if (types !== ANY) stripped.type = typeNames(types);
  if (isNullable(source, node)) stripped.nullable = true;
  if (properties)
    stripped.properties = Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, strip(field)]));
  if (other) stripped.additionalProperties = other === true || strip(other);
  else if (types & OBJECT && node['x-kubernetes-preserve-unknown-fields']) stripped.additionalProperties = true;
  if (items && !node.prefixItems) stripped.items = strip(items);
  return without(stripped, ...(node.patternProperties ? (['properties', 'additionalProperties'] as const) : []));
}
