// The original of an approximation as a graph, with cycles where it is recursive.
import { LimitExceeded } from '../../lib/core/limit.js';
import { patternEngine } from '../../lib/runtime/webhook/ajv-setup.js';
import { knownFormat } from '../../lib/validator/formats/index.js';
import { includesJson } from '../lower/normalize/parts.js';
import { MAX_ORIGINAL_SCHEMAS, TOO_MANY_SCHEMAS } from '../model/approximation.js';
import { NOTES, type SourceSchema } from '../model/schema.js';

/** References and junctors that lead to one another with no field or item in between. */
export const MAX_CHAIN = 400;

const ONE_IN_PLACE = ['not', 'if', 'then', 'else'] as const;
const ONE_BELOW = ['items', 'contains', 'additionalProperties', 'propertyNames'] as const;
const UNEVALUATED = ['unevaluatedProperties', 'unevaluatedItems'] as const;
const JUNCTORS = ['allOf', 'anyOf', 'oneOf'] as const;
export const ONE = [...ONE_IN_PLACE, ...ONE_BELOW, ...UNEVALUATED];
export const LISTS = [...JUNCTORS, 'prefixItems'] as const;
export const MAPS = ['properties', 'patternProperties', 'dependentSchemas'] as const;

type Holders = (typeof ONE | typeof LISTS | typeof MAPS)[number];
type OneEach = { [keyword in (typeof ONE)[number]]?: Node };
type ListEach = { [keyword in (typeof LISTS)[number]]?: Node[] };
type MapEach = { [keyword in (typeof MAPS)[number]]?: Record<string, Node> };

/** JSON Schema in its standard meaning. A `$ref` is a member of `allOf`, and `const` is an `enum`. */
export interface Node extends Omit<SourceSchema, Holders>, OneEach, ListEach, MapEach {
  /** A format in the API server's meaning, which is that of our own types and tags. */
  serverFormat?: string;
  'x-max-depth'?: number;
}

export const ANYTHING: Node = Object.freeze({});
export const NOTHING: Node = Object.freeze({ not: ANYTHING });

/** The formats of JSON Schema that ajv can check. Any other only describes. */
const FORMATS = `date time date-time duration uri uri-reference uri-template email hostname ipv4 ipv6 regex uuid
  json-pointer relative-json-pointer`.split(/\s+/);

export interface Graph {
  root: Node;
  nodes: Node[];
  /** What could not be read, and so takes any value. */
  unread: { node: Node; keyword: string; cause: string }[];
  /** The `not` of a node, where it had to go for that reason. */
  dropped: Map<Node, Node>;
}

/** The schemas that speak of the same value as `node`. */
export function inPlace(node: Node): Node[] {
  return [
    ...JUNCTORS.flatMap((keyword) => node[keyword] ?? []),
    ...ONE_IN_PLACE.flatMap((keyword) => node[keyword] ?? []),
    ...Object.values(node.dependentSchemas ?? {}),
  ];
}

export function subschemasOf(node: Node): Node[] {
  return [
    ...[...ONE, ...LISTS].flatMap((keyword) => node[keyword] ?? []),
    ...MAPS.flatMap((keyword) => Object.values(node[keyword] ?? {})),
  ];
}

/** A TypeScript type never refuses further fields, though its reader closes the arms of a union. */
export function graphOf(source: SourceSchema, isTypeScript: boolean): Graph {
  const copies = new Map<SourceSchema, Node>();
  const copy = (schema: SourceSchema | boolean): Node => {
    if (typeof schema === 'boolean') return schema ? ANYTHING : NOTHING;
    if (!copies.has(schema)) copies.set(schema, { ...schema } as Node);
    return copies.get(schema)!;
  };
  const graph: Graph = { root: copy(source), nodes: [], unread: [], dropped: new Map() };
  for (const [schema, node] of copies) {
    if (graph.nodes.push(node) > MAX_ORIGINAL_SCHEMAS) throw new LimitExceeded(TOO_MANY_SCHEMAS);
    const { original, unread = [], absentFields = [] } = schema[NOTES] ?? {};
    for (const keyword of ONE) if (node[keyword] !== undefined) node[keyword] = copy(node[keyword] as SourceSchema);
    for (const keyword of LISTS) if (schema[keyword]) node[keyword] = schema[keyword].map(copy);
    for (const keyword of MAPS) {
      const entries = Object.entries(schema[keyword] ?? {}).map(([name, inner]) => [name, copy(inner)] as const);
      if (schema[keyword]) node[keyword] = Object.fromEntries(entries);
    }
    if (original) node.allOf = [...(node.allOf ?? []), copy(original())];
    if (isTypeScript && !schema[NOTES]?.isForeign && schema.properties) {
      if (Object.keys(schema.properties).length === 0) node.additionalProperties ??= NOTHING;
      else if (schema.additionalProperties === false) delete node.additionalProperties;
      node.properties = { ...Object.fromEntries(absentFields.map((name) => [name, NOTHING])), ...node.properties };
    }
    respell(node);
    graph.unread.push(...[...unread, ...dropBadPatterns(node)].map((it) => ({ node, ...it })));
  }
  cutCircles(graph);
  loosenAroundUnread(graph);
  return graph;
}

