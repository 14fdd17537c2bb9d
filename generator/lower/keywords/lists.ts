// Lists: tuples, `uniqueItems` and `contains`.
import { error, warning } from '../../model/diagnostic.js';
import type { SourceSchema } from '../../model/schema.js';
import { implies, isOfType, type Condition } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import { containsCondition, positionCondition } from '../conditions/from-schema.js';
import type { Draft } from '../draft.js';
import { commonSchema, itemSchemas } from '../normalize/common.js';
import { liftingIn } from '../normalize/lift.js';
import { acceptsNull, ANY, ARRAY, FRACTION, isNever, OBJECT } from '../types.js';
import { CONVERTED_FORMATS, type Shape } from '../shape.js';

const LIST_TYPE = 'x-kubernetes-list-type';

export function lowerList(draft: Draft): void {
  const { flat, schema, shape, scope } = draft;
  if (!(shape.types & ARRAY)) return;
  const onLists = (condition: Condition): Condition => implies(isOfType(ARRAY, shape.types), condition);

  if (schema.type === 'array' || flat.items || flat.prefixItems) lowerItems(draft);
  if (flat.uniqueItems && !makeSet(draft)) {
    // Sets that were made of the lists inside would be in the way of a set here, and of a rule.
    if (shape.items) lowerItems(draft, 'items');
    if (!makeSet(draft)) enforce(draft, onLists({ kind: 'unique' }), 'uniqueItems', 'must not repeat an item');
  }
  if (schema[LIST_TYPE] === 'set' && shape.items && !isComparableAsSet(shape.items)) shape.incomparable = true;

  if (flat.prefixItems && !flat.items && (flat.maxItems ?? Infinity) > flat.prefixItems.length) refuseOpenTuple(draft);
  else if (flat.prefixItems) {
    const message = 'has an item that does not fit its position';
    enforce(draft, onLists(positionCondition(flat, shape, scope)), 'prefixItems', message);
  }
  if (flat.contains) enforce(draft, onLists(containsCondition(flat, shape, scope)), 'contains', containsMessage(flat));
}

/** The server's `==` on sets fails on objects and lists, and misses whole numbers and timestamps. */
function isComparableAsSet({ types, schema }: Shape): boolean {
  return !(types & (OBJECT | ARRAY | FRACTION)) && !CONVERTED_FORMATS.includes(schema.format ?? '');
}

function refuseOpenTuple(draft: Draft): void {
  const message = 'the API server cannot enforce a tuple whose further items may be anything';
  const hint = 'End it with items: false (additionalItems before draft 2020-12), or give the further items a type.';
  draft.report(error('not-enforceable', draft.at('prefixItems'), message, hint));
}

function lowerItems(draft: Draft, compared?: 'items'): void {
  const { flat, schema, shape, scope } = draft;
  const prefixLength = flat.prefixItems?.length ?? 0;
  if (flat.items && isNever(flat.items)) schema.maxItems = Math.min(flat.maxItems ?? Infinity, prefixLength);
  const items =
    flat.prefixItems || schema.maxItems === 0
      ? commonSchema(itemSchemas(flat), liftingIn(scope), 'an item')
      : flat.items;

  const isTypeless = schema.type === undefined && !flat['x-kubernetes-preserve-unknown-fields'];
  const uncorrelated = flat[LIST_TYPE] !== 'map';
  shape.incomparable = false;
  shape.items = draft.child(items ?? {}, { uncorrelated, compared, unpruned: isTypeless || scope.unpruned });
  schema.items = shape.items.schema;

  const { nullable, types, source, schema: lowered } = shape.items;
  const isTyped = (lowered.type ?? lowered['x-kubernetes-int-or-string'] ?? lowered.enum) !== undefined;
  const refusesNull = !nullable && (types !== ANY || !acceptsNull(source));
  if (refusesNull && !isTyped && !scope.allow.includes('null-item')) {
    const message = 'the API server cannot refuse null in a list whose items are of mixed types';
    const hint = 'Add null to the type of the items, or make each item an object with a field for each alternative.';
    draft.report(warning('null-item', draft.at('items'), message, hint));
  }
}

/** `uniqueItems` to a set, whose items the server must treat as wholes. Says whether the items are now unique. */
function makeSet(draft: Draft): boolean {
  const { schema, shape } = draft;
  if (schema[LIST_TYPE] !== undefined) return schema[LIST_TYPE] !== 'atomic';
  if (schema.type !== 'array' || draft.compared === 'items') return false;
  if (draft.compared === 'old' && !isComparableAsSet(shape.items!)) return false;
  const { nullable, ...items } = shape.items!.schema;
  // An item without a type may be null whether it says so or not.
  const needsNullable = nullable && (items.type ?? items['x-kubernetes-int-or-string']) !== undefined;
  const merges = (items[LIST_TYPE] ?? items['x-kubernetes-map-type'] ?? 'atomic') !== 'atomic';
  if (needsNullable || merges) return false;
  schema[LIST_TYPE] = 'set';
  schema.items = items.type === 'object' ? { ...items, 'x-kubernetes-map-type': 'atomic' } : items;
  draft.place(LIST_TYPE, draft.at('uniqueItems'));
  return true;
}

function containsMessage({ minContains: min = 1, maxContains: max }: SourceSchema): string {
  const count = max === undefined ? `at least ${min}` : min === max ? `exactly ${min}` : `${min} to ${max}`;
  return `must contain ${count} of the items that it requires`;
}
