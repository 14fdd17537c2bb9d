// Colour, progress and safe text for a terminal.
import path from 'node:path';
import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  // Node would let FORCE_COLOR win, and print a warning about it.
  return process.env.NO_COLOR ? text : styleText(style, text, { stream });
}

/** Users' text with the characters that would steer a terminal made visible. */
export function printable(text: string): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '\ufffd');
}

/** A path as the user would type it: relative where it lies below the working folder or beside it. */
export function displayPath(file: string): string {
  if (!path.isAbsolute(file)) return file;
  const relative = path.relative(process.cwd(), file).replaceAll(path.sep, '/');
  return relative.startsWith('../../') ? file : relative || '.';
}

export interface Progress {
  update(status: string): void;
  clear(): void;
}

const QUIET_START_MS = 500;
const REDRAW_MS = 80;

/** One line of status on a terminal, once the work has lasted long enough to wonder. Silent elsewhere. */
export function startProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  let nextDraw = stream.isTTY && process.env.TERM !== 'dumb' ? Date.now() + QUIET_START_MS : Infinity;
  let isShown = false;
  return {
    update(status) {
      if (Date.now() < nextDraw) return;
      nextDraw = Date.now() + REDRAW_MS;
      isShown = true;
      stream.write(`\r\x1b[K${printable(status).slice(0, (stream.columns || 80) - 1)}`);
    },
    clear() {
      if (isShown) stream.write('\r\x1b[K');
      isShown = false;
    },
  };
}
