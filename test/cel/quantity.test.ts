import * as assert from 'uvu/assert';
import { addQuantities, compareQuantities, negateQuantity, parseQuantity } from '../../lib/validator/quantity.js';
import { quantityAsDouble, quantityAsInteger } from '../../lib/validator/quantity.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { randomQuantityText } from './support/random-text.js';

const test = suite('quantities');

test('suffixes are exact', () => {
  const integers = ['1Ki', '2k', '3e2', '-4M', '9E'].map((text) => quantityAsInteger(parseQuantity(text)));
  assert.equal(integers, [1024n, 2000n, 300n, -4_000_000n, 9_000_000_000_000_000_000n]);
  assert.is(quantityAsDouble(parseQuantity('250m')), 0.25);
});

test('random text is a quantity or is refused, and quantities order as their doubles do', () => {
  const random = new Random(1);
  const parsed = random.list(4000, 4000, () => parseQuantity(randomQuantityText(random))).filter(Boolean);
  assert.ok(parsed.length > 1000 && parsed.length < 3900);
  for (const a of parsed) {
    const b = random.pick(parsed);
    const order = compareQuantities(a, b);
    const [x, y] = [quantityAsDouble(a), quantityAsDouble(b)];
    if (Math.abs(x - y) > 1e-9 * Math.abs(x)) assert.is(order, Math.sign(x - y));
    const difference = addQuantities(a, negateQuantity(b));
    if (difference) assert.is(Math.sign(Number(difference.digits)), order);
  }
});

test('huge exponents and long runs of digits are not written out', () => {
  const tiny = parseQuantity('1e-2000000000');
  assert.is(compareQuantities(tiny, parseQuantity('1n')), 0);
  assert.is(compareQuantities(parseQuantity(`${'9'.repeat(5000)}e2000000000`), tiny), 1);
  assert.is(parseQuantity(`1e${'9'.repeat(5000)}`), undefined);
});

test.run();
