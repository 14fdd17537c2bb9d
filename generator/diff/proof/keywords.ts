// Proves that every value that an old node took also meets some keywords. False means only that no proof was found.
import type { Schema } from '../../../lib/validator/crd.js';
import { getOwn, type JsonValue } from '../../../lib/core/json.js';
import { isValid, meetsKeywords } from '../../values/judge.js';
import { boundsOf, midpoints, numbersAround } from '../../values/numbers.js';
import { listedValues } from '../../values/scalars.js';
import { armsOf, childOf, conjuncts, requiredOf, typesOf, valuesOf } from '../../values/schema-parts.js';
import { findString } from '../../values/string-search.js';
import { stringLimits } from '../../values/strings.js';
import { canonical, pick, type Keyword } from '../normalize.js';
import { holdsInEveryWorld, type World } from '../../values/world.js';

const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'] as const;
/** A range of whole numbers up to this long is simply tried out. */
const MAX_VALUES_TRIED = 2000;

export function implies(old: Schema, demand: Schema): boolean {
  const values = allValues(old);
  if (values) return values.every((value) => meetsKeywords(demand, value));
  return (Object.keys(demand) as Keyword[]).every((keyword) => impliesKeyword(old, demand, keyword));
}

/** Where the node takes only a few values. */
export function allValues(schema: Schema): JsonValue[] | undefined {
  let values = listedValues(schema);
  const [low, high] = [Math.floor(Number(schema.minimum)), Math.ceil(Number(schema.maximum))];
  if (!values && schema.type === 'integer' && high - low <= MAX_VALUES_TRIED && Math.abs(low) < 2 ** 50) {
    values = Array.from({ length: Math.max(0, high - low + 1) }, (_, i) => low + i);
  }
  return values?.filter((value) => isValid(schema, value));
}

function impliesKeyword(old: Schema, demand: Schema, keyword: Keyword): boolean {
  const parts = conjuncts(old);
  const isBound = (BOUNDS as readonly string[]).includes(keyword);
  const single = pick(demand, isBound ? BOUNDS : [keyword]);
  if (!isBound && parts.some((part) => canonical(part, keyword) === canonical(demand, keyword))) return true;
  if (isBound ? impliesBounds(old, single) : impliesDirectly(old, demand, keyword)) return true;
  // Whichever arm of an old union a value took, that arm may be enough.
  const { anyOf, oneOf, ...rest } = old;
  return (anyOf ?? oneOf)?.every((arm) => implies({ ...rest, allOf: [...(rest.allOf ?? []), arm] }, single)) ?? false;
}

function impliesDirectly(old: Schema, demand: Schema, keyword: Keyword): boolean {
  const types = typesOf(old);
  const strings = stringLimits(old);
  const hasNoString = (wanted: object): boolean =>
    !types.includes('string') || findString({ ...strings, ...wanted }).impossible === true;
  switch (keyword) {
    case 'minLength':
      return hasNoString({ maxLength: Math.min(strings.maxLength, Number(demand.minLength) - 1) });
    case 'maxLength':
      return hasNoString({ minLength: Math.max(strings.minLength, Number(demand.maxLength) + 1) });
    case 'pattern':
      return hasNoString({ avoid: [demand.pattern] });
    case 'minItems':
    case 'minProperties':
      return (
        !types.includes(keyword === 'minItems' ? 'array' : 'object') || fewestParts(old, keyword) >= demand[keyword]!
      );
    case 'maxItems':
    case 'maxProperties':
      return (
        !types.includes(keyword === 'maxItems' ? 'array' : 'object') || mostParts(old, keyword) <= demand[keyword]!
      );
    case 'multipleOf': {
      const step = old.multipleOf ?? 1;
      return (
        old.type === 'integer' &&
        [step, demand.multipleOf].every(Number.isSafeInteger) &&
        step % demand.multipleOf! === 0
      );
    }
    case 'properties':
      return Object.entries(demand.properties!).every(([name, field]) => {
        const child = childOf(old, name);
        const alsoAsked = (old.allOf ?? []).flatMap(conjuncts).flatMap((part) => getOwn(part.properties, name) ?? []);
        return child
          ? !child.nullable && implies({ ...child, allOf: [...(child.allOf ?? []), ...alsoAsked] }, field)
          : old.type === 'object';
      });
    case 'items':
      return old.items !== undefined && !old.items.nullable && implies(old.items, demand.items!);
    case 'allOf':
      return demand.allOf!.every((arm) => implies(old, arm));
    case 'anyOf':
      return demand.anyOf!.some((arm) => implies(old, arm)) || impliesByCases(old, pick(demand, [keyword]));
    case 'required':
    case 'oneOf':
    case 'not':
      return impliesByCases(old, pick(demand, [keyword]));
    default:
      return false;
  }
}

