// A library's JSON Schema in the spellings that suit a CRD, with a list of what it cannot hold.
import { equalJson, isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { knownFormat } from '../../../lib/validator/formats/index.js';
import { compileRegex } from '../../../lib/validator/regex.js';
import { splitLookaheads, translatePattern } from '../../model/ecma-pattern.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, ONE_SCHEMA } from '../../model/schema.js';
import { REFINED, UNFIT } from './messages.js';

export interface Finding {
  path: JsonPath;
  what: string;
}

/** The server means by these what the libraries do. Its `duration` is Go's, and its `hostname` is narrower. */
const SHARED_FORMATS = /^(date|date-time|email|uuid|ipv4|ipv6)$/;
const ANY_KEY = /^\^(\(\.\*\)|\.\*)\$$/;
const FLAGS = /^\(\?[ims]+\)/;

/** Undefined where RE2 cannot match it. */
function inRe2(pattern: string): string | undefined {
  const flags = FLAGS.exec(pattern)?.[0] ?? '';
  const bare = pattern.slice(flags.length);
  const translated = (part: string): string | undefined => {
    const { pattern: written, refusal } = translatePattern(part, !flags.includes('s'));
    return !refusal && compileRegex(flags + written).regex ? flags + written : undefined;
  };
  const { lookaheads, rest } = splitLookaheads(bare);
  if (lookaheads.length === 0) return translated(bare);
  // Lowering makes checks of their own of these.
  return !flags && [rest, ...lookaheads.map((each) => each.pattern)].every((part) => translated(part))
    ? pattern
    : undefined;
}

/** Changes `root` in place. A `$ref` into the root is made to lead to `home`, where the root will be put. */
export function tidy(root: JsonObject, home: string): { refinements: Finding[]; unfit: Finding[] } {
  const refinements: Finding[] = [];
  const unfit: Finding[] = [];

  const strings = (node: JsonObject, path: JsonPath): void => {
    const parts = [node, ...(Array.isArray(node.allOf) ? node.allOf : [])];
    const hasPattern = parts.some((part) => isJsonObject(part) && part.pattern !== undefined);
    const { format, pattern } = node;
    if (typeof format === 'string' && node.type === 'string') {
      if (hasPattern ? !SHARED_FORMATS.test(format) : node[REFINED] && !knownFormat(format)) delete node.format;
    }
    if (typeof pattern !== 'string') return;
    const translated = inRe2(pattern);
    if (translated !== undefined) return void (node.pattern = translated);
    delete node.pattern;
    refinements.push({ path, what: 'a pattern that RE2 lacks' });
  };

  const visit = (node: JsonValue | undefined, path: JsonPath): void => {
    if (!isJsonObject(node)) return;
    if (typeof node[UNFIT] === 'string') unfit.push({ path, what: node[UNFIT] });
    if (typeof node[REFINED] === 'string') refinements.push({ path, what: node[REFINED] });
    if (typeof node.$ref === 'string') node.$ref = node.$ref.replace(/^#(?=\/|$)(?!\/\$defs\/)/, () => home);
    strings(node, path);
    records(node);
    for (const keyword of ONE_SCHEMA) visit(node[keyword], [...path, keyword]);
    for (const keyword of [...LIST_OF_SCHEMAS, ...MAP_OF_SCHEMAS, '$defs', 'definitions']) {
      for (const [key, inner] of Object.entries(node[keyword] ?? {}))
        visit(inner as JsonValue, [...path, keyword, key]);
    }
    overlaps(node, refinements, path);
    if (isAnyJson(node, path.length === 0 ? home : `#/${path.join('/')}`)) delete node.anyOf;
  };
  visit(root, []);
  return { refinements, unfit };
}

/** Each library has its own long way to say "any key". */
function records(node: JsonObject): void {
  const { propertyNames: keys, patternProperties: patterns } = node;
  if (isJsonObject(keys) && Object.keys(keys).join() === 'type' && keys.type === 'string') delete node.propertyNames;
  const [only, second] = isJsonObject(patterns) ? Object.entries(patterns) : [];
  if (!only || second || node.properties || !ANY_KEY.test(only[0])) return;
  delete node.patternProperties;
  node.additionalProperties = only[1]!;
}

/** The usual recursive definition of every JSON value, such as `z.json()`, needs no depth. */
function isAnyJson({ anyOf }: JsonObject, self: string): boolean {
  const scalars = ['string', 'number', 'boolean', 'null'].map((type) => ({ type }));
  const all = [
    ...scalars,
    { type: 'array', items: { $ref: self } },
    { type: 'object', additionalProperties: { $ref: self } },
  ];
  return Array.isArray(anyOf) && all.every((arm) => anyOf.some((each) => equalJson(each, arm)));
}

/** Arms that only a refinement tells apart would both match, and `oneOf` would refuse the value. */
function overlaps(node: JsonObject, refinements: Finding[], path: JsonPath): void {
  const isInArm = (found: Finding): boolean =>
    found.path[path.length] === 'oneOf' && path.every((step, index) => found.path[index] === step);
  if (node.anyOf || !refinements.some(isInArm)) return;
  node.anyOf = node.oneOf!;
  delete node.oneOf;
}
