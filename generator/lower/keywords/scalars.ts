// Enums, numbers and strings.
import type { Schema } from '../../../lib/validator/crd.js';
import { implies, isOfType } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import { exactEnum, isLooseEnum } from '../conditions/scalars.js';
import type { Draft } from '../draft.js';
import { ANY, INTEGER, NUMBER, STRING, typeOfValue } from '../types.js';
import { boundKeywords, boundsOf, EXCLUSIVE, plainKeywords, trapOf, exactFactor } from '../conditions/limits.js';
import { serverPattern } from '../conditions/patterns.js';

export function lowerEnum(draft: Draft): void {
  const { flat, schema, shape } = draft;
  if (!flat.enum || shape.types === 0) return;
  const values = flat.enum.filter((value) => value !== null);
  if (!shape.nullable) schema.enum = values.length > 0 ? values : flat.enum;
  else if (!draft.rewrite('nullable-enum')) schema.enum = flat.nullable ? flat.enum : values;
  else {
    // `enum` is the one check that the server runs on null, and null never passes it. Junctors are skipped.
    draft.notes.arms = [{ ...(schema.type && { type: schema.type }), enum: values }];
    draft.addCheck({ anyOf: [{ enum: values }] }, draft.at('enum'));
  }
  const among = (schema.type ?? schema['x-kubernetes-int-or-string']) ? shape.types : ANY;
  if (!isLooseEnum(values, among) || !draft.rewrite('loose-enum')) return;
  const areWhole = among === NUMBER && values.every((value) => typeOfValue(value) === INTEGER);
  if (areWhole && flat.multipleOf === undefined) schema.multipleOf = 1;
  else enforce(draft, exactEnum(values, among), 'enum', 'must be one of the listed values');
}

export function lowerNumber(draft: Draft): void {
  const { flat, schema, shape } = draft;
  for (const bound of boundsOf(flat)) {
    const keyword = bound.exclusive ? EXCLUSIVE[bound.side] : bound.side;
    if (bound.exclusive) draft.place(bound.side, draft.at(keyword));
    const trap = shape.types & NUMBER ? trapOf(bound, shape.types) : undefined;
    const keywords = trap && draft.rewrite(trap) ? boundKeywords(bound, shape.types) : plainKeywords(bound);
    if (keywords) {
      const { not, allOf, ...own }: Schema = keywords;
      Object.assign(schema, own);
      if (not ?? allOf) draft.addCheck(not ? { not } : { allOf }, draft.at(keyword));
      continue;
    }
    const wording = { minimum: ['at least', 'greater than'], maximum: ['at most', 'less than'] }[bound.side];
    const condition = implies(isOfType(NUMBER, shape.types), { kind: 'bound', bound, types: shape.types });
    enforce(draft, condition, keyword, `must be ${wording[Number(bound.exclusive)]} ${bound.limit}`);
  }
  if (flat.multipleOf === undefined) return;
  if (!Number.isInteger(flat.multipleOf)) draft.rewrite('fractional-multiple');
  const factor = exactFactor(flat, shape.types, draft.scope);
  if (factor === undefined) return;
  if (Number.isInteger(factor) || !draft.rewrite('fractional-multiple')) schema.multipleOf = factor;
  else enforce(draft, { kind: 'multiple', factor }, 'multipleOf', `must be a multiple of ${factor}`);
}

export function lowerPattern(draft: Draft): void {
  const { flat, schema, shape, scope } = draft;
  if (flat.pattern === undefined) return;
  const { pattern, lookaheads } = serverPattern(flat.pattern, draft.at('pattern'), scope);
  schema.pattern = pattern;
  if (pattern !== flat.pattern) draft.rewrite('ecma-pattern');
  enforce(draft, implies(isOfType(STRING, shape.types), lookaheads), 'pattern', `must match ${flat.pattern}`);
}
