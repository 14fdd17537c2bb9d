// What the YAML and JSON parsers all give. Places are offsets into the text that was parsed.
import type { JsonPath, JsonValue } from '../../lib/core/json.js';
import type { Diagnostic } from '../model/diagnostic.js';
import { MAX_ALIASED_VALUES, MAX_NESTING } from './limits.js';

export type Part = 'key' | 'value';

export interface Problem extends Pick<Diagnostic, 'severity' | 'code' | 'message' | 'hint'> {
  offset: number;
}

export interface Parsed {
  value: JsonValue;
  problems: Problem[];
  /** The offset of what `path` names, or of its nearest ancestor that exists. */
  offsetOf(path: JsonPath, part: Part): number;
  /** Set by the reader of manifests, so that most of them are never searched for such words. */
  hasBooleanWords?: boolean;
  /** The word behind a key or value that YAML turned into a boolean. */
  booleanWordAt(path: JsonPath, part: Part): string | undefined;
}

/** Ends the parsing of one document. */
export class Refusal extends Error {
  readonly problem: Problem;

  constructor(code: string, offset: number, message: string, hint?: string) {
    super(message);
    this.problem = { severity: 'error', code, offset, message, hint };
  }
}

export function tooDeep(offset: number): Refusal {
  return new Refusal('nested-too-deep', offset, `values are nested deeper than the limit of ${MAX_NESTING} levels`);
}

export function tooManyAliased(offset: number): Refusal {
  return new Refusal(
    'alias-expansion',
    offset,
    `aliases expand to more than the limit of ${MAX_ALIASED_VALUES} values`,
  );
}

export function duplicateKey(offset: number, key: string): Problem {
  const message = `the key ${JSON.stringify(key)} is given twice, and only the last one counts`;
  return { severity: 'warning', code: 'duplicate-key', offset, message, hint: 'Remove one of them.' };
}

/** Runs a parser, and turns its refusal into a document without a value. */
export function parsedOrRefused(parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch (thrown) {
    // The parsing libraries recurse, and overflow the stack long after our own limit.
    const refusal = thrown instanceof RangeError ? tooDeep(0) : thrown;
    if (!(refusal instanceof Refusal)) throw thrown;
    const { problem } = refusal;
    return { value: null, problems: [problem], offsetOf: () => problem.offset, booleanWordAt: () => undefined };
  }
}
