// Merges `allOf` into its node, and dissolves the unions that are none. The result speaks of values other than
// null; `acceptsNull` on the original answers for that.
import { warning } from '../../model/diagnostic.js';
import { locationOf, NOTES, type SourceSchema } from '../../model/schema.js';
import type { Run } from '../scope.js';
import { LOWER_BOUNDS, merge, UPPER_BOUNDS } from './merge.js';
import {
  distinctJson,
  fieldNames,
  fieldSchema,
  includesJson,
  saysOnly,
  someInPlace,
  takesUnnamedFields,
  without,
} from './parts.js';
import { isIntOrStringCheck, isPlainCheck, mentionsOnlyFieldsOf } from './plain-check.js';
import { ANY, isNever, NEVER, statedTypes, typeOfValue } from '../types.js';

export const UNIONS = ['anyOf', 'oneOf'] as const;

export function flatten(source: SourceSchema, run: Run): SourceSchema {
  if (!(source.allOf ?? source.anyOf ?? source.oneOf) && source.const === undefined) return source;
  let flat = run.flattened.get(source);
  if (!flat) {
    flat = constToEnum(source);
    for (const union of UNIONS) flat = simplifyUnion(flat, union, run);
    flat = mergeAllOf(flat, run);
    run.flattened.set(source, flat).set(flat, flat);
  }
  return flat;
}

/** Whether the server takes `members` as they are, so that there is nothing to rewrite. */
export function areStructural(node: SourceSchema, members: SourceSchema[], run: Run): boolean {
  if (statedTypes(node) === ANY && !node['x-kubernetes-preserve-unknown-fields']) return false;
  if (isIntOrStringCheck(node, members)) return true;
  const isPlain = (member: SourceSchema): boolean =>
    isIntOrStringCheck(node, member.anyOf) || (isPlainCheck(member, run) && mentionsOnlyFieldsOf(node, member));
  return members.every(isPlain);
}

/** `{const: 1}` to `{enum: [1]}`. */
function constToEnum(source: SourceSchema): SourceSchema {
  if (source.const === undefined) return source;
  const values = source.enum && !includesJson(source.enum, source.const) ? [] : [source.const];
  const at = locationOf(source, 'const');
  const notes = { ...source[NOTES], keywordAt: { ...source[NOTES]?.keywordAt, ...(at && { enum: at }) } };
  return { ...without(source, 'const'), enum: values, [NOTES]: notes };
}

/** `{anyOf: [A, {type: 'null'}]}` to `A`, and a union of constants to an enum. */
function simplifyUnion(node: SourceSchema, union: 'anyOf' | 'oneOf', run: Run): SourceSchema {
  const written = node[union];
  if (!written || areStructural(node, written, run)) return node;
  const spread = (arm: SourceSchema): SourceSchema[] =>
    union === 'anyOf' && arm.anyOf && saysOnly(arm, 'anyOf') ? arm.anyOf : [arm];
  const kept = written.filter((arm) => admitsMoreThanNull(flatten(arm, run)));
  const arms = kept.length === 1 ? kept : kept.flatMap((arm) => spread(flatten(arm, run)));
  run.step(arms.length);

  const only = arms.length > 1 ? asEnum(arms, union) : (arms[0] ?? { type: 'null' });
  if (only) {
    const [arm, own] = [flatten(only, run), flatten(without(node, union), run)];
    return keepingClosed(merge(arm, own, run), [arm], own, run);
  }
  return { ...node, [union]: union === 'anyOf' ? [...new Set(arms)] : arms };
}

function admitsMoreThanNull(flat: SourceSchema): boolean {
  return !isNever(flat) && statedTypes(flat) !== 0 && (flat.enum?.some((value) => value !== null) ?? true);
}

function asEnum(arms: SourceSchema[], union: 'anyOf' | 'oneOf'): SourceSchema | undefined {
  if (!arms.every((arm) => arm.enum && saysOnly(arm, 'enum', 'type', 'nullable'))) return undefined;
  const values = arms.flatMap((arm) => arm.enum!.filter((value) => statedTypes(arm) & typeOfValue(value)));
  const distinct = distinctJson(values);
  return union === 'oneOf' && distinct.length < values.length ? undefined : { enum: distinct };
}

function mergeAllOf(node: SourceSchema, run: Run): SourceSchema {
  if (!node.allOf || (areStructural(node, node.allOf, run) && !haveCrossedBounds([node, ...node.allOf]))) return node;
  const own = without(node, 'allOf');
  const members = node.allOf.map((member) => flatten(member, run));
  warnOfRefusedFields([...members, own], run);
  const merged = members.length > 0 ? members.reduce((all, member) => merge(all, member, run)) : {};
  return isNever(merged)
    ? { ...NEVER, [NOTES]: node[NOTES] }
    : keepingClosed(merge(merged, own, run), members, own, run);
}

/** A member's `unevaluatedProperties` does not see the fields that its neighbours declare, so it stays a condition. */
function keepingClosed(merged: SourceSchema, members: SourceSchema[], own: SourceSchema, run: Run): SourceSchema {
  const declares = (part: SourceSchema): boolean => part.properties !== undefined || takesUnnamedFields(part);
  const closed = members.filter(
    (member) =>
      member.unevaluatedProperties === false &&
      [own, ...members].some((other) => other !== member && someInPlace(other, declares, run)),
  );
  if (closed.length === 0 || isNever(merged)) return merged;
  // Below `not`, nothing merges it again.
  return { ...merged, allOf: [...(merged.allOf ?? []), ...closed.map((member) => ({ not: { not: member } }))] };
}

/** Only once merged are impossible bounds seen and reported. */
function haveCrossedBounds(parts: SourceSchema[]): boolean {
  return LOWER_BOUNDS.some((low, index) =>
    parts.some((a) => parts.some((b) => (a[low] ?? -Infinity) > (b[UPPER_BOUNDS[index]!] ?? Infinity))),
  );
}

/** The usual surprise of `allOf`: a member with `additionalProperties: false` refuses what the others add. */
function warnOfRefusedFields(members: SourceSchema[], run: Run): void {
  for (const closed of members.filter((member) => member.additionalProperties === false)) {
    const refused = fieldNames(members).filter((name) => fieldSchema(closed, name, run) === NEVER);
    if (refused.length === 0) continue;
    const message = `additionalProperties: false refuses what the rest of its allOf declares: ${refused.join(', ')}`;
    const hint = 'Remove it to let the type be extended. An object with properties is closed without it.';
    run.report(warning('closed-all-of', locationOf(closed, 'additionalProperties'), message, hint));
  }
}
