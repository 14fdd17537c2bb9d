// Objects: the server has closed ones, free-form ones and maps, and nothing in between.
import { setOwn } from '../../../lib/core/json.js';
import { error } from '../../model/diagnostic.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { implies, isOfType, not, type Condition } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import { fieldsCondition, namesCondition } from '../conditions/from-schema.js';
import * as object from '../conditions/keys.js';
import { MAX_OPTIONAL_FIELDS_COUNTED, MAX_OPTIONAL_FIELDS_LISTED } from '../conditions/field-counts.js';
import { toKeywords } from '../conditions/to-keywords.js';
import type { Draft } from '../draft.js';
import { commonSchema } from '../normalize/common.js';
import { flatten } from '../normalize/flatten.js';
import { liftingIn } from '../normalize/lift.js';
import { fieldSchema, keywordsOf, otherFields, refusesOtherFields, saysOnly, without } from '../normalize/parts.js';
import { ANY, isNever, NEVER, OBJECT } from '../types.js';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

export function lowerObject(draft: Draft): void {
  const { flat, schema, shape, scope } = draft;
  if (!(shape.types & OBJECT)) return;
  if (flat.required?.length) schema.required = [...new Set(flat.required)];
  const other = otherFields(flat);
  const hasFields = Object.keys(flat.properties ?? {}).length > 0;
  const hasValueSchema = typeof flat.additionalProperties === 'object' && !isNever(flat.additionalProperties);

  // CEL cannot see a map of anything, not even whether it is there. It sees a free-form object, which holds the same.
  const isMap = hasValueSchema && !hasFields && (keywordsOf(other!).length > 0 || scope.allow.includes('free-form'));

  shape.open = flat[PRESERVE] === true;
  if (Object.keys(flat.patternProperties ?? {}).length > 0) lowerMixedMap(draft);
  else if (isMap) lowerMap(draft, other!);
  else if (hasValueSchema && !saysOnly(other!)) lowerMixedMap(draft);
  else lowerFields(draft);

  if (flat.propertyNames) {
    enforce(
      draft,
      onObjects(draft, namesCondition(flat, shape, scope)),
      'propertyNames',
      'has a key that is not allowed',
    );
  }
}

/** A string passes `required`, and so fails its `not`. */
function onObjects({ shape }: Draft, condition: Condition): Condition {
  return implies(isOfType(OBJECT, shape.types), condition);
}

function lowerMap(draft: Draft, values: SourceSchema): void {
  draft.shape.values = draft.child(values);
  draft.schema.additionalProperties = draft.shape.values.schema;
  draft.shape.open = false;
}

/** Named fields and patterns in a map: it takes the values that they have in common, and conditions do the rest. */
function lowerMixedMap(draft: Draft): void {
  const { flat, scope } = draft;
  const patterns = Object.keys(flat.patternProperties ?? {});
  const isClosed =
    flat.properties !== undefined || flat.unevaluatedProperties === false || patterns.some(object.isCatchAll);
  const other = otherFields(flat) ?? (isClosed && !flat[PRESERVE] ? NEVER : {});
  const lifting = liftingIn(scope);
  const named = Object.keys(flat.properties ?? {}).map((name) => {
    const field = fieldSchema(flat, name, scope.run)!;
    return withoutDefault(lifting.normalize(field), name, draft) ?? field;
  });
  const values = commonSchema([...named, ...Object.values(flat.patternProperties ?? {}), other], lifting, 'the values');
  if (!values) return;
  const keyword = patterns.length > 0 ? 'patternProperties' : 'additionalProperties';
  if (saysOnly(other) && !saysOnly(Object.assign({}, ...Object.values(flat.patternProperties ?? {})))) {
    const message = 'the API server cannot enforce patternProperties while other keys may hold anything';
    const hint = 'Add additionalProperties: false, or give additionalProperties the type of the other values.';
    return draft.report(error('not-enforceable', draft.at(keyword), message, hint));
  }
  lowerMap(draft, values);
  const condition = fieldsCondition({ ...flat, additionalProperties: other }, draft.shape, scope);
  const expected = [...Object.keys(flat.properties ?? {}), ...patterns].join(' or ');
  const message = isNever(other)
    ? `each key must match ${expected}, and its value fit that key`
    : 'has a value that does not fit its key';
  enforce(draft, onObjects(draft, condition), keyword, message.replace(/\s+/g, ' '));
}

