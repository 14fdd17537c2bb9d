// Timestamps to and from text.
import { Failure, Timestamp } from '../values/values.js';

export const NANOSECONDS_PER_SECOND = 1_000_000_000n;
/** The years 1 to 9999. */
export const FIRST_SECOND = -62_135_596_800n;
const LAST_SECOND = 253_402_300_799n;

export function unixSeconds(nanoseconds: bigint): bigint {
  const seconds = nanoseconds / NANOSECONDS_PER_SECOND;
  return nanoseconds % NANOSECONDS_PER_SECOND < 0n ? seconds - 1n : seconds;
}

export const nanosecondsOf = ({ nanoseconds }: Timestamp): number =>
  Number(nanoseconds - unixSeconds(nanoseconds) * NANOSECONDS_PER_SECOND);

export function checkedTimestamp(nanoseconds: bigint, offsetMinutes: number): Timestamp | Failure {
  const seconds = unixSeconds(nanoseconds);
  const isInRange = seconds >= FIRST_SECOND && seconds <= LAST_SECOND;
  return isInRange ? new Timestamp(nanoseconds, offsetMinutes) : new Failure('timestamp overflow');
}

/** Go takes an hour of one digit, a comma before the fraction, and offsets up to 24:60. */
const DATE_TIME =
  /^(\d{4})-(\d\d)-(\d\d)T([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;

export function parseRfc3339(text: string): Timestamp | undefined {
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const [year, month, day, hour, minute, second] = match.slice(1, 7).map(Number) as [
    number,
    number,
    number,
    ...number[],
  ];
  const [fraction = '', sign, offsetHours = '0', offsetRest = '0'] = match.slice(7);
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  if (date.getUTCMonth() !== month - 1) return undefined;
  const offsetMinutes = (sign === '-' ? -1 : 1) * (Number(offsetHours) * 60 + Number(offsetRest));
  const milliseconds = date.setUTCHours(hour!, minute! - offsetMinutes, second);
  return new Timestamp(BigInt(milliseconds) * 1_000_000n + BigInt(fraction.slice(0, 9).padEnd(9, '0')), offsetMinutes);
}

export const parseDate = (text: string): Timestamp | undefined => parseRfc3339(`${text}T00:00:00Z`);

/** A field with the `date-time` format, which may also be empty or lack a zone. */
export function parseDateTime(text: string): Timestamp | undefined {
  return text === '' ? new Timestamp(0n) : (parseRfc3339(text) ?? parseRfc3339(`${text}Z`));
}

/** The wall clock at this offset, to be read with the UTC getters. */
export function wallClock(timestamp: Timestamp, offsetSeconds: number): Date {
  return new Date((Number(unixSeconds(timestamp.nanoseconds)) + offsetSeconds) * 1000);
}

export function formatTimestamp(timestamp: Timestamp): string {
  const { offsetMinutes } = timestamp;
  const clock = wallClock(timestamp, offsetMinutes * 60)
    .toISOString()
    .replace(/^\+0*/, '')
    .slice(0, -5);
  const fraction = `.${String(nanosecondsOf(timestamp)).padStart(9, '0')}`.replace(/\.?0+$/, '');
  const twoDigits = (amount: number): string => String(Math.trunc(Math.abs(amount))).padStart(2, '0');
  const offset = `${offsetMinutes < 0 ? '-' : '+'}${twoDigits(offsetMinutes / 60)}:${twoDigits(offsetMinutes % 60)}`;
  return clock + fraction + (offsetMinutes === 0 ? 'Z' : offset);
}
