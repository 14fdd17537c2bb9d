// The schedules that a CronJob may have.
import { parseGoDuration } from '../../formats/duration.js';

const SHORTHANDS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];
const COLUMNS = [
  { name: 'minute', min: 0, max: 59, words: [] },
  { name: 'hour', min: 0, max: 23, words: [] },
  { name: 'day of the month', min: 1, max: 31, words: [] },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

function isRange(text: string, { min, max, words }: (typeof COLUMNS)[number]): boolean {
  const [, range, step = '1'] = /^([^/]*)(?:\/(\+?\d+))?$/.exec(text) ?? [];
  if (range === undefined || Number(step) === 0) return false;
  if (/^[*?](?:-|$)/.test(range)) return true;
  const ends = range
    .toLowerCase()
    .split('-')
    .map((end) => (/^\+?\d+$/.test(end) ? Number(end) : min + words.indexOf(end)));
  return ends.length <= 2 && ends[0]! >= min && ends[0]! <= ends.at(-1)! && ends.at(-1)! <= max;
}

export function scheduleProblem(schedule: string): string | undefined {
  if (schedule.includes('TZ')) return 'must not name a time zone: that belongs in timeZone';
  if (SHORTHANDS.includes(schedule)) return undefined;
  if (schedule.startsWith('@every ') && parseGoDuration(schedule.slice('@every '.length)) !== undefined)
    return undefined;
  const columns = schedule.trim().split(/\s+/);
  if (columns.length !== COLUMNS.length) return 'must have five columns, or be a shorthand such as "@daily"';
  const wrong = COLUMNS.find(
    (column, i) => !columns[i]!.split(',').every((range) => range === '' || isRange(range, column)),
  );
  return wrong && `must have a ${wrong.name} from ${wrong.min} to ${wrong.max}`;
}
