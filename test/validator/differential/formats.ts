// Strings near the edge of each format: good ones, and good ones with a few characters changed.
import type { Random } from '../../support/random.js';

const UUIDS = [
  '6f1c2a9e-3b7d-4e58-9a04-c5d2e8f1b736',
  '6F1C2A9E3B7D3E581A04C5D2E8F1B736',
  '6f1c2a9e-3b7d-5e58-ba04c5d2e8f1b736',
];
const IPS = [
  '192.0.2.1',
  '010.0.255.001',
  '::',
  '::ffff:1.2.3.4',
  '2001:db8::1',
  '1:2:3:4:5:6:7:8',
  '1:2:3:4:5:6:1.2.3.4',
  '0001::00ab',
];
const ISBNS = ['0-306-40615-2', '097522980X', '978 0 306 40615 7'];
const TIMES = ['2024-02-29T23:59:59Z', '1999-12-31t00:00:00.123+01:30', '0000-01-01T10:00:00,5z'];
const NAMES = ['a', 'my-name', 'a.b-c.d', '0a', 'a'.repeat(63)];

export const FORMAT_EXAMPLES: Record<string, string[]> = {
  bsonobjectid: ['65a1f0c2d3e4b5a697887960'],
  byte: ['aGVsbG8=', 'YQ==', 'a+/9'],
  cidr: IPS.flatMap((ip) => [`${ip}/32`, `${ip}/08`, `${ip}/128`]),
  creditcard: ['4111 1111 1111 1111', '5500-0000-0000-0004', '340000000000009', '30000000000004', '4222222222222'],
  date: ['2024-02-29', '1900-02-28', '0000-12-31'],
  'date-time': TIMES,
  datetime: TIMES,
  duration: ['1h30m', '-1.5s', '3 days', '0', '2wk 1hr', '.5µs', '9223372036854775807ns', '1 Millis'],
  email: ['a.b@example.com', 'Al B. <a@b>', '"a b"@c', 'a@b (c)', 'g: a@b;', 'a@[1.2.3.4]', '"A" (x) <é@c>', '<a@b>'],
  hexcolor: ['#369', 'AABBCC'],
  hostname: ['www.example.com', 'a-b', 'ab-c.io', 'é€.fr', '1.aa', 'a'.repeat(63)],
  ipv4: IPS,
  ipv6: IPS,
  isbn: ISBNS,
  isbn10: ISBNS,
  isbn13: ISBNS,
  'k8s-long-name': NAMES,
  'k8s-short-name': NAMES,
  mac: ['00:00:5e:00:53:01', '00-00-5E-00-53-01-02-03', '0000.5e00.5301', '00005e005301'],
  password: [''],
  rgbcolor: ['rgb(0, 25,255)', 'rgb( 199 ,200, 9 )'],
  ssn: ['000-12-3456', '000 12 3456', '000123456'],
  uri: [
    'https://u:p@example.com:80/a%20b?q=%#f',
    '/rel',
    '*',
    'mailto:a@b',
    'a://[::1]:8/',
    '//x/y',
    'a://[fe80::1%25e]',
    'a://é%c3',
  ],
  uuid: UUIDS,
  uuid3: UUIDS,
  uuid4: UUIDS,
  uuid5: UUIDS,
  unheard: ['x'],
};

export function withTypos(
  random: Random,
  text: string,
  alphabet = ' \t\n0019afgzATXZ-_.:;,/\\@%#?*+=()[]<>"é€😀',
): string {
  const letters = [...text];
  for (let edits = random.integer(0, 2); edits > 0; edits--) {
    const pool = random.chance(0.4) && letters.length > 0 ? letters : [...alphabet];
    letters.splice(
      random.integer(0, letters.length),
      random.integer(0, 1),
      ...random.list(0, 1, () => random.pick(pool)),
    );
  }
  return letters.join('');
}
