// Seeded awkward text and values, for the tests of reading and writing YAML.
import type { Random } from '../support/random.js';

export const TRICKY_SCALARS = [
  ...'y Y n N yes Yes YES yEs no on On oN off OFF true True TRUE tRUE false null Null NULL nULL ~ ='.split(' '),
  ...'0 -0 +0 00 012 -012 08 0.5 .5 -.5 +.5 5. 1_000 1__0 _1 1_ 0x1F -0x1f 0X1F 0x_1 0o7 0O7 0o8 0b11 -0b11 0b2'.split(
    ' ',
  ),
  ...'1e3 1E3 1e+3 1e-3 1.e3 1e 1e999 .e3 .5_0 ._5 .5e1_0 1_0.5 +_1 1:30 1:30:00 190:20:30.15 1.2.3 1,000 0.1.2'.split(
    ' ',
  ),
  ...'2024-01-02 2024-01-02T03:04:05Z 9007199254740993 9223372036854775807 -9223372036854775808 0x1p3'.split(' '),
  ...'inf NaN .Nan -.nan Infinity 1h 500m 1Gi 50% a:b a#b -a --a'.split(' '),
];

const PIECES = [
  ...TRICKY_SCALARS,
  ...[
    ' ',
    ' ',
    '  ',
    '\n',
    '\n',
    '\n\n',
    '\t',
    ': ',
    ' #',
    '- ',
    '"',
    "'",
    '\\',
    '---',
    '...',
    '<<',
    'word',
    'word',
    'é😀',
  ],
  ...'{}[],&*!|>%@`?:#-',
  ...['\r', '\0', '\x1b', '\x7f', '\x85', '\xa0', '\u2028', '\u2029', '\ufeff', '\uffff', '__proto__', 'constructor'],
];

export function awkwardText(random: Random) {
  return random.list(0, random.pick([1, 1, 2, 6]), () => random.pick(PIECES)).join('');
}

export function awkwardValue(random: Random, text = awkwardText, depth = 0): any {
  const child = () => awkwardValue(random, text, depth + 1);
  const shape = depth === 0 ? 0 : random.integer(depth > 3 ? 2 : 0, 5);
  if (shape === 0) return Object.fromEntries(random.list(0, 4, () => [text(random), child()]));
  if (shape === 1) return random.list(0, 3, child);
  return shape === 2 ? random.pick([null, true, false, 0, -7, 0.25, 1e21, 1e-7]) : text(random);
}
