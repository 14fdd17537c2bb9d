// The tables name types and fields as text, so a slip there would switch a rule off without a sound.
import * as assert from 'uvu/assert';
import { SERVED } from '../../lib/k8s/served.js';
import { fillDefaults } from '../../lib/validator/built-in/defaults.js';
import { GATED_FIELDS } from '../../lib/validator/built-in/lifecycle.js';
import { CHANGES } from '../../lib/validator/built-in/rules/changes.js';
import { RULES } from '../../lib/validator/built-in/rules/index.js';
import { Place } from '../../lib/validator/built-in/rules/rule.js';
import { resolved, schemaOfType, type TypeSchema } from '../../lib/validator/built-in/types.js';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { suite } from '../support/suite.js';

const test = suite('the tables of built-in kinds');

/** A well-typed value with every field set. */
function fullValue(given: TypeSchema) {
  const { properties, items, additionalProperties, type, format } = resolved(given);
  if (properties)
    return Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, fullValue(child)]));
  if (items) return [fullValue(items)];
  if (additionalProperties) return { a: fullValue(additionalProperties) };
  return (
    { integer: 1, boolean: true, byte: 'YQ==', 'date-time': '2024-01-02T03:04:05.000000Z' }[
      type === 'string' ? format! : type!
    ] ?? '1'
  );
}

test('every rule belongs to a type, and runs on a value that has all of its fields', () => {
  const failures = [...RULES].flatMap(([type, rule]) => {
    const value = fullValue({ ref: type });
    fillDefaults(value, type, 99);
    try {
      rule(
        value as never,
        new Place({ root: { metadata: {} }, old: undefined, minor: 34, errors: [] }, [], schemaOfType(type)),
      );
      return [];
    } catch (thrown) {
      return [`${type}: ${thrown}`];
    }
  });
  assert.equal(failures, []);
});

test('gated fields and immutable kinds exist', () => {
  for (const [type, fields] of Object.entries(GATED_FIELDS)) {
    for (const field of Object.keys(fields)) assert.ok(schemaOfType(type).properties[field], `${type} ${field}`);
  }
  for (const kind of Object.keys(CHANGES))
    assert.ok(
      SERVED.some((row) => row[1] === kind),
      kind,
    );
});

test('every kind decodes, full and empty, as a create and as an update', async () => {
  const validator = await loadBuiltInValidator();
  for (const [apiVersion, kind, , module] of SERVED.filter((row) => row[1] !== 'CustomResourceDefinition')) {
    const [full, empty] = [
      { ...fullValue({ ref: `${module}/${kind}` }), apiVersion, kind },
      { apiVersion, kind },
    ];
    for (const [object, old] of [[full], [empty], [full, empty], [empty, full]]) {
      const { errors } = validator.validate(object, { old });
      assert.equal(
        errors.filter(({ type }) => type === 'Malformed' || type === 'UnknownField'),
        [],
        kind,
      );
    }
    assert.is(validator.validate({ ...empty, replicaz: 1 }).errors[0].type, 'UnknownField', kind);
  }
});

test.run();
