// DIFF_SEEDS=20000 makes a long run of it.
import * as assert from 'uvu/assert';
import { createValidator, validateDefinition } from '../../lib/validator/index.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { changesBetween, crdWith, widget } from './support/crds.js';
import { randomEdit, randomValue } from './support/random-edits.js';

const test = suite('diff: soundness');
const SEEDS = Number(process.env.DIFF_SEEDS ?? 300);
const OBJECTS_PER_EDIT = 60;

/** Whether `after` lacks something of `given` that `before` has. */
function isStripped(given, before, after) {
  if (before === undefined || (given === null && before !== null)) return false;
  if (after === undefined) return true;
  if (typeof given !== 'object' || given === null) return before === given && after !== given;
  return Object.keys(given).some((key) => isStripped(given[key], before?.[key], after?.[key]));
}

/** A create or an update that the old CRD accepts and the new one refuses or strips. */
function findVictim(random: Random, schema, oldCrd, newCrd) {
  const [before, after] = [createValidator(oldCrd), createValidator(newCrd)];
  let previous;
  for (let i = 0; i < OBJECTS_PER_EDIT; i++) {
    const object = widget(randomValue(random, schema));
    const { stored } = before.validate(object);
    if (!stored) continue;
    for (const old of [undefined, previous ?? stored, stored]) {
      const was = before.validate(object, { old }).stored;
      if (was && isStripped(object, was, after.validate(object, { old, fieldValidation: 'Ignore' }).stored))
        return { object, old };
    }
    previous = stored;
  }
}

test('an edit that hurts some object is never safe, and nearly always has a witness', () => {
  const count = { hurtful: 0, witnessed: 0, safe: 0 };
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = new Random(seed);
    const edit = randomEdit(random, seed % 4 === 0 ? 2 : 1);
    const [old, next] = [crdWith(edit.old), crdWith(edit.new)];
    const changes = changesBetween(old, next);
    const isSafe = changes.every(({ severity }) => severity === 'safe');
    const victim = findVictim(random, edit.old, old, next);
    const story = `seed ${seed}: ${JSON.stringify({ ...edit, victim, changes })}`;
    assert.not(victim && isSafe, story);
    if (victim) count.hurtful++;
    if (victim && changes.some(({ witness }) => witness)) count.witnessed++;
    else if (victim && process.env.DIFF_SEEDS) console.log(`no witness for ${story}`);
    if (isSafe) count.safe++;
  }
  if (process.env.DIFF_SEEDS) console.log(count);
  // Otherwise calling everything risky would pass.
  assert.ok(count.hurtful > SEEDS / 5 && count.safe > SEEDS / 5, JSON.stringify(count));
  assert.ok(count.witnessed >= count.hurtful * 0.95, JSON.stringify(count));
});

test('a schema that the server would refuse is compared, and said to be refused', () => {
  const misplaced = [
    { type: 'array' },
    { type: 'object' },
    { type: 'text' },
    { items: {} },
    { required: ['z'] },
    { pattern: '(' },
    { maxItems: -1 },
    { multipleOf: 0 },
    { enum: [{}] },
    { default: [1] },
    { 'x-kubernetes-list-type': 'map' },
    { 'x-kubernetes-embedded-resource': true },
    { 'x-kubernetes-validations': [{ rule: 'self.(' }, { message: 'no rule' }] },
  ];
  for (let seed = 0; seed < Math.min(SEEDS / 3, 600); seed++) {
    const random = new Random(seed);
    const edit = randomEdit(random);
    const [name] = Object.keys(edit.new.properties ?? { a: {} });
    const field = { ...edit.new.properties?.[name], ...random.pick(misplaced) };
    const crds = [crdWith(edit.old), crdWith({ ...edit.new, properties: { ...edit.new.properties, [name]: field } })];
    const isRefused = validateDefinition(crds[1]).length > 0;
    assert.is(
      changesBetween(crds[0], crds[1]).some(({ code }) => code === 'crd-refused'),
      isRefused,
      `seed ${seed}`,
    );
    assert.not(
      changesBetween(crds[1], crds[0]).some(({ code }) => code === 'crd-refused'),
      `seed ${seed}`,
    );
  }
});

const UNORDERED = ['enum', 'required', 'oneOf', 'anyOf', 'allOf', 'x-kubernetes-validations', 'versions'];

function shuffled(random: Random, value, key = '') {
  if (Array.isArray(value)) {
    const items = value.map((item) => shuffled(random, item));
    return UNORDERED.includes(key) ? random.shuffled(items) : items;
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    random.shuffled(Object.keys(value)).map((name) => [name, shuffled(random, value[name], name)]),
  );
}

test('a CRD against itself, or with its keys and unordered lists shuffled, has no change', () => {
  for (let seed = 0; seed < Math.min(SEEDS, 150); seed++) {
    const random = new Random(seed);
    const crd = crdWith(randomEdit(random).new);
    assert.equal(changesBetween(crd, crd), [], `seed ${seed}`);
    assert.equal(changesBetween(crd, shuffled(random, crd)), [], `seed ${seed}`);
  }
});

test.run();
