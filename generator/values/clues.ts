// What rules and unions say about each place below a node. A search edits only those places, with those values.
import { unescapeFieldName } from '../../lib/validator/cel/field-names.js';
import type { Expr } from '../../lib/validator/cel/syntax/ast.js';
import type { Schema } from '../../lib/validator/crd.js';
import { decodedInteger, type JsonValue } from '../../lib/core/json.js';
import { boundsOf } from './numbers.js';
import { operandsOf, parseRule } from './rule-syntax.js';
import { armsOf, rulesOf } from './schema-parts.js';

function addAll<T>(list: T[], items: readonly T[]): void {
  for (const item of items) if (!list.includes(item)) list.push(item);
}

export class Clues {
  readonly fields = new Map<string, Clues>();
  /** For a list's items, or a map's keys and values. */
  each: Clues | undefined;
  /** What the value, or its size, is compared with. */
  readonly literals: JsonValue[] = [];
  readonly patterns: string[] = [];
  readonly formats: string[] = [];
  /** The value is compared as a whole with another, so everything inside it counts. */
  isCompared = false;

  field(name: string): Clues {
    let clues = this.fields.get(name);
    if (!clues) this.fields.set(name, (clues = new Clues()));
    return clues;
  }

  item(): Clues {
    return (this.each ??= new Clues());
  }

  add(other: Clues): this {
    addAll(this.literals, other.literals);
    addAll(this.patterns, other.patterns);
    addAll(this.formats, other.formats);
    this.isCompared ||= other.isCompared;
    for (const [name, clues] of other.fields) this.field(name).add(clues);
    if (other.each) this.item().add(other.each);
    return this;
  }
}

const known = new WeakMap<Schema, Clues>();

/** From the node's own rules and unions, not from those of its fields. The result is shared: do not change it. */
export function cluesOf(schema: Schema): Clues {
  let clues = known.get(schema);
  if (clues) return clues;
  known.set(schema, (clues = new Clues()));
  for (const arm of armsOf(schema)) readArm(arm, clues);
  for (const { rule } of rulesOf(schema)) readRule(rule, clues);
  return clues;
}

/** Adds what a union's arm, or any other set of plain keywords, asks of a value. */
export function readArm(arm: Schema, clues: Clues): Clues {
  const sizes = [arm.minLength, arm.maxLength, arm.minItems, arm.maxItems, arm.minProperties, arm.maxProperties];
  addAll(clues.literals, [...(arm.enum ?? []), ...boundsOf(arm), ...sizes.filter((size) => size !== undefined)]);
  if (arm.pattern) addAll(clues.patterns, [arm.pattern]);
  if (arm.format) addAll(clues.formats, [arm.format]);
  for (const name of arm.required ?? []) clues.field(name);
  for (const [name, field] of Object.entries(arm.properties ?? {})) readArm(field, clues.field(name));
  if (arm.items) readArm(arm.items, clues.item());
  for (const inner of armsOf(arm)) readArm(inner, clues);
  return clues;
}

export function readRule(rule: string, clues: Clues): Clues {
  const expr = parseRule(rule);
  if (expr) read(expr, new Map(['self', 'oldSelf'].map((name) => [name, [clues]])));
  return clues;
}

/** The places that an expression's value comes from, and the constants that went into it. */
interface Flow {
  places: Clues[];
  literals: JsonValue[];
}

type Scope = ReadonlyMap<string, Clues[]>;

const NOTHING: Flow = { places: [], literals: [] };
const TAKES_PATTERN = new Set(['matches', 'find', 'findAll']);
/** Calls whose result is their target, as far as places go. */
const PASSES_THROUGH = new Set(['value', 'hasValue', 'dyn', 'optional.of']);
const COMPARES = new Set([
  '_==_',
  '_!=_',
  '@in',
  'contains',
  'equivalent',
  'intersects',
  'indexOf',
  'lastIndexOf',
  'distinct',
]);
const IS_TEST = /^(_[=!<>]=?_|@in|!_|matches|contains|startsWith|endsWith|is[A-Z]\w*)$/;
const FORMATS_BY_CALL = new Map<string, string[]>([
  ['duration', ['duration']],
  ['timestamp', ['date-time']],
  ...['url', 'isURL'].map((name): [string, string[]] => [name, ['uri']]),
  ...['ip', 'isIP'].map((name): [string, string[]] => [name, ['ipv4', 'ipv6']]),
  ...['cidr', 'isCIDR'].map((name): [string, string[]] => [name, ['cidr']]),
]);

