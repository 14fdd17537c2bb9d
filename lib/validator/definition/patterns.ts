import { invalid, type FieldError } from '../field-error.js';
import { compileRegex } from '../regex.js';
import type { Place } from './places.js';

/** What other engines have and RE2 lacks, found by the part of the pattern that its error quotes. */
const MISSING_FEATURES: [RegExp, string][] = [
  [/`\(\?[=!]/, 'RE2 has no lookahead. Put that condition in a second pattern under allOf or not, or in a CEL rule.'],
  [/`\(\?<[=!]/, 'RE2 has no lookbehind. Put that condition in a second pattern under allOf or not, or in a CEL rule.'],
  [/`\\[1-9k]/, 'RE2 has no backreferences. Compare the parts in a CEL rule.'],
  [/`\\u/, 'RE2 writes a code point as \\x{41}, not as \\u0041.'],
  [/`\\Z/, 'RE2 writes the end of the text as $ or \\z.'],
  [/`\(\?>|nested repetition/, 'RE2 has no atomic groups or possessive repeats, and needs none: it never backtracks.'],
  [/repeat count/, 'RE2 repeats at most 1000 times, nested repeats multiplied. Use + with maxLength instead.'],
];

export function* checkPattern({ schema, at }: Place): Generator<FieldError> {
  const error = schema.pattern && compileRegex(schema.pattern).error;
  if (!error) return;
  const hint = MISSING_FEATURES.find(([sign]) => sign.test(error))?.[1];
  yield invalid(
    [...at, 'pattern'],
    `the pattern is not valid RE2: ${error.replace('error parsing regexp: ', '')}`,
    hint,
  );
}
