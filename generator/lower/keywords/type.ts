// `type`: the server takes one type, or integer and string together. Any other set goes without a `type`.
import { error, warning } from '../../model/diagnostic.js';
import { locationOf } from '../../model/schema.js';
import { isOfType } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import type { Draft } from '../draft.js';
import { keywordsOf, SUBJECTS } from '../normalize/parts.js';
import { INT_OR_STRING } from '../normalize/plain-check.js';
import { ANY, INTEGER, isNullable, OBJECT, storedTypes, STRING, typeNames } from '../types.js';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const INT_OR_STRING_FLAG = 'x-kubernetes-int-or-string';

export function lowerType(draft: Draft): void {
  const { flat, schema, shape, scope } = draft;
  const stored = storedTypes(flat);
  shape.types = stored === ANY && (scope.role !== undefined || shape.isResource) ? OBJECT : stored;
  shape.nullable = scope.role === undefined && isNullable(shape.source, flat);
  if (flat[PRESERVE]) schema[PRESERVE] = true;
  if (flat[INT_OR_STRING_FLAG]) schema[INT_OR_STRING_FLAG] = true;

  const names = typeNames(shape.types);
  if (names.length === 1) schema.type = names[0];
  else if (shape.types === (INTEGER | STRING) && !flat[PRESERVE]) schema[INT_OR_STRING_FLAG] = true;
  else if (!flat[PRESERVE] && draft.rewrite('free-form')) schema[PRESERVE] = true;
  if (shape.nullable) schema.nullable = true;

  if (shape.types === 0 ? !shape.nullable : flat.enum?.length === 0) {
    const message = 'no value fits this schema: its parts have no type or value in common';
    draft.report(error('contradiction', draft.at(), message, 'Make the types and listed values of its parts agree.'));
  }
}

/** What `type` would say, for the sets of types that it cannot name. */
export function restrictTypes(draft: Draft): void {
  const { flat, schema, shape } = draft;
  if (schema.type !== undefined || flat[INT_OR_STRING_FLAG]) return;
  if (schema[INT_OR_STRING_FLAG]) {
    // The server wants this check first, to know it from any other that holds a `type`.
    if (schema.anyOf) schema.allOf = [{ anyOf: INT_OR_STRING }, ...(schema.allOf ?? [])];
    else schema.anyOf = INT_OR_STRING;
  } else if (!flat.enum || shape.types === 0) enforce(draft, isOfType(shape.types, ANY), 'type', 'has the wrong type');
}

/** The server takes rules below a node without a `type`, and never runs them. */
export function refuseHiddenRules({ schema, scope }: Draft): void {
  if (!scope.hidden || scope.allow.includes('hidden-rule')) return;
  const message = 'this takes a CEL rule, and the API server runs none inside a value of mixed types or of no type';
  const hint = 'Give the value around it one type: an object with a field for each alternative, say.';
  for (const index of schema['x-kubernetes-validations']?.keys() ?? []) {
    const at = locationOf(schema, `x-kubernetes-validations/${index}`) ?? scope.at;
    scope.run.report(error('hidden-rule', at, message, hint));
  }
}

/** JSON Schema lets `maxLength` stand on a number, where it does nothing. That is seldom what was meant. */
export function warnOfUnusedKeywords(draft: Draft): void {
  const { flat, shape, scope } = draft;
  if (typeof flat.type !== 'string' || scope.allow.includes('unused-keyword')) return;
  for (const keyword of keywordsOf(flat)) {
    const subject = SUBJECTS[keyword];
    if (subject === undefined || subject & shape.types) continue;
    const message = `${keyword} applies to ${typeNames(subject)[0]}s, and has no effect on type ${flat.type}`;
    draft.report(warning('unused-keyword', draft.at(keyword), message, 'Remove it, or correct the type.'));
  }
}
