// The types, fields, items and plain limits of the CRD. Places are opened from the top down while there is room.
import { ANY_MEMBER, type PathStep } from '../../lib/core/path.js';
import { boundKeywords, boundsOf, EXCLUSIVE } from '../lower/conditions/limits.js';
import { ANY, ARRAY, FRACTION, NUMBER, OBJECT, STRING, typeNames } from '../lower/types.js';
import { isImpliedField } from '../model/metadata.js';
import type { Node } from './graph.js';
import { coreOf, demandsOf, kindOfValue, NULL, takesAll, takesNull, typesOf } from './kinds.js';
import { bytesOf, Place } from './place.js';
import { alongside, serverPattern } from './projection.js';

/** Levels of a recursive schema that are checked, where no `x-max-depth` says otherwise. */
export const RECURSION_LEVELS = 4;
/** Levels of fields and items that are checked. */
export const MAX_LEVELS = 40;
/** With more fields than this among its alternatives, an object is better declared than made a map. */
const MAX_NAMES_IN_MAP = 8;
/** From the third level of a recursion on, all places together get this many bytes. */
const DEEP_RECURSION_BYTES = 24_000;
const MAX_STEPS = 2_000_000;
/** Of the budget, this much is kept for unions and conditions. */
const RESERVED_SHARE = 0.2;
/** The server takes all that JSON Schema does for these. Its other formats refuse some valid text. */
const SHARED_FORMATS = ['date', 'ipv4', 'ipv6'];
const SIZES = [
  [STRING, 'Length'],
  [ARRAY, 'Items'],
  [OBJECT, 'Properties'],
] as const;
/** Roughly what lowering adds to a node: to keep unknown fields, and for each type of a mixed one. */
const [OPEN_BYTES, TYPE_BYTES] = [45, 35];

/** Gives every place, parents first. */
export function layOut(root: Place): Place[] {
  const reserve = root.work.bytes * RESERVED_SHARE;
  const deadline = root.work.projections.steps + MAX_STEPS;
  const places = [root];
  // A repeat waits for what has not been seen yet.
  const waiting: Place[][] = [[root]];
  let recursionBytes = 0;
  root.work.bytes -= describe(root);
  for (let rank = 0; rank < waiting.length; rank++) {
    for (const place of waiting[rank] ?? []) {
      const admit = (node: Node, step: PathStep): Place | undefined => {
        const child = new Place(place.work, node, [...place.path, step], place);
        if (!place.afford(describe(child) + String(step).length + 4, reserve)) return cut(place, 'size');
        places.push(child);
        (waiting[rank + 1 + 2 * child.repeats] ??= []).push(child);
        return child;
      };
      const isLate = (): boolean => place.work.projections.steps > deadline;
      if (place.schema.enum || !(place.types & (OBJECT | ARRAY)) || takesAll(place.node)) continue;
      const [levels, isDeep] = [levelsOf(place), place.repeats >= 2];
      const isSpent = levels === undefined && isDeep && recursionBytes > DEEP_RECURSION_BYTES;
      const before = place.work.bytes;
      if (isSpent || place.repeats >= (levels ?? RECURSION_LEVELS)) cut(place, 'recursion');
      else if (place.depth >= MAX_LEVELS || isLate()) cut(place, 'size');
      else {
        if (place.types & OBJECT) openObject(place, admit, isLate);
        if (place.types & ARRAY) openList(place, admit);
      }
      if (isDeep) recursionBytes += before - place.work.bytes;
    }
  }
  return places;
}

type Admit = (node: Node, step: PathStep) => Place | undefined;

function levelsOf(place: Place | undefined): number | undefined {
  if (!place) return undefined;
  return place.parts.find((part) => part['x-max-depth'])?.['x-max-depth'] ?? levelsOf(place.parent);
}

function cut(place: Place, kind: 'size' | 'recursion'): undefined {
  place.isCut = true;
  place.lose(kind, coreOf(place.node));
}

function openObject(place: Place, admit: Admit, isLate: () => boolean): void {
  const { projections } = place.work;
  const isResource = place.path.length === 0;
  const { parts } = place.view(OBJECT);
  const namesIn = (nodes: Iterable<Node>): Set<string> =>
    new Set([...nodes].flatMap(({ properties }) => Object.keys(properties ?? {})));
  const [certain, names] = [namesIn(parts), namesIn(alongside(place.node))];
  const others = projections.otherFields(place.node);
  const isClosed = typesOf(others) === 0;

  if (certain.size === 0 && !isClosed && !takesAll(others) && !isResource && names.size <= MAX_NAMES_IN_MAP) {
    const values = projections.any([others, ...[...names].map((name) => projections.field(place.node, name))]);
    if (!takesAll(values)) return void (place.values = admit(values, ANY_MEMBER));
  }
  for (const name of new Set([...certain, ...names])) {
    if (isLate()) return cut(place, 'size');
    const node = projections.field(place.node, name);
    const isWorthDeclaring = isClosed || certain.has(name) || !takesAll(node);
    if (typesOf(node) === 0 || !isWorthDeclaring || (isResource && isImpliedField(name))) continue;
    const field = admit(node, name);
    if (field) place.fields.set(name, field);
  }
  place.isClosed = isClosed && !place.isCut && !place.isMixed && isPruned(place);
}

