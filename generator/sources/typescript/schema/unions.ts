// Joins the schemas of a union's members into the simplest one that means the same.
import { equalJson, setOwn } from '../../../../lib/core/json.js';
import { groupBy } from '../../../model/order.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';

const ONLY_PROSE = ['description', 'deprecated'];

function hasOnly(schema: SourceSchema, keywords: string[]): boolean {
  if (schema[NOTES]?.original) return false;
  return Object.keys(schema).every((keyword) => keywords.includes(keyword) || ONLY_PROSE.includes(keyword));
}

/** An arm refuses the fields of the other arms. */
function closed(arm: SourceSchema): SourceSchema {
  const isOpen = arm.additionalProperties !== undefined || arm['x-kubernetes-preserve-unknown-fields'];
  return arm.properties && !isOpen ? { ...arm, additionalProperties: false } : arm;
}

/** A place in an arm where the server gets one schema for all arms. */
interface Slot {
  name: string;
  schema: SourceSchema;
  replace(schema: SourceSchema): void;
}

/** Those of a schema that may be changed, and of its own arms. */
function slotsOf(copy: SourceSchema): Slot[] {
  const slots = copy.anyOf?.filter(({ type }) => type).flatMap(slotsOf) ?? [];
  for (const [name, schema] of Object.entries(copy.properties ?? {})) {
    slots.push({ name: `.${name}`, schema, replace: (field) => setOwn(copy.properties!, name, field) });
  }
  for (const name of ['items', 'additionalProperties'] as const) {
    const schema = copy[name];
    if (typeof schema === 'object') slots.push({ name, schema, replace: (inner) => (copy[name] = inner) });
  }
  return slots;
}

function closedCopy(schema: SourceSchema): SourceSchema {
  const { properties, anyOf } = schema;
  return {
    ...closed(schema),
    ...(properties && { properties: { ...properties } }),
    ...(anyOf && { anyOf: anyOf.map((arm) => (arm.type ? closedCopy(arm) : arm)) }),
  };
}

/** Closes the arms, and below them each object that shares its place with a different one of another arm. */
function closedApart(arms: SourceSchema[]): SourceSchema[] {
  const copies = arms.map(closedCopy);
  const slots = copies.flatMap(slotsOf);
  for (const shared of groupBy(slots, ({ name }) => name).values()) {
    const schemas = shared.map(({ schema }) => schema);
    if (schemas.every((schema) => equalJson(schema, schemas[0]))) continue;
    closedApart(schemas).forEach((schema, index) => shared[index]!.replace(schema));
  }
  return copies;
}

/** Literals of one type become one enum, which a member that takes the whole type swallows. */
function mergeLiterals(members: SourceSchema[]): SourceSchema[] {
  const merged: SourceSchema[] = [];
  const enums = new Map<unknown, number>();
  const whole = new Set(members.filter((member) => hasOnly(member, ['type'])).map(({ type }) => type));
  const hasFractions = members.some((member) => member.type === 'number' && member.enum);
  for (const member of members) {
    if (!member.enum || typeof member.type !== 'string' || !hasOnly(member, ['type', 'enum'])) {
      merged.push(member);
    } else if (!whole.has(member.type) && !(member.type === 'integer' && whole.has('number'))) {
      const type = member.type === 'integer' && hasFractions ? 'number' : member.type;
      const index = enums.get(type);
      if (index === undefined) enums.set(type, merged.push(member) - 1);
      else merged[index] = { type, enum: merged[index]!.enum!.concat(member.enum) };
    }
  }
  for (const index of enums.values()) {
    const values = [...new Set(merged[index]!.enum)];
    const isBoolean = merged[index]!.type === 'boolean' && values.length === 2;
    merged[index] = isBoolean ? { type: 'boolean' } : { ...merged[index], enum: values };
  }
  return merged;
}

export function orNull(schema: SourceSchema): SourceSchema {
  return { ...schema, nullable: true };
}

export function unionOf(schemas: SourceSchema[]): SourceSchema {
  const flat = schemas.flatMap((schema) => (schema.anyOf && hasOnly(schema, ['anyOf']) ? schema.anyOf : [schema]));
  const values = schemas.filter(({ type }) => type !== 'null');
  if (values.length === 0) return { type: 'null' };
  if (values.length < schemas.length) return orNull(values.length === 1 ? values[0]! : unionOf(values));
  if (flat.some((member) => hasOnly(member, []))) return {};
  if (flat.some(({ nullable }) => nullable)) {
    return orNull(unionOf(flat.map(({ nullable: _nullable, ...member }) => member)));
  }

  const members = mergeLiterals(flat);
  if (members.length === 1) return members[0]!;
  if (!members.every((member) => hasOnly(member, ['type']) && member.type !== 'object')) {
    return { anyOf: closedApart(members) };
  }
  const types = [...new Set(members.flatMap(({ type }) => type!))];
  const distinct = types.includes('number') ? types.filter((type) => type !== 'integer') : types;
  return { type: distinct.length === 1 ? distinct[0] : distinct };
}
