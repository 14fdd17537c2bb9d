import * as assert from 'uvu/assert';
import { assertRoundTrip } from '../../lib/testing/index.js';
import { suite } from '../support/suite.js';
import { gadget, kilograms, nested } from './gadget.js';

const test = suite('assertRoundTrip');
const outcomeOf = (conversion, ...objects) => assertRoundTrip(conversion, ...objects).then(() => 'same', String);

test('passes objects of either version that survive', async () => {
  const objects = [gadget('a', { grams: 9007199254740993n }), gadget('b', { weight: { grams: 1 } }, {}, 'v3')];
  assert.is(await outcomeOf(nested, ...objects), 'same');
});

test('names each field that is lost or changed', async () => {
  const lossy = { ...gadget('b', { grams: 500, colour: 'red' }), status: { ready: true } };
  assert.is(
    await outcomeOf(kilograms, gadget('a', { grams: 500 }), lossy),
    'Error: A Gadget of example.com/v1 changed on a round trip:\n' +
      '  /status: { ready: true } became undefined\n' +
      "  /spec/colour: 'red' became undefined",
  );
});

test('allows a field to travel in an annotation, and leaves its input alone', async () => {
  const stashing = {
    ...kilograms,
    toStorage: ({ spec, metadata }) => ({
      spec: {},
      metadata: { annotations: { ...metadata.annotations, c: spec.c } },
    }),
    fromStorage: ({ metadata }) => {
      const { c, ...annotations } = metadata.annotations;
      metadata.annotations = annotations;
      return { spec: { c } };
    },
  };
  const object = gadget('a', { c: 'red' }, {}, 'v2');
  assert.is(await outcomeOf(stashing, object), 'same');
  assert.equal(object, gadget('a', { c: 'red' }, {}, 'v2'));
});

test('refuses an object of a third version', async () => {
  assert.match(await outcomeOf(kilograms, gadget('a', {}, {}, 'v3')), "the object's apiVersion is example.com/v3");
});

test.run();
