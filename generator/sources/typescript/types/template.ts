// Template literal types: multiplied out where they are finite, and otherwise a pattern.
import { LimitExceeded } from '../../../../lib/core/limit.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { MAX_LITERAL_LENGTH } from '../limits.js';
import { alternativesOf, coreOf, peel } from './structure.js';
import {
  checkUnionSize,
  invalidType,
  literal,
  NULL,
  STRING,
  UNDEFINED,
  union,
  type TemplateType,
  type Type,
} from './type.js';

type Parts = TemplateType['parts'];

const ANY_TEXT = String.raw`[\s\S]*`;
const INTEGER_TEXT = '-?[0-9]+';
const NUMBER_TEXT = String.raw`[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?`;

function partsOf(member: Type, at: SourceLocation): Parts {
  const { core, layers } = peel(member);
  if (core.kind === 'literal') return [String(core.value)];
  if (core === NULL || core === UNDEFINED) return [core.name];
  const hint = 'Write `string` with a @pattern.';
  const hasLimits = core.kind === 'primitive' && ['pattern', 'minimum'].some((key) => key in (core.schema ?? {}));
  const isTimestamp = core.kind === 'primitive' && core.name === 'string' && core.schema?.format !== undefined;
  if (hasLimits || isTimestamp || layers.some(({ doc }) => doc && (doc.fits.length > 0 || doc.keywords.format))) {
    throw invalidType(at, 'the limits of a type inside a template literal cannot be enforced', hint);
  }
  if (core.kind === 'template') return core.parts;
  if (core.kind === 'primitive' && ['string', 'number'].includes(core.name)) return [core];
  if (core.kind === 'opaque' && core.name === 'bigint')
    return [{ ...STRING, name: 'number', schema: { type: 'integer' } }];
  throw invalidType(at, 'a template literal can hold only strings, numbers and literals', hint);
}

function joined(head: Parts, tail: Parts): Parts {
  const parts = [...head];
  for (const part of tail) {
    const last = parts.at(-1);
    if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
    else if (part !== '') parts.push(part);
  }
  if (parts.reduce((length, part) => length + (typeof part === 'string' ? part.length : 8), 0) > MAX_LITERAL_LENGTH) {
    throw new LimitExceeded(`a template literal is longer than the limit of ${MAX_LITERAL_LENGTH} characters`);
  }
  return parts;
}

export function template(written: Parts, at: SourceLocation): Type {
  let results: Parts[] = [[]];
  for (const part of written) {
    const tails = typeof part === 'string' ? [[part]] : alternativesOf(part).map((member) => partsOf(member, at));
    checkUnionSize(results.length * tails.length);
    results = results.flatMap((head) => tails.map((tail) => joined(head, tail)));
  }
  return union(
    results.map((parts): Type => {
      if (parts.every((part) => typeof part === 'string')) return literal(parts.join(''));
      return parts.length === 1 && parts[0] === STRING ? STRING : { kind: 'template', parts };
    }),
  );
}

export function patternOf({ parts }: TemplateType): string {
  const pieces = parts.map((part) => {
    if (typeof part === 'string') return part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const core = coreOf(part);
    if (core.kind !== 'primitive' || core.name !== 'number') return ANY_TEXT;
    return core.schema?.type === 'integer' ? INTEGER_TEXT : NUMBER_TEXT;
  });
  const anchored = pieces.at(-1) === ANY_TEXT ? ['^', ...pieces.slice(0, -1)] : ['^', ...pieces, '$'];
  return anchored.slice(anchored[1] === ANY_TEXT ? 2 : 0).join('');
}
