// Text that is nearly what some function parses, and expressions that show all that the function makes of it.
import type { Random } from '../../support/random.js';

const pieces = (text: string) => text.split(' ');
const joined = (random: Random, choices: string[], min: number, max: number) =>
  random.list(min, max, () => random.pick(choices)).join('');

export function randomQuantityText(random: Random): string {
  const number = joined(random, pieces('0 1 5 9 00 123 99999 123456789 .'), 0, 4);
  return (
    random.pick(['', '', '', '-', '+']) +
    number +
    joined(random, pieces('n u m k M G T P E Ki Gi Ti Pi Ei e3 E-12 e+40 K'), 0, random.chance(0.9) ? 1 : 2)
  );
}

const address = (random: Random) =>
  joined(random, pieces('1: 0: 0:0: ff02: FE80: ffff: : :'), 0, 7) + random.pick(pieces('1 : 0 1.2.3.4 0.0.0.0 abcd'));
const pattern = (random: Random) =>
  joined(random, pieces('a b . * + ? | ( ) (?i) (?: [ ] [^ - ^ $ {2} {1, } \\\\b \\\\d \\\\pL [:alpha:] é'), 1, 6);

const SHAPES: ((random: Random) => string)[] = [
  (random) =>
    `[quantity('${randomQuantityText(random)}')].map(q, [q, q.add(quantity('${randomQuantityText(random)}'))].map(r, '%s %s'.format([r.isInteger(), r.asApproximateFloat()])))`,
  (random) => `[ip('${address(random)}')].map(a, '%s %s'.format([string(a), a.isGlobalUnicast()]))`,
  (random) => `string(cidr('${address(random)}/${random.integer(0, 130)}').masked())`,
  (random) => {
    const start = random.pick(['http://', 'http://', '/', '//', 'a:', '']);
    const text =
      start + joined(random, [...pieces('a B.c : 80 / / ? = & # @ %41 %2F %C3%A9 %z + ; é [::1] [ ~ !'), ' '], 0, 7);
    return `[url('${text}')].map(u, '%s'.format([[u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath(), u.getQuery()]]))`;
  },
  (random) => {
    const text =
      random.pick(['', '', 'v']) +
      random.list(1, 3, () => random.pick(pieces('0 1 1 02 10'))).join('.') +
      joined(random, pieces('- -a . 0 1 + b'), 0, 4);
    return `semver('${text}', ${random.chance(0.5)}).compareTo(semver('1.1.1-a.1'))`;
  },
  (random) => `duration('${joined(random, pieces('1 25 0 . - h m s ms us 1h 30m 1.5s'), 1, 4)}')`,
  (random) => `string(double('${joined(random, pieces('1 25 0 0 . . - e p 0x _ 99999'), 1, 5)}'))`,
  (random) =>
    `'%.${random.integer(0, 8)}f %e'.format([${random.list(2, 2, () => `${random.integer(-99999, 99999)}.5e${random.integer(-9, 9)}`)}])`,
  (random) => `'aAb-1é.aab'.findAll('${pattern(random)}')`,
  (random) => {
    const name = random.pick(pieces('dns1123Label dns1123SubdomainPrefix dns1035LabelPrefix qualifiedName labelValue'));
    return `format.${name}().validate('${joined(random, pieces('a 1 A - . / _ é'), 0, 5)}').orValue([])`;
  },
];

export const randomParsingExpression = (random: Random): string => random.pick(SHAPES)(random);
