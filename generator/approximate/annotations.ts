// What is carried over as it is: Kubernetes' extensions and ours, and the prose.
import { trimDescription } from '../lower/keywords/descriptions.js';
import { ARRAY, OBJECT } from '../lower/types.js';
import type { SourceLocation } from '../model/diagnostic.js';
import { locationOf, NOTES } from '../model/schema.js';
import type { Node } from './graph.js';
import { bytesOf, type Place } from './place.js';

const RULES = 'x-kubernetes-validations';
const LIST_TYPE = 'x-kubernetes-list-type';
const COPIED = ['deprecated', 'x-print-column', 'x-selectable', 'x-max-description-length', 'x-schema'] as const;
/** These refuse values, and ajv knows none of them. */
const ENFORCING = ['x-immutable', LIST_TYPE, 'x-kubernetes-embedded-resource'] as const;
const SHORT_DESCRIPTION = 120;
const MAX_EXAMPLE_BYTES = 200;

export interface Refusals {
  /** The places of the rules that are over the server's budget. */
  rules: Set<string>;
  /** The server refuses a default or a list type. */
  extras: boolean;
}

export function placeKey(at: Partial<SourceLocation> | undefined): string {
  return `${at?.file}:${at?.line}:${at?.column}`;
}

export function keepExtensions(places: readonly Place[], refusals: Refusals): void {
  const met = new Set<Node>();
  for (const place of places) {
    const keywordAt: Record<string, SourceLocation> = {};
    const typeName =
      place.isCut || place.repeats > 0 ? undefined : place.parts.map((it) => it[NOTES]?.typeName).find(Boolean);
    place.schema[NOTES] = { at: place.at, keywordAt, ...(typeName && { typeName }) };
    for (const part of place.parts) {
      met.add(part);
      keepOf(part, place, refusals, keywordAt);
    }
  }
  // The rest stand in alternatives, or below a cut.
  for (const node of places[0]!.work.graph.nodes.filter((each) => !met.has(each))) {
    for (const keyword of [RULES, ...ENFORCING] as const) {
      if (node[keyword] && node[keyword] !== 'atomic') places[0]!.lose('extension', node, keyword);
    }
  }
}

function keepOf(part: Node, place: Place, refusals: Refusals, keywordAt: Record<string, SourceLocation>): void {
  const { schema } = place;
  const keep = (keyword: keyof Node & keyof typeof schema & string): void => {
    if (part[keyword] === undefined || schema[keyword] !== undefined) return;
    Object.assign(schema, { [keyword]: part[keyword] });
    place.work.bytes -= bytesOf({ [keyword]: part[keyword] });
    const at = locationOf(part, keyword);
    if (at) keywordAt[keyword] = at;
  };
  COPIED.forEach(keep);
  if (part['x-allow']) schema['x-allow'] = [...(schema['x-allow'] ?? []), ...part['x-allow']];

  const isHidden = (it: Place | undefined): boolean => !!it && (it.isMixed || isHidden(it.parent));
  const { items } = place;
  const hasKeys = part['x-kubernetes-list-map-keys']?.every((key) => items?.fields.has(key)) ?? true;
  const canHold = {
    'x-immutable': !isHidden(place),
    [LIST_TYPE]: !refusals.extras && place.types === ARRAY && items !== undefined && hasKeys,
    'x-kubernetes-embedded-resource': !refusals.extras && place.types === OBJECT,
  };
  for (const keyword of ENFORCING) {
    if (canHold[keyword]) keep(keyword);
    else if (part[keyword] && part[keyword] !== 'atomic') place.lose('extension', part, keyword);
  }
  if (canHold[LIST_TYPE]) keep('x-kubernetes-list-map-keys');
  if (place.types === OBJECT && !refusals.extras) keep('x-kubernetes-map-type');
  // Under a list type of the author's, lowering would need a rule for it.
  if (schema[LIST_TYPE]) delete schema.uniqueItems;

  for (const [index, rule] of part[RULES]?.entries() ?? []) {
    const at = part[NOTES]?.keywordAt?.[`${RULES}/${index}`] ?? locationOf(part, RULES);
    if (isHidden(place) || place.isCut || (refusals.rules.size > 0 && refusals.rules.has(placeKey(at)))) {
      place.lose('extension', part, `${RULES}/${index}`, `the rule ${rule.rule.replace(/\s+/g, ' ')}`);
    } else if (!schema[RULES]?.some((other) => other.rule === rule.rule)) {
      if (at) keywordAt[`${RULES}/${schema[RULES]?.length ?? 0}`] = at;
      schema[RULES] = [...(schema[RULES] ?? []), rule];
      place.work.bytes -= bytesOf(rule);
    }
  }
}

/** Prose gets the room that is left: whole if all of it fits, and else shortened, from the top down. */
export function keepProse(places: readonly Place[], limit = Infinity): void {
  const root = places[0]!;
  const texts = places.map(({ parts }) =>
    trimDescription(parts.find((it) => it.description)?.description ?? '', limit),
  );
  const sizeOf = (text: string): number => (text ? bytesOf(text) + 15 : 0);
  const isRoomy = texts.reduce((sum, text) => sum + sizeOf(text), 0) <= root.work.bytes;
  let shortened = 0;
  places.forEach((place, index) => {
    const text = isRoomy ? texts[index]! : trimDescription(texts[index]!, SHORT_DESCRIPTION);
    if (text && place.afford(sizeOf(text))) place.schema.description = text;
    if ((place.schema.description ?? '') !== texts[index]) shortened++;
  });
  if (shortened > 0) root.lose('description', root.node, undefined, `${shortened} in all`);

  for (const place of places) {
    const example = place.parts.find((part) => part.example !== undefined)?.example;
    if (example === undefined || example === null || bytesOf(example) > MAX_EXAMPLE_BYTES) continue;
    if (place.work.original.takes(place.node, example) && place.afford(bytesOf(example) + 11)) {
      place.schema.example = example;
    }
  }
}
