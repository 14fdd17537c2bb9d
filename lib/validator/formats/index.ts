// The string formats that the server checks. It ignores every other one.
import { dnsLabelProblem, dnsSubdomainProblem } from '../names.js';
import { DEFAULT_VERSION, FIRST_VERSION } from '../versions.js';
import { isCidr, isDottedIp, isEmail, isHostname, isIpv6, isMac } from './addresses.js';
import { parseDuration } from './duration.js';
import { parseUrl } from './url.js';

export type FormatTest = (text: string) => boolean;

const matching =
  (pattern: RegExp): FormatTest =>
  (text) =>
    pattern.test(text);

export function isDate(text: string): boolean {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text)?.map(Number) ?? [];
  if (year === undefined || !month || !day || month > 12) return false;
  // The calendar repeats every 400 years, and Date.UTC misreads the years below 100.
  return day <= new Date(Date.UTC(2000 + (year % 400), month, 0)).getUTCDate();
}

/** Any character may stand before the fraction, and whatever follows a second `T` is ignored. */
function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.split(/t/i, 2);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/iu.test(time);
}

function uuidTest(version: string, variant: string): FormatTest {
  const hex = (count: number): string => `[0-9a-f]{${count}}`;
  return matching(new RegExp(`^${hex(8)}-?${hex(4)}-?${version}${hex(3)}-?${variant}${hex(3)}-?${hex(12)}$`, 'i'));
}

function isbnTest(shape: RegExp, weightAt: (index: number) => number, modulus: number): FormatTest {
  return (text) => {
    const digits = text.replace(/[ \t\n\f\r-]/g, '');
    if (!shape.test(digits)) return false;
    return [...digits].reduce((sum, digit, i) => sum + weightAt(i) * (digit === 'X' ? 10 : +digit), 0) % modulus === 0;
  };
}

const isIsbn10 = isbnTest(/^\d{9}[\dX]$/, (i) => i + 1, 11);
const isIsbn13 = isbnTest(/^\d{13}$/, (i) => (i % 2 ? 3 : 1), 10);

/** How the card numbers of each length begin. */
const CARD_PREFIXES: Record<number, RegExp> = {
  13: /^4/,
  14: /^3(?:0[0-5]|[68])/,
  15: /^(?:3[47]|2131|1800)/,
  16: /^(?:4|5[1-5]|6011|65|35)/,
};

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  if (!CARD_PREFIXES[digits.length]?.test(digits)) return false;
  const luhnTerms = [...digits].reverse().map((digit, i) => (i % 2 ? 2 * +digit : +digit));
  return luhnTerms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}

function isRgbColor(text: string): boolean {
  const channels = /^rgb\((.*)\)$/s.exec(text)?.[1]?.split(',') ?? [];
  const isChannel = (part: string): boolean => /^[ \t\n\f\r]*(?:0|[1-9]\d*)[ \t\n\f\r]*$/.test(part) && +part <= 255;
  return channels.length === 3 && channels.every(isChannel);
}

export interface Format {
  test: FormatTest;
  example: string;
  /** The first minor version that checks it in a resource. */
  since?: number;
}

const UUID_EXAMPLE = (version: number): string => `6f1c2a9e-3b7d-${version}e58-9a04-c5d2e8f1b736`;

/** By name without dashes, which is how the server looks one up. */
const FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: { test: matching(/^[\da-f]{24}$/i), example: '65a1f0c2d3e4b5a697887960' },
    byte: { test: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text), example: 'aGVsbG8=' },
    cidr: { test: isCidr, example: '10.0.0.0/16' },
    creditcard: { test: isCreditCard, example: '4111 1111 1111 1111' },
    date: { test: isDate, example: '2024-01-02' },
    datetime: { test: isDateTime, example: '2024-01-02T03:04:05Z' },
    duration: { test: (text) => parseDuration(text) !== undefined, example: '1h30m' },
    email: { test: isEmail, example: 'name@example.com' },
    hexcolor: { test: matching(/^#?(?:[\da-f]{3}){1,2}$/i), example: '#336699' },
    hostname: { test: isHostname, example: 'www.example.com' },
    ipv4: { test: isDottedIp, example: '192.0.2.1' },
    ipv6: { test: (text) => isIpv6(text, 'exact'), example: '2001:db8::1' },
    isbn: { test: (text) => isIsbn10(text) || isIsbn13(text), example: '978-0-306-40615-7' },
    isbn10: { test: isIsbn10, example: '0-306-40615-2' },
    isbn13: { test: isIsbn13, example: '978-0-306-40615-7' },
    k8slongname: {
      test: (text) => !dnsSubdomainProblem(text),
      example: 'my-name.example.com',
      since: FIRST_VERSION.nameFormats,
    },
    k8sshortname: { test: (text) => !dnsLabelProblem(text), example: 'my-name', since: FIRST_VERSION.nameFormats },
    mac: { test: isMac, example: '00:00:5e:00:53:01' },
    password: { test: () => true, example: 'secret' },
    rgbcolor: { test: isRgbColor, example: 'rgb(51, 102, 153)' },
    ssn: { test: matching(/^\d{3}[- ]\d\d[- ]\d{4}$/), example: '000-12-3456' },
    uri: { test: (text) => parseUrl(text, { isRequest: true }) !== undefined, example: 'https://example.com/path' },
    uuid: { test: uuidTest('[0-9a-f]', '[0-9a-f]'), example: UUID_EXAMPLE(4) },
    uuid3: { test: uuidTest('3', '[0-9a-f]'), example: UUID_EXAMPLE(3) },
    uuid4: { test: uuidTest('4', '[89ab]'), example: UUID_EXAMPLE(4) },
    uuid5: { test: uuidTest('5', '[89ab]'), example: UUID_EXAMPLE(5) },
  } satisfies Record<string, Format>),
);

export function knownFormat(name: string | undefined, minor = DEFAULT_VERSION): Format | undefined {
  const format = name === undefined ? undefined : FORMATS.get(name.replaceAll('-', ''));
  return (format?.since ?? 0) <= minor ? format : undefined;
}

export function formatTest(name: string): FormatTest | undefined {
  return knownFormat(name)?.test;
}
