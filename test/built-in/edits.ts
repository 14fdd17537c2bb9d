// Seeded edits of valid built-in objects, led by their schemas.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { builtInKind } from '../../lib/validator/built-in/apis.js';
import { resolved, type TypeSchema } from '../../lib/validator/built-in/types.js';
import type { Random } from '../support/random.js';

const copyOf = (value) => JSON.parse(JSON.stringify(value));

export const OBJECTS: any[] = copyOf(
  parse(readFileSync(new URL('fixtures/objects.yaml', import.meta.url), 'utf8'), { maxAliasCount: -1 }),
);

const TEXTS = [
  '',
  '',
  'a',
  'a',
  'web',
  'b-',
  '1a',
  '80',
  'Upper',
  'a_b',
  'a.b',
  'a b',
  ' a',
  'a/b',
  'example.com/a',
  '/a',
  '/a/../b',
  '..a',
  'a=b',
  '*',
  '*.a.b',
  'x'.repeat(53),
  'x'.repeat(64),
  'x'.repeat(254),
  '10.0.0.1',
  '010.0.0.1',
  '127.0.0.1',
  '2001:db8::1',
  '10.0.0.0/8',
  '10.2.0.1/16',
  '50%',
  'None',
  'Always',
  'cpu',
  'v1',
  'é',
];
const TEXTS_BY_FIELD = {
  schedule: [
    '* * * * *',
    '* * * *',
    '60 * * * *',
    '0 0 * * 7',
    '0 0 ? * SUN',
    '1,,2 3/2 * * *',
    '5-1 * * * *',
    '*/0 * * * *',
    '@every 1h',
    '@reboot',
    'TZ=UTC * * * * *',
  ],
  timeZone: ['Etc/UTC', 'UTC', 'Europe/Paris', 'Local', 'Mars/Base'],
  succeededIndexes: ['0', '0,2', '1-0', '0-3', '1,1', '0-1,2'],
};
const NUMBERS = [0, 0, 1, 1, 2, -1, 80, 101, 600, 3601, 30001, 65535, 65536, 2 ** 31 - 2, 2 ** 31];
const QUANTITIES = [0, 1, 0.5, -1, '100u', '1500m', '2', '1e3', '1.5Gi', '1024Mi', '1G', ' 1', '1gi', '', 'Ki', '1K'];
const TIMES = ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05.000000Z', '2024-01-02', ''];
const BYTES = ['YQ==', 'YQ', 'Y\nQ==', 'e30=', '', 'a-b_', '====', [1, 2], [256]];
const KEYS = [
  'a',
  'cpu',
  'memory',
  'storage',
  'pods',
  'limits.cpu',
  'hugepages-2Mi',
  'example.com/gpu',
  'a b',
  '..a',
  '',
  'A/b',
];
const MISFITS = [null, null, null, 'a', 1, 1.5, true, [], {}, [null], { a: null }];

function valueFor(given: TypeSchema, field: string, random: Random, depth = 0) {
  const { properties, required, items, additionalProperties, wellKnown, format, type, enum: choices } = resolved(given);
  if (properties) {
    const chance = depth > 2 ? 0 : Math.min(0.6, 1.2 / Object.keys(properties).length);
    const names = Object.keys(properties).filter((name) => random.chance(required?.includes(name) ? 0.95 : chance));
    return Object.fromEntries(names.map((name) => [name, valueFor(properties[name], name, random, depth + 1)]));
  }
  if (items) return random.list(depth > 0 ? 1 : 0, depth > 0 ? 1 : 2, () => valueFor(items, field, random, depth + 1));
  if (additionalProperties) return { [random.pick(KEYS)]: valueFor(additionalProperties, field, random, depth + 1) };
  if (wellKnown)
    return random.pick<unknown>(wellKnown === 'Quantity' ? QUANTITIES : [...NUMBERS, 'http', '0%', '101%', '', '80']);
  if (format === 'byte' || format === 'date-time')
    return copyOf(random.pick<unknown>(format === 'byte' ? BYTES : TIMES));
  if (type === 'boolean') return random.chance(0.6);
  // What is nested is mostly plain, so that whole new objects are often valid.
  const isPlain = depth > 0 && random.chance(0.7);
  if (type === 'integer') return isPlain ? 1 : random.pick(NUMBERS);
  if (choices && random.chance(0.75)) return random.pick(choices);
  return isPlain ? 'a' : random.pick(TEXTS_BY_FIELD[field] ?? TEXTS);
}

interface Slot {
  parent: any;
  key: string | number;
  schema: TypeSchema;
  path: string;
}

/** Each place that has a value, or that could have one. */
function* slotsIn(parent, given: TypeSchema, path: string, random: Random): Generator<Slot> {
  const { properties, items, additionalProperties } = resolved(given);
  if (typeof parent !== 'object' || parent === null || Array.isArray(parent) !== Boolean(items)) return;
  const keys = items
    ? [...parent.keys()]
    : Object.keys(properties ?? (additionalProperties ? { ...parent, [random.pick(KEYS)]: 0 } : {}));
  for (const key of keys) {
    const slot = { parent, key, schema: items ?? additionalProperties ?? properties![key], path: `${path}.${key}` };
    // The request's address, and what only the server writes.
    if (
      /^\.(apiVersion|kind|metadata\.namespace)$|\.(uid|resourceVersion|managedFields|selfLink|generation|creationTimestamp|deletion\w+)$/.test(
        slot.path,
      )
    )
      continue;
    yield slot;
    yield* slotsIn(parent[key], slot.schema, slot.path, random);
  }
}

/** A copy of `original` with one or two edits, and what they were. */
export function edited(original, random: Random) {
  const object = copyOf(original);
  const edits = random.list(1, random.chance(0.2) ? 2 : 1, () => {
    const wantsPresent = random.chance(0.55);
    const all = [...slotsIn(object, { ref: builtInKind(object.apiVersion, object.kind)!.type }, '', random)];
    const { parent, key, schema, path } = random.pick(
      all.filter((slot) => (slot.parent[slot.key] !== undefined) === wantsPresent),
    );
    const roll = wantsPresent ? random.fraction() : 0.35 + 0.65 * random.fraction();
    if (roll < 0.2) void (Array.isArray(parent) ? parent.splice(key as number, 1) : delete parent[key]);
    else if (roll < 0.35 && Array.isArray(parent)) parent.push(copyOf(parent[key]));
    else if (roll > 0.98 && !Array.isArray(parent)) parent[`${key}z`] = 'a';
    else parent[key] = roll > 0.88 ? copyOf(random.pick(MISFITS)) : valueFor(schema, String(key), random);
    return `${path} = ${JSON.stringify(parent[key])}`;
  });
  return { object, edits };
}
