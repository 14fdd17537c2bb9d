// Junctors and conditionals, once their types and fields have been lifted to the node.
import { getOwn } from '../../../lib/core/json.js';
import { knownFormat } from '../../../lib/validator/formats/index.js';
import type { SourceSchema } from '../../model/schema.js';
import { enforce } from '../conditions/enforce.js';
import { logicCondition } from '../conditions/from-schema.js';
import { isLooseEnum } from '../conditions/scalars.js';
import { JUNCTORS, type Draft } from '../draft.js';
import { refuseDefault } from '../normalize/common.js';
import { saysOnly } from '../normalize/parts.js';
import { asWritten, isIntOrStringCheck, isPlainCheck, nestedChecks } from '../normalize/plain-check.js';
import { acceptsNull, ARRAY, OBJECT, STRING } from '../types.js';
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
    if (members.length > 0) draft.addAsWritten(asWritten({ [junctor]: flat[junctor] }, scope.run));
    return false;
  });
}

/** Whether a plain check avoids the server's ways with null, formats and enums, and names only fields that it stores. */
function isReadRightly(check: SourceSchema, shape: Shape): boolean {
  const isRightBelow = (inner: SourceSchema, below: Shape | undefined): boolean =>
    below !== undefined && (!below.nullable || acceptsNull(inner) === !inner.enum) && isReadRightly(inner, below);
  return (
    !(knownFormat(check.format) && shape.types & ~(STRING | ARRAY)) &&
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
  const arms = junctors.flatMap((junctor) => (junctor === 'not' ? [] : flat[junctor]!));
  for (const branch of [flat.if, flat.then, flat.else, ...Object.values(flat.dependentSchemas ?? {}), ...arms]) {
    const foreign = branch?.required?.filter((name) => !getOwn(branch.properties, name));
    if (foreign) areDeclared(draft, foreign, 'required', branch);
  }
  for (const arm of flat.oneOf ?? []) refuseArmMadeTrueByDefaults(draft, arm);
}

/** An arm that only asks for fields with defaults always holds, so no other arm of its `oneOf` can. */
function refuseArmMadeTrueByDefaults({ flat, shape, scope }: Draft, arm: SourceSchema): void {
  const { required = [] } = arm;
  const hasDefault = (name: string): boolean => shape.fields.get(name)?.schema.default !== undefined;
  if (flat.oneOf!.length < 2 || !saysOnly(arm, 'required') || !required.every(hasDefault)) return;
  for (const name of required) refuseDefault(shape.fields.get(name)!.flat, name, scope);
}
