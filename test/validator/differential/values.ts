// Random values that mostly fit a schema.
import { cloneJson, getOwn, isJsonObject, setOwn } from '../../../lib/core/json.js';
import type { Random } from '../../support/random.js';
import { FORMAT_EXAMPLES, withTypos } from './formats.js';

export const NUMBERS = [0, 1, 2, 3, 5, 65, -1, -2, 2 ** 31, 2 ** 53 - 1];
const FRACTIONS = [0.5, 1.5, 2.5, -1.5, 19.99, 0.07, 3.0000000001, 1e19, 1e-7];
const STRINGS = ['', 'a', 'ab', 'A', 'b', 'abcde', '12', '😀😀', 'a b', 'much longer than the rest'];
const KEYS = ['a', 'b', 'k', 'p.q', 'metadata', '__proto__'];

export function anyValue(random: Random, depth = 2) {
  const scalars = [null, true, false, random.pick(NUMBERS), random.pick(FRACTIONS), random.pick(STRINGS)];
  if (depth === 0 || random.chance(0.6)) return random.pick(scalars);
  const items = random.list(0, 2, () => anyValue(random, depth - 1));
  return random.chance(0.5) ? items : Object.fromEntries(items.map((item) => [random.pick(KEYS), item]));
}

export function randomMetadata(random: Random, noise: number) {
  const word = (good: string) => (random.chance(noise * 3) ? withTypos(random, good) : good);
  const owner = () => ({
    apiVersion: word('v1'),
    kind: random.pick(['Pod', 'Pod', 'Event']),
    name: word('a'),
    uid: word(`${random.integer(0, 1e6)}`),
    controller: random.chance(0.4),
  });
  const makers = {
    labels: () => Object.fromEntries(random.list(0, 2, () => [word('a.io/B'), word('v_1')])),
    annotations: () => ({ [word('A.io/b')]: random.pick(STRINGS) }),
    finalizers: () => random.list(0, 2, () => word(random.pick(['a.io/f', 'orphan', 'foregroundDeletion']))),
    ownerReferences: () => random.list(0, 2, owner),
    generateName: () => word('a-'),
  };
  const chosen = Object.entries(makers).filter(() => random.chance(0.12));
  const metadata: any = Object.fromEntries(chosen.map(([key, make]) => [key, make()]));
  if (random.chance(noise))
    metadata[random.pick([...Object.keys(makers), 'lables', 'creationTimestamp'])] = anyValue(random);
  return metadata;
}

function resourceFields(random: Random, noise: number) {
  const word = (good: string) => (random.chance(noise * 2) ? withTypos(random, good) : good);
  const metadata = { ...randomMetadata(random, noise), name: word('A:b'), namespace: word('n') };
  const fields = Object.entries({ apiVersion: word('a/v1'), kind: word('Pod'), metadata });
  return Object.fromEntries(
    fields
      .filter(() => !random.chance(noise))
      .map(([key, value]) => [key, random.chance(noise) ? anyValue(random) : value]),
  );
}

function randomObject(random: Random, schema, noise: number) {
  const object = {};
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const probability = schema.required?.includes(name) ? 1 - noise : 0.65;
    if (random.chance(probability)) setOwn(object, name, randomValue(random, field, noise));
  }
  const values = schema.additionalProperties;
  const extras =
    values || schema['x-kubernetes-preserve-unknown-fields'] ? random.integer(0, 2) : +random.chance(noise);
  for (let i = 0; i < extras; i++) {
    setOwn(object, random.pick(KEYS), isJsonObject(values) ? randomValue(random, values, noise) : anyValue(random));
  }
  return schema['x-kubernetes-embedded-resource'] ? { ...object, ...resourceFields(random, noise) } : object;
}

/** `noise` is the chance, at each place, of a value that has nothing to do with the schema. */
export function randomValue(random: Random, schema, noise: number) {
  if (random.chance(noise)) return random.chance(0.4) ? null : anyValue(random);
  if (schema.nullable && random.chance(0.15)) return null;
  if (schema.enum && random.chance(0.8)) return cloneJson(random.pick(schema.enum));
  switch (schema['x-kubernetes-int-or-string'] ? random.pick(['integer', 'string']) : schema.type) {
    case 'string':
      return random.pick((random.chance(0.85) && FORMAT_EXAMPLES[schema.format]) || STRINGS);
    case 'integer':
      return random.chance(noise) ? 2n ** 63n - 1n : random.pick(NUMBERS);
    case 'number':
      return random.pick([...NUMBERS, ...FRACTIONS]);
    case 'boolean':
      return random.chance(0.7);
    case 'array':
      return random.list(0, 3, () => randomValue(random, schema.items ?? {}, noise));
    default:
      return schema.type || schema.properties ? randomObject(random, schema, noise) : anyValue(random);
  }
}

/** A copy of `value` with a few parts replaced, removed, added or reordered. */
export function edited(random: Random, schema, value) {
  if (random.chance(0.12)) return randomValue(random, schema, 0.03);
  if (Array.isArray(value)) {
    const items = value.map((item) => edited(random, schema.items ?? {}, item));
    if (random.chance(0.15)) items.push(randomValue(random, schema.items ?? {}, 0));
    return random.chance(0.3) ? random.shuffled(items) : items;
  }
  if (!isJsonObject(value)) return value;
  const schemaOf = (key) => getOwn(schema.properties, key) ?? schema.additionalProperties;
  const entries = Object.entries(value).filter(() => !random.chance(0.04));
  return Object.fromEntries(
    entries.map(([key, item]) => [key, isJsonObject(schemaOf(key)) ? edited(random, schemaOf(key), item) : item]),
  );
}
