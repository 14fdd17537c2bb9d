// Lowers one node, by running each family of rewrites on it.
import { setOwn } from '../../lib/core/json.js';
import { LimitExceeded } from '../../lib/core/limit.js';
import { NOTES, type SourceSchema } from '../model/schema.js';
import { withhold, within } from './allow.js';
import { Draft, JUNCTORS } from './draft.js';
import { noteArms } from './keywords/arms.js';
import { lowerDefault } from './keywords/defaults.js';
import { trimDescription } from './keywords/descriptions.js';
import { refuseTrippingDefaults } from './keywords/default-conflicts.js';
import { correctStrings, lowerFormat } from './keywords/formats.js';
import { lowerImmutable } from './keywords/immutable.js';
import { lowerList } from './keywords/lists.js';
import { copyStructuralJunctors, lowerLogic } from './keywords/logic.js';
import { lowerObject } from './keywords/objects.js';
import { lowerRelations } from './keywords/relations.js';
import { lowerEnum, lowerNumber, lowerPattern } from './keywords/scalars.js';
import { lowerType, refuseHiddenRules, restrictTypes, warnOfUnusedKeywords } from './keywords/type.js';
import { flatten } from './normalize/flatten.js';
import { hasLogic, lift, liftingIn } from './normalize/lift.js';
import { asWritten } from './normalize/plain-check.js';
import { MAX_DEPTH, MAX_NODES, type Scope } from './scope.js';
import { emptyShape, type Shape } from './shape.js';

/** The server reads these as the source means them. */
const COPIED = [
  'title',
  'format',
  'example',
  'externalDocs',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
] as const;

/** A shared node is lowered once for each kind of place that it is in. */
export function lowerNode(source: SourceSchema, scope: Scope): Shape {
  const { run, allow, descriptionLimit, role, uncorrelated, unpruned, hidden, compared } = scope;
  const place = `${allow.join()} ${descriptionLimit} ${role} ${!uncorrelated} ${!unpruned} ${!hidden} ${compared}`;
  const known = run.lowered.get(source) ?? [];
  // What was lowered quietly has not had its faults reported.
  const found = known.find((entry) => entry.place === place || (run.isQuiet && entry.place === `quiet ${place}`));
  if (found) return found.shape;

  if (scope.depth > MAX_DEPTH) throw new LimitExceeded(`the schema nests deeper than the limit of ${MAX_DEPTH} levels`);
  run.step();
  const shape = lowerAnew(source, scope);
  if (shape.size > MAX_NODES) throw new LimitExceeded(`the schema expands past the limit of ${MAX_NODES} fields`);
  run.lowered.set(source, [...known, { place: run.isQuiet ? `quiet ${place}` : place, shape }]);
  return shape;
}

function lowerAnew(source: SourceSchema, outer: Scope): Shape {
  const withheld: SourceSchema = {};
  let scope = within(source, outer);
  let written = flatten(withhold(source, scope, withheld), scope.run);
  if (written !== source) {
    scope = within(written, scope);
    written = withhold(written, scope, withheld);
  }
  const flat = hasLogic(written) ? lift(written, liftingIn(scope)) : written;

  const shape = emptyShape(source);
  shape.flat = flat;
  shape.isResource = scope.role === 'root' || flat['x-kubernetes-embedded-resource'] === true;
  const draft = new Draft(shape, scope, lowerNode);
  lowerAnnotations(draft);
  lowerType(draft);
  lowerObject(draft);
  lowerList(draft);
  const junctors = copyStructuralJunctors(draft);
  restrictTypes(draft);
  lowerEnum(draft);
  lowerNumber(draft);
  lowerPattern(draft);
  lowerFormat(draft);
  lowerLogic(draft, junctors);
  for (const check of flat[NOTES]?.checks ?? []) draft.addCheck(check, draft.at());
  lowerRelations(draft);
  refuseTrippingDefaults(draft);
  lowerImmutable(draft);
  refuseHiddenRules(draft);
  lowerDefault(draft);
  noteArms(draft, written, lowerNode);
  if (flat === source) warnOfUnusedKeywords(draft);
  else if (flat !== written || JUNCTORS.some((junctor) => flat[junctor] !== source[junctor])) draft.rewrite('logic');
  correctStrings(draft);
  if (scope.allow.length > 0) draft.addAsWritten(asWritten(withheld, scope.run));
  layOver(draft);
  return shape;
}

function lowerAnnotations(draft: Draft): void {
  const { flat, schema, notes, scope } = draft;
  const description = flat.description && trimDescription(flat.description, scope.descriptionLimit ?? Infinity);
  if (description) schema.description = description;
  draft.copy(COPIED);
  if (flat['x-kubernetes-embedded-resource']) schema['x-kubernetes-embedded-resource'] = true;
  if (flat['x-kubernetes-validations']?.length) schema['x-kubernetes-validations'] = flat['x-kubernetes-validations'];
  if (flat.deprecated) notes.deprecated = true;
  if (flat['x-print-column']) notes.printColumn = flat['x-print-column'];
  if (flat['x-selectable']) notes.selectable = true;
}

/** `x-schema` has the last word. */
function layOver(draft: Draft): void {
  const schema = draft.schema as Record<string, unknown>;
  for (const [keyword, value] of Object.entries(draft.flat['x-schema'] ?? {})) {
    if (value === null) delete schema[keyword];
    else setOwn(schema, keyword, value);
    draft.place(keyword, draft.at('x-schema'));
  }
}
