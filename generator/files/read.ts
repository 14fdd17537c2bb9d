import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { error, UsageError } from '../model/diagnostic.js';
import { MAX_FILE_BYTES } from './limits.js';
import { causeOf } from './system-error.js';

/** A file's text with LF line ends and no byte order mark. Throws a `UsageError` if it cannot be read. */
export function readText(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const stats = fstatSync(descriptor);
    checkSize(stats.size, file);
    return decodeText(stats.isFile() ? readFileSync(descriptor) : readUpToLimit(descriptor, file), file);
  } catch (thrown) {
    throw unreadable(file, thrown);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function unreadable(file: string, thrown: unknown): UsageError {
  return new UsageError(error('unreadable-input', { file }, `cannot be read: ${causeOf(thrown)}`));
}

/** As `readText`, for bytes from elsewhere. UTF-16 is what PowerShell's `>` writes. */
export function decodeText(bytes: Uint8Array, file: string): string {
  checkSize(bytes.length, file);
  const byteOrderMark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = byteOrderMark === 0xfffe ? 'utf-16le' : byteOrderMark === 0xfeff ? 'utf-16be' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    const before = text.slice(0, text.indexOf('\ufffd')).split('\n');
    const at = { file, line: before.length, column: before.at(-1)!.length + 1 };
    throw new UsageError(error('not-utf-8', at, 'the file is not valid UTF-8', 'Save it as UTF-8.'));
  }
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** A pipe or a device has no size to check beforehand. */
function readUpToLimit(descriptor: number, file: string): Buffer {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(1 << 16);
  let total = 0;
  for (let count = readSync(descriptor, buffer); count > 0; count = readSync(descriptor, buffer)) {
    checkSize((total += count), file);
    chunks.push(Buffer.from(buffer.subarray(0, count)));
  }
  return Buffer.concat(chunks);
}

function checkSize(bytes: number, file: string): void {
  if (bytes <= MAX_FILE_BYTES) return;
  const message = `the file is larger than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`;
  throw new UsageError(error('file-too-large', { file }, message, 'Split it into several files.'));
}