/** The server prunes neither a value of mixed types, nor the items of such a one. */
function isPruned(place: Place): boolean {
  const { parent } = place;
  return parent?.items !== place || (!parent.isMixed && isPruned(parent));
}

function openList(place: Place, admit: Admit): void {
  const { schema } = place;
  const node = place.work.projections.items(place.node);
  if (typesOf(node) === 0) schema.maxItems = 0;
  else if (!takesAll(node)) place.items = admit(node, ANY_MEMBER);
  const { items } = place;
  if (!items) return;
  if (items.isMixed && !items.schema.enum && !takesNull(node)) items.lose('list', node, 'type', 'no null item');
  const isSet = !place.isMixed && !items.isMixed && !(typesOf(node) & (OBJECT | ARRAY | FRACTION | NULL));
  if (isSet && [...place.view(ARRAY).parts].some((part) => part.uniqueItems)) schema.uniqueItems = true;
}

/** Fills in the place's own keywords, and gives their size. */
function describe(place: Place): number {
  const { schema, types, node } = place;
  const names = typeNames(types);
  if (takesNull(node) && place.path.length > 0) schema.nullable = true;
  if (types !== ANY && typesOf(node) !== 0) schema.type = names.length > 1 ? names : (names[0] ?? 'null');
  if (!describeListed(place)) {
    describeSizes(place);
    if (types & NUMBER) describeNumber(place);
    if (types & STRING) describeString(place);
    const required = types & OBJECT ? [...place.view(OBJECT).parts].flatMap((part) => part.required ?? []) : [];
    if (required.length > 0) schema.required = [...new Set(required)];
  }
  const added = place.isMixed ? OPEN_BYTES + (types === ANY ? 0 : TYPE_BYTES * names.length) : 0;
  return bytesOf(schema) + added + (types & OBJECT ? OPEN_BYTES : 0) + (types & ARRAY ? 10 : 0);
}

/** Where the values can be listed, the list says all. */
function describeListed(place: Place): boolean {
  const { node, work, schema } = place;
  const listed = work.projections.listed(node)?.filter((value) => kindOfValue(value) & place.types);
  if (!listed || listed.some((value) => typeof value === 'object') || bytesOf(listed) > work.bytes / 4) return false;
  const [first, ...others] = place.parts.filter((part) => demandsOf(part).some((keyword) => keyword !== 'allOf'));
  const isPlain = others.length === 0 && first?.enum && demandsOf(first).every((it) => /^(type|enum)$/.test(it));
  const values = [...new Set(listed)].filter((value) => isPlain || work.original.takes(node, value) !== false);
  if (values.length > 0) schema.enum = schema.nullable ? [...values, null] : values;
  return values.length > 0;
}

function describeSizes(place: Place): void {
  const { schema } = place;
  for (const [kind, measure] of SIZES) {
    const [min, max] = [`min${measure}`, `max${measure}`] as const;
    for (const part of place.types & kind ? place.view(kind).parts : []) {
      const length = kind === ARRAY && part.items && typesOf(part.items) === 0 ? part.prefixItems?.length : undefined;
      if (Number.isSafeInteger(part[min])) schema[min] = Math.max(schema[min] ?? 0, part[min]!);
      for (const limit of [part[max], length]) {
        if (Number.isSafeInteger(limit)) schema[max] = Math.min(schema[max] ?? Infinity, limit!);
      }
    }
  }
}

function describeNumber(place: Place): void {
  const { schema } = place;
  for (const part of place.view(NUMBER).parts) {
    if (Number.isSafeInteger(part.multipleOf)) schema.multipleOf ??= part.multipleOf;
    for (const bound of boundsOf(part as typeof schema).filter((each) => boundKeywords(each, place.types))) {
      const keyword = bound.exclusive ? EXCLUSIVE[bound.side] : bound.side;
      const old = schema[keyword];
      if (old === undefined || bound.limit > old === (bound.side === 'minimum')) schema[keyword] = bound.limit;
    }
  }
}

function describeString(place: Place): void {
  const { schema, work } = place;
  for (const { pattern, format = '', serverFormat } of place.view(STRING).parts) {
    if (pattern !== undefined && serverPattern(pattern, work.isEcma) !== undefined) schema.pattern ??= pattern;
    const kept = SHARED_FORMATS.includes(format) ? format : serverFormat;
    if (kept !== undefined && place.types === STRING) schema.format ??= kept;
  }
}
