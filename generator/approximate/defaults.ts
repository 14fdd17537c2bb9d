// A default is kept only where filling it in cannot make a valid value invalid.
import { getOwn } from '../../lib/core/json.js';
import { ARRAY, OBJECT } from '../lower/types.js';
import type { Node } from './graph.js';
import { takesAll } from './kinds.js';
import { bytesOf, type Place } from './place.js';
import { alongside } from './projection.js';

export function keepDefault(place: Place, mayKeep: boolean): void {
  const owner = place.parts.find((part) => part.default !== undefined);
  const value = owner?.default;
  if (!owner || value === undefined || value === null) return;
  // Only a field can be absent.
  if (place.parent ? place.fieldName === undefined : typeof place.path.at(-1) !== 'string') return;
  const lose = (cause: string): void => place.lose('default', owner, 'default', cause);
  if (place.parent && isNoticed(place.parent, place.fieldName!)) lose('other keywords depend on the field');
  else if (!place.work.original.takes(place.node, value)) lose('it does not fit its schema');
  else if (!mayKeep) lose('the API server refuses a default here');
  else if (!place.afford(bytesOf(value) + 11)) lose('there is no room for it');
  else place.schema.default = value;
}

/** Whether a verdict on the object, or on what is around it, can hang on its having the field. */
function isNoticed(object: Place, name: string): boolean {
  const hangsOnKeys = (node: Node): boolean =>
    Boolean(getOwn(node.dependentRequired, name) ?? getOwn(node.dependentSchemas, name) ?? node.propertyNames) ||
    node.maxProperties !== undefined;
  const speaksOfIt = (node: Node): boolean =>
    hangsOnKeys(node) ||
    node.minProperties !== undefined ||
    [node.required ?? [], ...Object.values(node.dependentRequired ?? {})].flat().includes(name) ||
    !takesAll(object.work.projections.ownField(node, name));
  return (
    isCompared(object) || [...object.view(OBJECT).parts].some(hangsOnKeys) || conditionalAt(object).some(speaksOfIt)
  );
}

function isCompared(place: Place | undefined): boolean {
  if (!place) return false;
  const compares = (node: Node): boolean =>
    Boolean(
      node.uniqueItems ?? node.unevaluatedItems ?? node.enum?.some((value) => typeof value === 'object' && value),
    );
  const isOpaque = (node: Node): boolean => compares(node) || node.unevaluatedProperties !== undefined;
  return partsOf(place).some(compares) || conditionalAt(place).some(isOpaque) || isCompared(place.parent);
}

function partsOf(place: Place): Node[] {
  return [OBJECT, ARRAY].flatMap((kind) => (place.types & kind ? [...place.view(kind).parts] : []));
}

const known = new WeakMap<Place, Node[]>();

/** The schemas that are asked about the value here, and that a valid value need not fit. */
function conditionalAt(place: Place): Node[] {
  if (known.has(place)) return known.get(place)!;
  const own = [
    ...[OBJECT, ARRAY].flatMap((kind) => (place.types & kind ? place.view(kind).choices.flat() : [])),
    ...partsOf(place).flatMap((it) => [it.not, it.if, it.then, it.else, ...Object.values(it.dependentSchemas ?? {})]),
  ];
  known.set(place, [...alongside(...[...own, ...inherited(place)].filter((node) => node !== undefined))]);
  return known.get(place)!;
}

function inherited(place: Place): (Node | undefined)[] {
  const { parent, fieldName, work } = place;
  if (!parent) return [];
  const outer = conditionalAt(parent);
  if (fieldName !== undefined) return outer.map((node) => work.projections.ownField(node, fieldName));
  const patterned = (node: Node): Node[] => Object.values(node.patternProperties ?? {});
  // A key may match several patterns, or one where the others are free.
  if (parent.values === place) {
    const ofOuter = outer.flatMap((it) => [...Object.values(it.properties ?? {}), it.additionalProperties]);
    const ofParts = partsOf(parent).flatMap((it) => (it.additionalProperties ? [] : patterned(it)));
    const overlapping = partsOf(parent).flatMap((it) => (patterned(it).length > 1 ? patterned(it) : []));
    return [...ofOuter, ...outer.flatMap(patterned), ...ofParts, ...overlapping];
  }
  const ofOuter = outer.flatMap((it) => [...(it.prefixItems ?? []), it.items]);
  const ofTuples = partsOf(parent).flatMap((it) => (it.prefixItems ? [...it.prefixItems, it.items] : []));
  return [...ofOuter, ...ofTuples, ...[...outer, ...partsOf(parent)].map((it) => it.contains)];
}
