import { parseGoDuration } from '../../formats/duration.js';
import { DURATION, INT, STRING, TIMESTAMP } from '../types.js';
import { Duration, Failure, type Result, type Timestamp, type Value } from '../values/values.js';
import { notConvertible } from './conversions.js';
import { func, method, type Overload } from './overload.js';
import { checkedTimestamp, NANOSECONDS_PER_SECOND, nanosecondsOf, parseRfc3339, wallClock } from './timestamp-text.js';

const MILLISECONDS_PER_DAY = 86_400_000;

export function toDuration(text: string): Duration | Failure {
  const nanoseconds = parseGoDuration(text);
  return nanoseconds === undefined ? notConvertible(DURATION.name) : new Duration(nanoseconds);
}

export function toTimestamp(value: string | bigint): Timestamp | Failure {
  if (typeof value === 'bigint') return checkedTimestamp(value * NANOSECONDS_PER_SECOND, 0);
  const parsed = parseRfc3339(value);
  return parsed ? checkedTimestamp(parsed.nanoseconds, parsed.offsetMinutes) : notConvertible(TIMESTAMP.name);
}

/** Only zones that exist are kept, so this stays small. */
const zoneFormats = new Map<string, Intl.DateTimeFormat>();

function zoneFormat(zone: string): Intl.DateTimeFormat | undefined {
  if (zoneFormats.has(zone)) return zoneFormats.get(zone);
  // The server reads a file of this name, so case matters and Intl's short aliases do not exist.
  if (!/^[A-Z][\w+-]*(?:\/[A-Z][\w+-]*)*$/.test(zone)) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    const { timeZone } = format.resolvedOptions();
    const isMiscased = timeZone !== zone && timeZone.toLowerCase() === zone.toLowerCase();
    const isAlias = /^[A-Z]{3}$/.test(zone) && !/^(?:[CEMW]ET|[EHM]ST|GMT|U(?:CT|TC)|PRC|RO[CK])$/.test(zone);
    return isMiscased || isAlias ? undefined : zoneFormats.set(zone, format).get(zone);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Seconds east of UTC, for a zone's name or an offset such as `-05:30`. */
function zoneOffset(zone: string, timestamp: Timestamp): number | Failure {
  if (zone === '' || zone === 'UTC' || zone === 'Local') return 0;
  if (zone.includes(':')) {
    const [, hours, minutes] = /^([+-]?\d{1,6}):([+-]?\d{1,6})$/.exec(zone) ?? [];
    if (hours === undefined) return new Failure(`invalid time zone offset ${zone}`);
    return 60 * (60 * Number(hours) + (zone.startsWith('-') ? -1 : 1) * Number(minutes));
  }
  const printed = zoneFormat(zone)?.format(wallClock(timestamp, 0));
  if (printed === undefined) return new Failure(`unknown time zone ${zone}`);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+−-])(\d+):(\d+)(?::(\d+))?/.exec(printed) ?? [];
  return (sign === '+' ? 1 : -1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
}

function dayOfYear(clock: Date): number {
  return Math.round((clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / MILLISECONDS_PER_DAY);
}

const TIMESTAMP_PARTS: Record<string, (clock: Date, timestamp: Timestamp) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDayOfYear: dayOfYear,
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDate: (clock) => clock.getUTCDate(),
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (_clock, timestamp) => Math.floor(nanosecondsOf(timestamp) / 1e6),
};

const DURATION_UNITS: Record<string, bigint> = {
  getHours: 3600n * NANOSECONDS_PER_SECOND,
  getMinutes: 60n * NANOSECONDS_PER_SECOND,
  getSeconds: NANOSECONDS_PER_SECOND,
  getMilliseconds: 1_000_000n,
};

export const time: Overload[] = [
  func('duration', [DURATION], DURATION, (value: Value) => value),
  func('duration', [STRING], DURATION, toDuration),
  func('timestamp', [TIMESTAMP], TIMESTAMP, (value: Value) => value),
  func('timestamp', [INT], TIMESTAMP, toTimestamp),
  func('timestamp', [STRING], TIMESTAMP, toTimestamp),
  ...Object.entries(TIMESTAMP_PARTS).flatMap(([name, read]) => {
    const invoke = (timestamp: Timestamp, zone = 'UTC'): Result => {
      const offset = zoneOffset(zone, timestamp);
      return offset instanceof Failure ? offset : BigInt(read(wallClock(timestamp, offset), timestamp));
    };
    return [method(name, [TIMESTAMP], INT, invoke), method(name, [TIMESTAMP, STRING], INT, invoke)];
  }),
  ...Object.entries(DURATION_UNITS).map(([name, unit]) => {
    // Through a double, as on the server, where the last nanosecond of a very long duration rounds up.
    const whole = (amount: bigint): number => Number(amount / unit) + Number(amount % unit) / Number(unit);
    const invoke = ({ nanoseconds }: Duration): bigint =>
      name === 'getMilliseconds' ? nanoseconds / unit : BigInt(Math.trunc(whole(nanoseconds)));
    return method(name, [DURATION], INT, invoke);
  }),
];
