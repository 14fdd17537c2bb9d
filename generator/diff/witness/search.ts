// Grows a value that a change is bad for into a whole resource, and cuts that down to what is needed.
import { ANY_MEMBER, valueAt } from '../../../lib/core/path.js';
import type { Schema } from '../../../lib/validator/crd.js';
import { equalJson, stringifyJson, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { isValid, problemsOf } from '../../values/judge.js';
import { draftOf, firstKey, objectOf, repair, smallestValue } from '../../values/make.js';
import { removablePaths, shrink } from '../../values/repair.js';
import { isComposite, leastCount, valuesOf } from '../../values/schema-parts.js';
import { inSchemaOrder } from '../../values/showcase.js';
import { childrenOf, withValueAt } from '../../values/tree.js';
import type { Evidence } from '../change.js';
import type { Candidate, Place, Probe } from '../finding.js';
import { nameOf, watches } from './probes.js';
import type { Trial } from './trial.js';

/** Candidates of one probe that are repaired, and that are put into a resource, before the search gives up. */
const MAX_REPAIRS = 40;
const MAX_EMBEDDINGS = 12;
const TRIES_PER_REPAIR = 300;
const LONG_LIST = 100;

export interface SearchResult {
  evidence?: Evidence;
  /** The change is bad for a value that the old node took, and we cannot build any resource with that node in it. */
  isOutOfReach?: boolean;
}

interface Embedded {
  root: JsonValue;
  path: JsonPath;
}

export function findWitness(probes: Probe[], trial: Trial): SearchResult {
  let isOutOfReach = false;
  for (const probe of probes) {
    let embeddings = 0;
    for (const candidate of validCandidates(probe)) {
      const evidence = evidenceFrom(probe, candidate, trial);
      if (evidence) return { evidence };
      if (++embeddings === MAX_EMBEDDINGS) break;
    }
    isOutOfReach ||= embeddings > 0 && !isReachable(probe.place) && !isWatched(probe.place);
  }
  return { isOutOfReach };
}

/** Candidates that the old node takes and that the change is bad for. */
function* validCandidates({ place, candidates, breaks }: Probe): Generator<Candidate> {
  const seen = new Set<string>();
  let repairs = 0;
  for (const { value, old } of candidates()) {
    if (!breaks(value, old)) continue;
    const key = stringifyJson([value, old ?? null]);
    if (seen.has(key)) continue;
    seen.add(key);
    if (old !== undefined) {
      const isAllowed =
        isValid(place.old, old) && isValid(place.old, value) && problemsOf(place.old, value, old).length === 0;
      if (isAllowed) yield { value, old };
    } else if (value === null || isValid(place.old, value)) {
      // Whether a null is dropped or refused is up to the parent.
      yield { value };
    } else if (isComposite(place.old) && repairs++ < MAX_REPAIRS) {
      const repaired = repair(place.old, value, (other) => breaks(other), TRIES_PER_REPAIR);
      if (repaired !== undefined) yield { value: repaired };
    }
  }
}

function evidenceFrom({ place, breaks }: Probe, { value, old }: Candidate, trial: Trial): Evidence | undefined {
  const embedded =
    embedLongList(place, value) ??
    embed(place, { root: value, path: [] }, (leaf) => (old === undefined ? breaks(leaf) : leaf === value));
  if (!embedded) return undefined;
  const { root, path } = embedded;
  const run = (witness: JsonValue, witnessOld?: JsonValue): Evidence | undefined => {
    const leaf = valueAt(witness, path);
    if (leaf === undefined || !breaks(leaf, valueAt(witnessOld, path))) return undefined;
    return trial.run(witness as JsonObject, witnessOld as JsonObject | undefined);
  };
  const rootOld = old === undefined ? undefined : withValueAt(root, path, old);
  if (!run(root, rootOld)) return undefined;
  const holds = (witness: JsonValue, witnessOld?: JsonValue): boolean => run(witness, witnessOld) !== undefined;
  const smallest = rootOld === undefined ? [shrink(root, holds)] : shrinkUpdate(root, rootOld, holds);
  const [witness, witnessOld] = smallest.map((object) => inSchemaOrder(rootOf(place).old, object as JsonObject));
  return run(witness!, witnessOld);
}

function rootOf(place: Place): Place {
  return place.parent ? rootOf(place.parent) : place;
}

/** Drops what the two have in common first, so that they differ in no more than they have to. */
function shrinkUpdate(
  start: JsonValue,
  startOld: JsonValue,
  holds: (value: JsonValue, old: JsonValue) => boolean,
): JsonValue[] {
  let [value, old] = [start, startOld];
  for (const path of removablePaths(() => value)) {
    if (valueAt(old, path) === undefined) continue;
    const smaller = [withValueAt(value, path, undefined), withValueAt(old, path, undefined)] as const;
    if (holds(...smaller)) [value, old] = smaller;
  }
  const isShared = (from: JsonValue, smaller: JsonValue): boolean =>
    equalJson(valueAt(from, ['metadata']), valueAt(smaller, ['metadata']));
  value = shrink(value, (smaller) => isShared(old, smaller) && holds(smaller, old));
  return [value, shrink(old, (smaller) => holds(value, smaller))];
}

/** Wraps a value in a valid one for each node above it, while `keeps` holds for what is at its place. */
function embed(place: Place, inner: Embedded, keeps: (leaf: JsonValue) => boolean): Embedded | undefined {
  const { parent } = place;
  if (!parent) return inner;
  const [step, draft] = wrapped(parent, place, inner.root);
  if (draft === undefined) return undefined;
  const path = [step, ...inner.path];
  const root = repair(parent.old, draft, (outer) => {
    const leaf = valueAt(outer, path);
    return leaf !== undefined && keeps(leaf);
  });
  return root === undefined ? undefined : embed(parent, { root, path }, keeps);
}

/** Repairing what is around a long list is slow, so its first two items stand in for it meanwhile. */
function embedLongList(place: Place, list: JsonValue): Embedded | undefined {
  if (!Array.isArray(list) || list.length < LONG_LIST) return undefined;
  const short = list.slice(0, 2);
  const embedded = embed(place, { root: short, path: [] }, (leaf) => leaf === short);
  return embedded && { ...embedded, root: withValueAt(embedded.root, embedded.path, list) };
}

function wrapped(parent: Place, { step }: Place, child: JsonValue): [string | number, JsonValue | undefined] {
  const schema = parent.old;
  const count = leastCount(schema);
  if (step === ANY_MEMBER && schema.type === 'array') {
    const others = count > 1 ? draftOf(schema, nameOf(parent), count) : [];
    return [0, others === undefined ? undefined : withValueAt(others, [0], child)];
  }
  const key = step === ANY_MEMBER ? undeclaredKey(parent) : step!;
  return [key, objectOf(schema, count, { [key]: child })];
}

function undeclaredKey({ old, new: next }: Place): string {
  const declared: Schema = { ...old, properties: { ...next.properties, ...old.properties } };
  const [usual] = childrenOf(valuesOf(old) && smallestValue(old, '')).map(([key]) => key as string);
  const isFree = (key: string | undefined): key is string =>
    key !== undefined && !Object.hasOwn(declared.properties!, key);
  return [firstKey(old, ''), usual].find(isFree) ?? firstKey(declared, '');
}

function isReachable(place: Place): boolean {
  const value = smallestValue(place.old, nameOf(place));
  return value === undefined || embed(place, { root: value, path: [] }, () => true) !== undefined;
}

/** Whether a check further up can see the place, and so may forbid it altogether. */
function isWatched(place: Place, steps: NonNullable<Place['step']>[] = []): boolean {
  const { parent, step } = place;
  return parent !== undefined && (watches(parent.old, [step!, ...steps]) || isWatched(parent, [step!, ...steps]));
}
