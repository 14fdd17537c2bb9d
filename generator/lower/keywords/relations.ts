// The one-of tags and dependencies.
import { didYouMean } from '../../../lib/core/suggest.js';
import { error } from '../../model/diagnostic.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { implies, isOfType, type Condition } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import { dependenciesCondition, evaluatedCondition } from '../conditions/from-schema.js';
import * as object from '../conditions/keys.js';
import type { Draft } from '../draft.js';
import { refuseDefault } from '../normalize/common.js';
import { flatten } from '../normalize/flatten.js';
import { fieldNames, fieldSchema, partsInPlace, someInPlace, takesUnnamedFields } from '../normalize/parts.js';
import { OBJECT } from '../types.js';
import { fieldShape } from '../shape.js';

const GROUPS = {
  'x-exactly-one-of': 'exactly',
  'x-at-most-one-of': 'at most',
  'x-at-least-one-of': 'at least',
} as const;

/** What one field's presence says about the others. */
export function lowerRelations(draft: Draft): void {
  const { flat, scope } = draft;
  if (!(draft.shape.types & OBJECT)) return;
  const shape = { ...draft.shape, types: OBJECT };
  const onObjects = (condition: Condition): Condition => implies(isOfType(OBJECT, draft.shape.types), condition);

  for (const keyword of Object.keys(GROUPS) as (keyof typeof GROUPS)[]) {
    for (const group of flat[keyword] ?? []) {
      if (!areDeclared(draft, group, keyword)) continue;
      if (keyword !== 'x-at-least-one-of')
        for (const name of group) refuseDefault(shape.fields.get(name)?.flat ?? {}, name, scope);
      if (keyword !== 'x-at-least-one-of') refuseRequiredPair(draft, group, keyword);
      const message = `${GROUPS[keyword]} one of ${group.join(', ')} must be set`;
      enforce(draft, onObjects(object.groupsCondition({ [keyword]: [group] }, shape)), keyword, message);
    }
  }
  for (const [name, others] of Object.entries(flat.dependentRequired ?? {})) {
    if (!areDeclared(draft, [name, ...others], 'dependentRequired')) continue;
    const condition = dependenciesCondition({ dependentRequired: { [name]: others } }, shape, scope);
    enforce(draft, onObjects(condition), 'dependentRequired', `${name} requires ${others.join(' and ')}`);
  }
  for (const [name, dependent] of Object.entries(flat.dependentSchemas ?? {})) {
    if (!areDeclared(draft, [name], 'dependentSchemas')) continue;
    const condition = dependenciesCondition({ dependentSchemas: { [name]: dependent } }, shape, scope);
    enforce(draft, onObjects(condition), 'dependentSchemas', `does not meet what ${name} requires`);
  }
  if (flat.unevaluatedProperties !== false) return;
  const written = flatten(shape.source, scope.run);
  if (written.additionalProperties !== undefined || refuseUnnamedFields(draft, written) || flat.patternProperties)
    return;
  const condition = evaluatedCondition({ ...flat, properties: written.properties }, shape, scope);
  enforce(draft, onObjects(condition), 'unevaluatedProperties', 'has a field that belongs to another alternative');
}

/** Which fields are evaluated can be told only of those that have names. Says whether it refused. */
function refuseUnnamedFields(draft: Draft, written: SourceSchema): boolean {
  const isInTheWay = (part: SourceSchema): boolean =>
    takesUnnamedFields(part) ||
    (written.patternProperties !== undefined &&
      fieldNames([part]).some((name) => !fieldSchema(written, name, draft.scope.run)));
  if (!partsInPlace(written).some((part) => someInPlace(part, isInTheWay, draft.scope.run))) return false;
  const message =
    'the API server cannot enforce unevaluatedProperties where alternatives or conditionals meet fields without a name';
  const hint = 'Name each field in properties, or use additionalProperties in each alternative instead.';
  draft.report(error('not-enforceable', draft.at('unevaluatedProperties'), message, hint));
  return true;
}

/** No value has two required fields and at most one of them. */
function refuseRequiredPair(draft: Draft, group: string[], keyword: string): void {
  const required = [...new Set(group)].filter((name) => draft.flat.required?.includes(name));
  if (required.length < 2) return;
  const message = `only one of ${required.join(', ')} may be set, but they are all required`;
  draft.report(error('contradiction', draft.at(keyword), message, 'Make them optional.'));
}

export function areDeclared(draft: Draft, names: string[], keyword: string, where: SourceSchema = draft.flat): boolean {
  const missing = names.filter(
    (name) => !fieldShape(draft.shape, name) && !Object.hasOwn(draft.flat.properties ?? {}, name),
  );
  if (draft.scope.allow.includes('undeclared-required')) return true;
  for (const name of missing) {
    const hint = didYouMean(name, draft.shape.fields.keys()) ?? `Declare ${name}, or take it out of ${keyword}.`;
    const at = locationOf(where, keyword) ?? draft.at();
    draft.report(error('undeclared-required', at, `${keyword} names the field ${name}, which is not declared`, hint));
  }
  return missing.length === 0;
}
