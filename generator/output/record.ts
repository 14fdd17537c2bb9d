// The record of the files that crdgen wrote into an output folder.
import { error, UsageError } from '../model/diagnostic.js';
import { compareText } from '../model/order.js';
import { GENERATED_NOTICE } from '../model/output.js';
import { isContainedPath } from './paths.js';

export const RECORD_FILE = '.crdgen-files';
const FORMAT = 1;

/** One path a line, so that two branches' records merge like any other text. */
export function recordText(paths: Iterable<string>): string {
  return [`# ${GENERATED_NOTICE}`, `# format ${FORMAT}`, ...[...new Set(paths)].sort(compareText), ''].join('\n');
}

/** The recorded paths. Lines that are no path, such as a merge conflict's markers, are passed over. */
export function parseRecord(text: string, file: string): Set<string> {
  const format = Number(/^# format (\d+)$/m.exec(text)?.[1] ?? FORMAT);
  if (format > FORMAT) {
    const message = `the record has format ${format}, and this crdgen reads up to format ${FORMAT}`;
    throw new UsageError(error('newer-record', { file }, message, 'Upgrade crdgen.'));
  }
  return new Set(text.split('\n').filter((line) => !/^[#<=>|]/.test(line) && isContainedPath(line)));
}
