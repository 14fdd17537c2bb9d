// Logs failed reconciles. When many fail for one cause, the first few are shown and the rest are counted.
import { ApiError, ConnectionError, messageOf } from '../client/errors.js';
import type { LogFields, Logger } from '../log.js';
import { keyText, type ObjectKey } from '../meta.js';
import { startTimer } from '../timing.js';

const WINDOW_MS = 10_000;
const LINES_FOR_EACH_CAUSE = 10;
const NAMED_OBJECTS = 5;

export class FailureLog {
  readonly #log: Logger;
  readonly #causes = new Map<string, { count: number; error: unknown; objects: Set<string> }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(log: Logger) {
    this.#log = log;
  }

  add(message: string, { name, namespace }: ObjectKey, error: unknown, fields?: LogFields): void {
    const id = `${message} ${causeOf(error, name)}`;
    const cause = this.#causes.get(id) ?? { count: 0, error, objects: new Set() };
    this.#causes.set(id, cause);
    this.#timer ??= startTimer(() => this.flush(), WINDOW_MS).unref();
    if (++cause.count <= LINES_FOR_EACH_CAUSE) return this.#log.error(message, { namespace, name, error, ...fields });
    if (cause.objects.size < NAMED_OBJECTS) cause.objects.add(keyText({ name, namespace }));
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const { count, error, objects } of this.#causes.values()) {
      const more = count - LINES_FOR_EACH_CAUSE;
      if (more > 0) this.#log.error(`${more} more failures had the same cause`, { error, among: [...objects] });
    }
    this.#causes.clear();
  }
}

/** The same text for failures that differ only in the object's name, or in numbers and ids. */
function causeOf(error: unknown, name: string): string {
  if (error instanceof ConnectionError) return error.code;
  if (error instanceof ApiError && (error.statusCode === 429 || error.statusCode > 500))
    return String(error.statusCode);
  return messageOf(error)
    .slice(0, 500)
    .replaceAll(name, '')
    .replace(/\w+/g, (word) => (/\d/.test(word) ? '' : word));
}
