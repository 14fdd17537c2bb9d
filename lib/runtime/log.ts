// Structured logs: one JSON object for each line, without credentials.
import { isJsonObject, setOwn } from '../core/json.js';
import { ApiError, ConfigError, ConnectionError } from './client/errors.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
/** The least severity that is written. `silent` writes nothing. */
export type LogLevel = (typeof LOG_LEVELS)[number];
/** Values to add to a log line. An `Error` is written with its name, message and cause. */
export type LogFields = Readonly<Record<string, unknown>>;

/** Where the runtime logs. `createLogger()` makes one, and any object with these methods will do. */
export interface Logger {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
  /** A logger that adds `fields` to every line. */
  child(fields: LogFields): Logger;
}

/** What `createLogger()` writes, and where. */
export interface LogOptions {
  /** Defaults to `info`. */
  level?: LogLevel | undefined;
  /** Gets each line. Defaults to standard error. */
  write?: ((line: string) => void) | undefined;
}

const REDACTED = '[redacted]';
const CREDENTIAL_KEY =
  /(token|password|passwd|authorization|cookie|credentials?|(client|private|api)[-_]?(key|secret)|key[-_]?data)$/i;
const CREDENTIAL_TEXT = /(?<=\bBearer )[\w.~+/=-]{8,}|(?<=:\/\/[^\s/:@]{0,256}:)[^\s/@]+(?=@)/g;
const MAX_LOGGED_DEPTH = 12;

/**
 * A logger that writes each line at once, as JSON. It hides fields named like credentials, bearer tokens, passwords in
 * URLs and the contents of Secret objects.
 *
 * @example
 * ```ts
 * import { createLogger } from 'crdgen/runtime';
 *
 * const log = await createLogger({ level: 'debug' });
 * log.child({ database: 'orders' }).info('Connected', { attempts: 2 });
 * ```
 */
export async function createLogger({ level = 'info', write }: LogOptions = {}): Promise<Logger> {
  const { default: pino } = await import('pino');
  const sink = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    // Written at once, so that the last line before an exit is never lost.
    write ? { write } : pino.destination({ fd: 2, sync: true }),
  );

  const loggerWith = (bound: LogFields): Logger => {
    const method = (severity: Exclude<LogLevel, 'silent'>) => (message: string, fields?: LogFields) => {
      if (sink.isLevelEnabled(severity)) sink[severity](loggable({ ...bound, ...fields }, []), redactText(message));
    };
    return {
      debug: method('debug'),
      info: method('info'),
      warn: method('warn'),
      error: method('error'),
      child: (fields) => loggerWith(Object.assign({}, bound, fields)),
    };
  };
  return loggerWith({});
}

function redactText(text: string): string {
  return String(text).replace(CREDENTIAL_TEXT, REDACTED);
}

function loggable(value: unknown, parents: readonly unknown[]): unknown {
  if (typeof value === 'string') return redactText(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (parents.length > MAX_LOGGED_DEPTH || parents.includes(value)) return '[cut]';
  const path = [...parents, value];
  if (Array.isArray(value)) return value.map((item) => loggable(item, path));
  if (value instanceof Error) return loggable(errorFields(value), path);
  if (value instanceof URL) return redactText(value.href);
  // kubectl keeps a copy of a Secret's data in an annotation, so only its name is safe.
  if (isJsonObject(value) && value.kind === 'Secret' && isJsonObject(value.metadata)) {
    return { kind: 'Secret', metadata: { name: value.metadata.name, namespace: value.metadata.namespace } };
  }
  const fields: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(value)) {
    setOwn(fields, key, CREDENTIAL_KEY.test(key) ? REDACTED : loggable(item, path));
  }
  return fields;
}

/** Only these fields, since other libraries' errors carry whole requests. Our own errors need no stack. */
function errorFields(error: Error & { code?: unknown; statusCode?: unknown; reason?: unknown }): LogFields {
  const isOurs = error instanceof ApiError || error instanceof ConnectionError || error instanceof ConfigError;
  const { name, message, code, statusCode, reason, cause } = error;
  return { name, message, code, statusCode, reason, cause, stack: isOurs ? undefined : error.stack };
}