function respell(node: Node): void {
  if (node.const !== undefined) node.enum = node.enum && !includesJson(node.enum, node.const) ? [] : [node.const];
  if (node['x-kubernetes-int-or-string']) node.type ??= ['integer', 'string'];
  const { format = '' } = node;
  const isOurs = !node[NOTES]?.isForeign;
  if (isOurs && knownFormat(format)) node.serverFormat = format;
  if (node.serverFormat !== undefined || !FORMATS.includes(format)) delete node.format;

  const each = (names: string[]): Node[] => names.map((name) => ({ required: [name] }));
  const groups: Node[] = [
    ...(node['x-exactly-one-of'] ?? []).map((names) => ({ oneOf: each(names) })),
    ...(node['x-at-least-one-of'] ?? []).map((names) => ({ anyOf: each(names) })),
    ...(node['x-at-most-one-of'] ?? []).map((names) => ({ oneOf: [...each(names), { not: { anyOf: each(names) } }] })),
  ].map((group) => ({ ...group, [NOTES]: { at: node[NOTES]?.at } }));
  if (groups.length > 0) node.allOf = [...(node.allOf ?? []), ...groups];
  for (const keyword of ['const', 'x-exactly-one-of', 'x-at-least-one-of', 'x-at-most-one-of'] as const) {
    delete node[keyword];
  }
}

function dropBadPatterns(node: Node): { keyword: string; cause: string }[] {
  const dropped = [];
  if (node.pattern !== undefined && !patternEngine(node.pattern)) {
    dropped.push({ keyword: 'pattern', cause: 'pattern is no regular expression' });
    delete node.pattern;
  }
  for (const pattern of Object.keys(node.patternProperties ?? {}).filter((each) => !patternEngine(each))) {
    dropped.push({ keyword: 'patternProperties', cause: 'a key of patternProperties is no regular expression' });
    delete node.patternProperties![pattern];
  }
  return dropped;
}

/** No validator ever finishes with a schema that refers to itself with no field or item in between. */
function cutCircles(graph: Graph): void {
  const lengths = new Map<Node, number | 'open'>();
  const visit = (node: Node, depth: number): number => {
    const known = lengths.get(node);
    if (depth + (typeof known === 'number' ? known : 0) > MAX_CHAIN) {
      throw new LimitExceeded(`the schema's references form a chain longer than the limit of ${MAX_CHAIN}`);
    }
    if (typeof known === 'number') return known;
    lengths.set(node, 'open');
    let length = 0;
    for (const keyword of [...JUNCTORS, ...ONE_IN_PLACE, 'dependentSchemas'] as const) {
      const members = inPlace({ [keyword]: node[keyword] });
      if (members.some((member) => lengths.get(member) === 'open')) {
        graph.unread.push({ node, keyword, cause: 'it refers to itself with no field or item in between' });
        delete node[keyword];
      } else for (const member of members) length = Math.max(length, 1 + visit(member, depth + 1));
    }
    lengths.set(node, length);
    return length;
  };
  for (const node of graph.nodes) visit(node, 0);
}

/** A schema with a part missing takes too much. Under `not`, `oneOf` or `if`, that would refuse valid values. */
function loosenAroundUnread({ nodes, unread, dropped }: Graph): void {
  if (unread.length === 0) return;
  for (const { node, keyword } of unread) {
    if (/^(properties|patternProperties)$/.test(keyword)) delete node.additionalProperties;
    if (keyword === 'prefixItems') delete node.items;
    if (keyword === 'minContains') delete node.contains;
  }
  const users = new Map<Node, Node[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const inner of subschemasOf(node)) users.get(inner)?.push(node);
  const loose = new Set(unread.map(({ node }) => node));
  for (const node of loose) for (const user of users.get(node)!) loose.add(user);

  for (const node of loose) {
    const unions: Node[][] = [];
    if (node.not && loose.has(node.not)) {
      dropped.set(node, node.not);
      delete node.not;
    }
    if (node.contains && loose.has(node.contains)) delete node.maxContains;
    if (node.oneOf?.some((arm) => loose.has(arm))) {
      unions.push(node.oneOf);
      delete node.oneOf;
    }
    if (node.if && loose.has(node.if)) {
      unions.push([{ allOf: [node.if, node.then ?? ANYTHING] }, node.else ?? ANYTHING]);
      for (const keyword of ['if', 'then', 'else'] as const) delete node[keyword];
    }
    const members = unions.map((anyOf) => ({ anyOf, [NOTES]: { at: node[NOTES]?.at } }));
    if (members.length > 0) node.allOf = [...(node.allOf ?? []), ...members];
    if (unread.some((it) => it.node === node) || inPlace(node).length > 0) {
      for (const keyword of UNEVALUATED) delete node[keyword];
    }
  }
}