/** Reports the default of a map's named key, and gives the field without it. */
function withoutDefault(field: SourceSchema, name: string, draft: Draft): SourceSchema | undefined {
  const isAllowed = [...draft.scope.allow, ...(field['x-allow'] ?? [])].includes('union-default');
  if (field.default === undefined || field.default === null || isAllowed) return undefined;
  const message = `${name} is one key of a map to the API server, which cannot give a key a default`;
  const hint = 'Remove the default, or move the other keys to a map of their own.';
  draft.report(error('union-default', locationOf(field, 'default') ?? draft.at(), message, hint));
  return without(field, 'default');
}

function lowerFields(draft: Draft): void {
  const { flat, schema, shape, scope } = draft;
  const refused: string[] = [];
  for (const [name, field] of Object.entries(flat.properties ?? {})) {
    if (isNever(flatten(field, scope.run))) {
      refused.push(name);
      continue;
    }
    const child = draft.child(field, name === 'metadata' && shape.isResource ? { role: 'metadata' } : undefined);
    shape.fields.set(name, child);
    setOwn((schema.properties ??= {}), name, child.schema);
  }

  const other = otherFields(flat);
  const isOpen = other ? !isNever(other) : !flat.properties && flat.unevaluatedProperties !== false;
  if (!isOpen) {
    if (flat.additionalProperties === false && !flat.properties) schema.additionalProperties = false;
  } else if (scope.role !== 'metadata' && (other || !shape.open)) {
    if (draft.rewrite('free-form')) shape.open = schema[PRESERVE] = true;
    else if (other) schema.additionalProperties = true;
  }

  // A value of several types has no `type`, and the server prunes nothing in such a one.
  const isUnpruned = scope.unpruned === true || (schema.type === undefined && shape.types !== ANY);
  if (isUnpruned && !shape.open) closeUnpruned(draft);

  for (const name of refused) {
    if (flat.required?.includes(name)) {
      const message = `the field ${name} is required, but no value is allowed for it`;
      draft.report(
        error(
          'contradiction',
          draft.at('required'),
          message,
          'Make it optional, or allow it in every part of the type.',
        ),
      );
    } else enforce(draft, onObjects(draft, not(object.has(name, shape))), 'properties', `must not have ${name}`);
  }
}

function closeUnpruned(draft: Draft): void {
  const { flat, shape, scope } = draft;
  const names = [...shape.fields.keys()];
  const optional = names.filter((name) => !flat.required?.includes(name));
  // A large object is closed only where the source says so. If an arm does, its own condition sees to it.
  if (
    optional.length > MAX_OPTIONAL_FIELDS_LISTED &&
    !refusesOtherFields(flat) &&
    flat.unevaluatedProperties !== false
  ) {
    shape.open = true;
    return;
  }
  const closed = object.onlyFields(names, flat.required ?? [], { ...shape, open: true }, scope);
  const check = toKeywords(closed, scope.run);
  if (check) return draft.addCheck(check, draft.at());
  const message =
    'the API server keeps the unknown fields of an object that shares a union with other types, and crdgen ' +
    `can refuse them only up to ${MAX_OPTIONAL_FIELDS_COUNTED} optional fields`;
  const hint = 'Give each alternative a field of its own, or accept unknown fields with @preserveUnknownFields.';
  draft.report(error('not-enforceable', draft.at(), message, hint));
}
