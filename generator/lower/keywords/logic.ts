// Junctors and conditionals, once their types and fields have been lifted to the node.
import { NOTES, type LoweredSchema, type SourceSchema } from '../../model/schema.js';
import { enforce } from '../conditions/enforce.js';
import { isLooseEnum, logicCondition } from '../conditions/from-schema.js';
import { JUNCTORS, type Draft, type Lower } from '../draft.js';
import { areStructural, flatten, UNIONS } from '../normalize/flatten.js';
import { merge } from '../normalize/merge.js';
import { without } from '../normalize/parts.js';
import { asWritten, isIntOrStringCheck, isPlainCheck, nestedChecks } from '../normalize/plain-check.js';
import { acceptsNull, ARRAY, OBJECT, statedTypes } from '../normalize/types.js';
import { fieldShape, UNDECLARED, type Shape } from '../shape.js';
import { areDeclared } from './relations.js';

const MESSAGES = {
  allOf: 'must fit every part of its schema',
  anyOf: 'must fit one of the alternatives',
  oneOf: 'must fit exactly one of the alternatives',
  not: 'has a value that is ruled out',
};

/** Copies the junctors that the server takes and reads rightly, and returns the others. */
export function copyStructuralJunctors(draft: Draft): (typeof JUNCTORS)[number][] {
  const { flat, shape, scope } = draft;
  return JUNCTORS.filter((junctor) => {
    if (flat[junctor] === undefined) return false;
    const members = [flat[junctor]].flat();
    const isKept = (member: SourceSchema): boolean =>
      isIntOrStringCheck(flat, member.anyOf) || (isPlainCheck(member, scope.run) && isReadRightly(member, shape));
    if (!draft.takesChecks || !(isIntOrStringCheck(flat, members) || members.every(isKept))) return true;
    if (members.length > 0) Object.assign(draft.schema, asWritten({ [junctor]: flat[junctor] }, scope.run));
    return false;
  });
}

/** Whether a plain check avoids the server's ways with null and with enums, and names only fields that it stores. */
function isReadRightly(check: SourceSchema, shape: Shape): boolean {
  const isRightBelow = (inner: SourceSchema, below: Shape | undefined): boolean =>
    below !== undefined && (!below.nullable || acceptsNull(inner) === !inner.enum) && isReadRightly(inner, below);
  return (
    !(check.enum && isLooseEnum(check.enum, shape.types)) &&
    Object.entries(check.properties ?? {}).every(([name, inner]) => isRightBelow(inner, fieldShape(shape, name))) &&
    (!check.items || isRightBelow(check.items, shape.items ?? UNDECLARED)) &&
    nestedChecks(check).every((inner) => isReadRightly(inner, shape))
  );
}

export function lowerLogic(draft: Draft, junctors: (typeof JUNCTORS)[number][]): void {
  const { flat, shape, scope } = draft;
  for (const junctor of junctors) {
    draft.rewrite('logic');
    enforce(draft, logicCondition({ [junctor]: flat[junctor] }, shape, scope), junctor, MESSAGES[junctor]);
  }
  if (flat.if) {
    const conditional = { if: flat.if, then: flat.then, else: flat.else };
    enforce(draft, logicCondition(conditional, shape, scope), 'if', 'does not meet what its other values require');
  }
  if (!(shape.types & OBJECT)) return;
  for (const branch of [flat.if, flat.then, flat.else, ...(flat.anyOf ?? []), ...(flat.oneOf ?? [])]) {
    if (branch?.required && !scope.allow.includes('undeclared-field'))
      areDeclared(draft, branch.required, 'required', branch);
  }
}

/** Each arm of the node's union as a schema of its own, with what the node says of all of them. */
export function noteArms(draft: Draft, written: SourceSchema, lower: Lower): void {
  const { run } = draft.scope;
  const union = UNIONS.find((keyword) => written[keyword] && !areStructural(written, written[keyword], run));
  if (!union || draft.schema['x-kubernetes-int-or-string']) return;
  if (draft.schema.type !== undefined && !(draft.shape.types & (OBJECT | ARRAY))) return;

  const shared = without(written, union, 'description', 'title', 'default', 'nullable', 'x-schema', 'x-immutable');
  const lowerArm = (arm: SourceSchema): LoweredSchema[] => {
    const flat = flatten(arm, run);
    const whole = { ...merge(shared, flat, run), [NOTES]: flat[NOTES] };
    if (statedTypes(whole) === 0) return [];
    const { nullable, ...schema } = lower(whole, draft.scope).schema;
    return [schema];
  };
  const arms = run.quietly(() => written[union]!.flatMap(lowerArm));
  const declaresStructure = written[union]!.some(
    (arm) => (arm.type ?? arm.properties ?? arm.allOf ?? arm.anyOf ?? arm.oneOf) !== undefined,
  );
  if (arms.length > 1 && declaresStructure) draft.notes.arms = arms;
}