function fewestParts(old: Schema, keyword: 'minItems' | 'minProperties'): number {
  const defaulted = Object.keys(old.properties ?? {}).filter((name) => old.properties![name]!.default !== undefined);
  const present = new Set([...requiredOf(old), ...defaulted]);
  return Math.max(
    keyword === 'minItems' ? 0 : present.size,
    ...conjuncts(old).map((part) => Number(part[keyword] ?? 0)),
  );
}

function mostParts(old: Schema, keyword: 'maxItems' | 'maxProperties'): number {
  const stated = Math.min(...conjuncts(old).map((part) => Number(part[keyword] ?? Infinity)));
  if (keyword === 'maxProperties') {
    const isClosed = !valuesOf(old) && !old['x-kubernetes-embedded-resource'];
    return isClosed ? Math.min(stated, Object.keys(old.properties ?? {}).length) : stated;
  }
  const members = old['x-kubernetes-list-type'] === 'set' && old.items && !old.items.nullable && allValues(old.items);
  return members ? Math.min(stated, members.length) : stated;
}

/** Between two neighbouring bounds all numbers fare alike, so those at and around the bounds decide. */
function impliesBounds(old: Schema, demand: Schema): boolean {
  const types = typesOf(old);
  if (!types.includes('integer') && !types.includes('number')) return true;
  const type = types.includes('number') ? 'number' : 'integer';
  const range: Schema = { type, allOf: conjuncts(old).map((part) => pick(part, BOUNDS)) };
  const bounds = [...boundsOf(range), ...boundsOf(demand), 0];
  const numbers = [...bounds.flatMap((bound) => [...numbersAround(range, bound)]), ...midpoints(bounds)];
  return numbers.every((number) => !meetsKeywords(range, number) || meetsKeywords(demand, number));
}

/** Tries each way that fields can be present, and each value of those that have few. */
function impliesByCases(old: Schema, demand: Schema): boolean {
  if (old.type !== 'object') return false;
  const isPresent = (world: World, name: string): boolean => {
    const child = childOf(old, name);
    if (!child && !old['x-kubernetes-embedded-resource']) return false;
    return (
      requiredOf(old).includes(name) ||
      getOwn(old.properties, name)?.default !== undefined ||
      world.choose(`has ${name}`, [true, false])
    );
  };
  const fieldMeets = (world: World, name: string, check: Schema): boolean => {
    const child = childOf(old, name);
    const values = child && !child.nullable ? allValues(child) : undefined;
    if (values?.length) return meetsKeywords(check, world.choose(`value ${name}`, values));
    return world.choose(`${name} ${canonical({ not: check }, 'not')}`, [true, false]);
  };
  const meets = (world: World, arm: Schema): boolean => {
    const { required = [], properties = {}, allOf = [], anyOf, oneOf, not, ...rest } = arm;
    const holds = (inner: Schema): boolean => meets(world, inner);
    return (
      required.every((name) => isPresent(world, name)) &&
      Object.entries(properties).every(([name, check]) => !isPresent(world, name) || fieldMeets(world, name, check)) &&
      allOf.every(holds) &&
      (!anyOf || anyOf.some(holds)) &&
      (!oneOf || hasExactlyOne(oneOf, holds)) &&
      (!not || !holds(not)) &&
      (Object.keys(rest).length === 0 || world.choose(canonical({ not: rest }, 'not'), [true, false]))
    );
  };
  const unions = armsOf(old).length > 0 ? pick(old, ['allOf', 'anyOf', 'oneOf', 'not']) : {};
  return holdsInEveryWorld((world) => !meets(world, unions) || meets(world, demand));
}

/** Stops at the second, which keeps the cases few. */
function hasExactlyOne(arms: Schema[], holds: (arm: Schema) => boolean): boolean {
  const first = arms.findIndex(holds);
  return first >= 0 && !arms.slice(first + 1).some(holds);
}
