import { causeOf } from '../files/system-error.js';
import { error, UsageError } from '../model/diagnostic.js';

/** Runs `write`, and reports a refusal of the file system as a fault of `file`. */
export function writing<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (thrown) {
    throw unwritable(file, thrown);
  }
}

export function unwritable(file: string, thrown: unknown): UsageError {
  return new UsageError(error('unwritable-output', { file }, `cannot be written: ${causeOf(thrown)}`));
}