function merged(flows: Flow[]): Flow {
  return {
    places: [...new Set(flows.flatMap(({ places }) => places))],
    literals: flows.flatMap(({ literals }) => literals),
  };
}

function read(expr: Expr, scope: Scope): Flow {
  switch (expr.kind) {
    case 'literal': {
      const { value } = expr;
      if (typeof value === 'bigint') return { places: [], literals: [decodedInteger(value)] };
      return typeof value === 'object' ? NOTHING : { places: [], literals: [value] };
    }
    case 'name':
      return { places: scope.get(expr.name) ?? [], literals: [] };
    case 'select': {
      const name = unescapeFieldName(expr.field) ?? expr.field;
      const places = read(expr.operand, scope).places.map((place) => place.field(name));
      return expr.mode === 'test' ? NOTHING : { places, literals: [] };
    }
    case 'logic':
      for (const term of expr.terms) read(term, scope);
      return NOTHING;
    case 'call':
      return readCall(expr, scope);
    case 'loop':
      return readLoop(expr, scope);
    default:
      return merged(operandsOf(expr).map((operand) => read(operand, scope)));
  }
}

function readLoop(loop: Expr & { kind: 'loop' }, scope: Scope): Flow {
  const range = read(loop.range, scope);
  const inner = new Map(scope).set(loop.accumulator, read(loop.initial, scope).places);
  // A list written in the rule holds its places itself, and its constants are what the loop's body tests for.
  const items = loop.range.kind === 'list' ? range.places : range.places.map((place) => place.item());
  const constants = new Clues();
  for (const variable of loop.variables) inner.set(variable, [...items, constants]);
  read(loop.step, inner);
  if (range.literals.length > 0) for (const place of placesIn(loop.step, inner)) addAll(place.literals, range.literals);
  const result = read(loop.result, inner);
  return loop.initial.kind === 'list' ? { places: range.places, literals: [] } : result;
}

function placesIn(expr: Expr, scope: Scope): Clues[] {
  const isPlace = expr.kind === 'name' || expr.kind === 'select';
  return isPlace ? read(expr, scope).places : operandsOf(expr).flatMap((operand) => placesIn(operand, scope));
}

function readCall(call: Expr & { kind: 'call' }, scope: Scope): Flow {
  const flows = operandsOf(call).map((operand) => read(operand, scope));
  const [first = NOTHING, second = NOTHING] = flows;
  if (call.name === '_?_:_') return merged(flows.slice(1));
  if (PASSES_THROUGH.has(call.name)) return first;
  if (call.name === '_[_]' || call.name === '_[?_]') {
    const [key] = second.literals;
    if (typeof key === 'number') for (const place of first.places) addAll(place.literals, [key]);
    return {
      ...first,
      places: first.places.map((place) => (typeof key === 'string' ? place.field(key) : place.item())),
    };
  }
  const flow = merged(flows);
  if (call.name === '-_')
    flow.literals = flow.literals.map((literal) => (typeof literal === 'number' ? -literal : literal));
  const patterns = TAKES_PATTERN.has(call.name) ? second.literals.filter((literal) => typeof literal === 'string') : [];
  if (patterns.length > 0) flow.literals = first.literals;
  const searchesList = call.name === '@in' || (COMPARES.has(call.name) && !call.name.startsWith('_'));
  for (const place of flow.places) {
    addAll(place.literals, flow.literals);
    addAll(place.patterns, patterns);
    addAll(place.formats, FORMATS_BY_CALL.get(call.name) ?? []);
    if (searchesList || operandsOf(call).some(({ kind }) => kind === 'list'))
      addAll(place.item().literals, flow.literals);
    const isWithOldSelf = !searchesList && flow.places.length === 1 && first.places[0] === second.places[0];
    if (COMPARES.has(call.name) && !isWithOldSelf && flow.literals.length === 0) place.isCompared = true;
    if (call.name === '@in') for (const key of first.literals) if (typeof key === 'string') place.field(key);
  }
  return IS_TEST.test(call.name) ? NOTHING : flow;
}
