// Numbers to try for a field. None is known to be valid.
import type { Schema } from '../../lib/validator/crd.js';
import { decodedInteger } from '../../lib/core/json.js';
import { conjuncts } from './schema-parts.js';

export type JsonNumber = number | bigint;

/** `bound` and its neighbours, with the nearest multiples of the schema's `multipleOf`. */
export function* numbersAround(schema: Schema, bound: JsonNumber): Generator<JsonNumber> {
  const value = Number(bound);
  if (!Number.isFinite(value)) return;
  const whole = typeof bound === 'bigint' ? bound : BigInt(Math.trunc(value));
  for (const step of [0n, 1n, -1n, 2n, -2n]) yield decodedInteger(whole + step);
  for (const { multipleOf } of conjuncts(schema)) {
    if (!multipleOf) continue;
    const factor = Number(multipleOf);
    for (const step of [0, 1, -1, 2, -2]) yield (Math.round(value / factor) + step) * factor + 0;
  }
  if (schema.type === 'integer' || schema['x-kubernetes-int-or-string']) return;
  for (const step of [0, 0.5, -0.5, 2 ** -10, -(2 ** -10)]) yield value + step;
}

export function boundsOf(schema: Schema): JsonNumber[] {
  return conjuncts(schema).flatMap(({ minimum, maximum }) => [minimum, maximum].filter((bound) => bound !== undefined));
}

/** The middle of each gap between bounds, for ranges that hold no rounder number. */
export function midpoints(bounds: JsonNumber[]): number[] {
  const sorted = bounds.map(Number).sort((a, b) => a - b);
  return sorted.slice(1).map((bound, i) => bound / 2 + sorted[i]! / 2);
}

export function* likelyNumbers(schema: Schema, name: string): Generator<JsonNumber> {
  if (/^port|Port/.test(name)) yield 8080;
  yield 1;
  const bounds = boundsOf(schema);
  for (const bound of [...bounds, 0]) yield* numbersAround(schema, bound);
  yield* midpoints(bounds);
}

/** An endless supply, as far as the schema allows, for lists that need different numbers. */
export function* countedNumbers(schema: Schema, first: number): Generator<number> {
  const step = Number(schema.multipleOf ?? 1);
  for (let n = 1; ; n++) {
    yield first + n * step;
    yield first - n * step;
    if (schema.type === 'number') yield first + 1 / (n + 1);
  }
}
