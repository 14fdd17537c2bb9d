// JSON and the watch stream, with seeded random input.
import * as assert from 'uvu/assert';
import { encodeJson, isStoredAs } from '../../lib/runtime/client/json.js';
import { MAX_WATCH_EVENT_BYTES, WatchParser } from '../../lib/runtime/client/watch-parser.js';
import { ConnectionError } from '../../lib/runtime/index.js';
import { equalJson, parseJson, stringifyJson } from '../../lib/core/json.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('wire');

const TEXTS = ['', 'é😀\u2028', '"\\', '\\', ':9007199254740993,', '12345678901234567', 'null', '\n', '__proto__'];
const NUMBERS = [0, -1.5, 2 ** 53 - 1, 1e21, 1e20, 0.1234567890123456, 2n ** 53n, 2n ** 63n - 1n, -(2n ** 63n)];

function randomValue(random: Random, depth = 0) {
  const children = <T>(make: () => T) => random.list(0, 3, make);
  if (depth > 2 || random.chance(0.4)) return random.pick<unknown>([...TEXTS, ...NUMBERS, null, true]);
  if (random.chance(0.5)) return children(() => randomValue(random, depth + 1));
  return Object.fromEntries(children(() => [random.pick(TEXTS), randomValue(random, depth + 1)]));
}

const randomEvent = (random: Random) => ({
  type: random.pick(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK']),
  object: { metadata: { name: 'a', resourceVersion: `${random.integer(1, 999)}` }, spec: randomValue(random) },
});

function parseInPieces(random: Random, bytes: Buffer) {
  const parser = new WatchParser();
  const events: unknown[] = [];
  try {
    for (let start = 0; start < bytes.length;) {
      const end = start + random.pick([1, 2, 7, 100, 5000]);
      for (const event of parser.push(bytes.subarray(start, end))) events.push(event);
      start = end;
    }
    parser.end();
    return { events, error: undefined };
  } catch (error) {
    return { events, error };
  }
}

test('any value survives encoding and parsing', () => {
  for (let seed = 0; seed < 2000; seed++) {
    const value = randomValue(new Random(seed));
    assert.is(encodeJson(value), stringifyJson(value), `seed ${seed}`);
    assert.ok(equalJson(parseJson(encodeJson(value)), value), `seed ${seed}`);
  }
});

test('only an int64 beyond 2^53 becomes a bigint', () => {
  const text = '[9007199254740991,\n-9007199254740993, 9223372036854775808, 9007199254740993.5, 1e18]';
  assert.equal(parseJson(text), [2 ** 53 - 1, -9007199254740993n, 2 ** 63, 2 ** 53 + 2, 1e18]);
});

test('what cannot be written as it is, is refused', () => {
  const circular: any = {};
  circular.self = circular;
  assert.throws(() => encodeJson({ size: NaN }), /"size" is NaN/);
  assert.throws(() => encodeJson({ size: -(2n ** 64n) }), /beyond 64 bits/);
  assert.throws(() => encodeJson(circular), /circular/);
  assert.is(encodeJson({ at: new Date(0), n: 1n }), '{"at":"1970-01-01T00:00:00.000Z","n":1}');
});

test('a watch stream gives the same events wherever it is split', () => {
  for (let seed = 0; seed < 500; seed++) {
    const random = new Random(seed);
    const sent = random.list(0, 6, () => randomEvent(random));
    const text = sent.map((event) => stringifyJson(event) + random.pick(['\n', '\r\n', '\n\n'])).join('');
    const { events, error } = parseInPieces(random, Buffer.from(text));
    assert.ok(!error && equalJson(events, sent), `seed ${seed}`);
  }
});

test('a damaged stream gives the events before the damage, and no error but our own', () => {
  let failures = 0;
  for (let seed = 0; seed < 2000; seed++) {
    const random = new Random(seed);
    const sent = random.list(1, 4, () => randomEvent(random));
    const bytes = Buffer.from(sent.map((event) => `${stringifyJson(event)}\n`).join(''));
    const place = random.integer(0, bytes.length - 1);
    const intact = bytes.subarray(0, place).filter((byte) => byte === 0x0a).length;
    const isTruncated = random.chance(0.3);
    bytes[place] = random.integer(0, 255);
    const { events, error } = parseInPieces(random, isTruncated ? bytes.subarray(0, place) : bytes);
    assert.ok(equalJson(events.slice(0, intact), sent.slice(0, intact)), `seed ${seed}`);
    assert.ok(
      error instanceof ConnectionError || (!error && events.length === (isTruncated ? intact : sent.length)),
      `seed ${seed}`,
    );
    if (error) failures++;
  }
  assert.ok(failures > 1000);
});

test('JSON that is no event, and an endless event, are refused', () => {
  for (const line of [
    'null',
    '[]',
    '{"type":"ADDED"}',
    '{"type":"ERROR","object":{}}',
    '{"type":"ADDED","object":{"metadata":null}}',
  ]) {
    assert.throws(() => [...new WatchParser().push(Buffer.from(`${line}\n`))], /lacks its type or its object/);
  }
  assert.throws(() => [...new WatchParser().push(Buffer.alloc(MAX_WATCH_EVENT_BYTES + 1, 'x'))], /over 33554432 bytes/);
});

test('a value is stored as what it reads back as, and as nothing else', () => {
  const random = new Random(7);
  for (let i = 0; i < 500; i++) {
    const [value, other] = [0, 1].map(() => ({ large: random.pick([1e18, 2 ** 60]), value: randomValue(random) }));
    const [readBack, otherReadBack] = [value, other].map((written) => parseJson(encodeJson(written)));
    assert.ok(isStoredAs({ ...value, absent: undefined }, readBack));
    assert.is(isStoredAs(value, otherReadBack), equalJson(readBack, otherReadBack));
  }
  assert.not.ok(isStoredAs(1e18, 10n ** 18n + 1n) || isStoredAs('5', 5n) || isStoredAs({ a: undefined }, { a: 1 }));
});

test.run();
