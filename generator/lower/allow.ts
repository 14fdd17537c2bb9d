// `x-allow`: which codes are off at a node, and what that leaves as it was written.
import { didYouMean } from '../../lib/core/suggest.js';
import { ALLOW_CODES } from '../check/codes.js';
import { error } from '../model/diagnostic.js';
import { locationOf, NOTES, type SourceSchema } from '../model/schema.js';
import { without } from './normalize/parts.js';
import { KEYWORDS_OF_REWRITE, REWRITES } from './rewrites.js';
import type { Scope } from './scope.js';

const WARNINGS = [
  'approximated',
  'refinement',
  'source-not-run',
  'deciding-default',
  'null-item',
  'unused-keyword',
  'unknown-format',
  'ignored-tag',
  'suspicious-tag',
];
const CODES = [...Object.keys(REWRITES), ...ALLOW_CODES, ...WARNINGS];

/** The scope of `node` itself, given that of its place. */
export function within(node: SourceSchema, scope: Scope): Scope {
  const at = locationOf(node) ?? scope.at;
  if (!node['x-allow']) return { ...scope, at };
  const added = [...new Set(node['x-allow'])].filter((code) => !scope.allow.includes(code));
  for (const code of added.filter((each) => !CODES.includes(each))) {
    const hint = didYouMean(code, CODES) ?? `These can be turned off: ${CODES.toSorted().join(', ')}.`;
    const message = `${code} is no check or rewrite that can be turned off`;
    scope.run.report(error('unknown-allow', locationOf(node, 'x-allow') ?? at, message, hint));
  }
  return { ...scope, at, allow: added.length > 0 ? [...scope.allow, ...added] : scope.allow };
}

/** Moves the keywords whose rewrite is off from the node to `withheld`. */
export function withhold(node: SourceSchema, { allow }: Scope, withheld: SourceSchema): SourceSchema {
  if (allow.length === 0) return node;
  const keywords = Object.entries(KEYWORDS_OF_REWRITE)
    .flatMap(([code, ofCode]) => (allow.includes(code) ? ofCode : []))
    .filter((keyword) => node[keyword] !== undefined);
  for (const keyword of keywords) Object.assign(withheld, { [keyword]: node[keyword] });
  if (keywords.length === 0) return node;
  // A `$ref` is no `allOf` to its author, and its target is merged all the same.
  const target = node[NOTES]?.refTarget;
  if (!target || !keywords.includes('allOf') || !node.allOf?.includes(target)) return without(node, ...keywords);
  withheld.allOf = node.allOf.filter((member) => member !== target);
  if (withheld.allOf.length === 0) delete withheld.allOf;
  return { ...without(node, ...keywords), allOf: [target] };
}
