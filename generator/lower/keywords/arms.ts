// The `arms` note: each alternative of a node as a schema of its own, so that generated types stay narrowable.
import { NOTES, type LoweredSchema, type SourceSchema } from '../../model/schema.js';
import type { Draft, Lower } from '../draft.js';
import { areStructural, flatten, UNIONS } from '../normalize/flatten.js';
import { merge } from '../normalize/merge.js';
import { without } from '../normalize/parts.js';
import { ANY, OBJECT, ARRAY, statedTypes, typeNames } from '../types.js';

/** `written` is the node before its arms' fields were lifted to it. */
export function noteArms(draft: Draft, written: SourceSchema, lower: Lower): void {
  const { schema, shape, scope } = draft;
  const isScalar =
    schema['x-kubernetes-int-or-string'] ?? (schema.type !== undefined && !(shape.types & (OBJECT | ARRAY)));
  if (isScalar || shape.types === ANY || draft.flat.enum) return;
  const alternatives = armsOfUnion(written, draft) ?? (schema.type === undefined ? armsByType(draft) : []);
  if (alternatives.length < 2) return;

  const lowerArm = (arm: SourceSchema): LoweredSchema => {
    const { nullable, ...lowered } = lower(arm, scope).schema;
    return lowered;
  };
  draft.notes.arms = scope.run.quietly(() => alternatives.map(lowerArm));
}

/** What the node says of each of its values, without what it says of its field. */
function sharedPart(node: SourceSchema): SourceSchema {
  return without(node, 'description', 'title', 'default', 'example', 'nullable', 'x-schema', 'x-immutable');
}

function armsOfUnion(written: SourceSchema, { scope: { run } }: Draft): SourceSchema[] | undefined {
  const union = UNIONS.find((keyword) => written[keyword] && !areStructural(written, written[keyword], run));
  const arms = union && written[union]!.map((arm) => flatten(arm, run));
  if (!arms?.some((arm) => arm.type ?? arm.properties ?? arm.anyOf ?? arm.oneOf)) return undefined;
  const shared = without(sharedPart(written), union!);
  return arms
    .map((arm) => ({ ...merge(shared, arm, run), [NOTES]: arm[NOTES] }))
    .filter((arm) => statedTypes(arm) !== 0);
}

function armsByType({ flat, shape }: Draft): SourceSchema[] {
  const shared = without(sharedPart(flat), 'anyOf', 'oneOf');
  return typeNames(shape.types).map((type) => ({ ...shared, type, [NOTES]: undefined }));
}
