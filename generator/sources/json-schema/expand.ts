// The graph of linked schemas as the model's tree. What is used twice is shared; what contains itself is cut.
import { setOwn } from '../../../lib/core/json.js';
import { LimitExceeded } from '../../../lib/core/limit.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { NOTES, type Notes, type SourceSchema } from '../../model/schema.js';
import { WELL_KNOWN } from '../../model/well-known.js';
import type { Linked } from './link.js';
import { locate } from './place.js';
import { typeNameOf } from './type-names.js';

/** Schemas in one resource once every `$ref` is written out. */
export const MAX_EXPANDED_SCHEMAS = 200_000;
/** Schemas inside one another, each `$ref` followed counting as one. */
export const MAX_REF_NESTING = 400;

const RULES = 'x-kubernetes-validations';
const ON_THE_SAME_VALUE = new Set(['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas']);
/** Beside a `$ref` these replace the target's; any other keyword holds as well as the target's. */
const REPLACING = /^(description|title|default|example|deprecated|externalDocs|nullable|x-print-column|x-selectable)$/;

interface Context {
  /** Fields and items entered. */
  level: number;
  nesting: number;
  /** The nearest `x-max-depth`, and the level at which it was given. */
  maxDepth?: { limit: number; level: number };
}

export function expandResource(root: Linked): { schema: SourceSchema; diagnostics: Diagnostic[] } {
  const expansion = new Expansion();
  try {
    const schema = expansion.expand(root, { level: 0, nesting: 0 });
    const notes: Notes = { at: schema[NOTES]?.at, keywordAt: schema[NOTES]?.keywordAt, ecmaPatterns: true };
    if (root.original) notes.original = schema[NOTES]?.original;
    return { schema: { ...schema, [NOTES]: notes }, diagnostics: [...expansion.diagnostics] };
  } catch (thrown) {
    if (!(thrown instanceof LimitExceeded)) throw thrown;
    const hint = 'Repeat fewer large schemas, lower x-max-depth, or make a part free-form.';
    return { schema: {}, diagnostics: [error('ref-expansion-limit', locate(root.place), thrown.message, hint)] };
  }
}

class Expansion {
  readonly diagnostics = new Set<Diagnostic>();
  private readonly done = new Map<Linked, { schema: SourceSchema; size: number }>();
  /** The schemas around the current one: how often each is, at what level last, and how often it may be. */
  private readonly open = new Map<Linked, { count: number; level: number; limit?: number }>();
  private readonly refused = new Set<Linked>();
  private readonly notes = new Map<Linked, Notes>();
  private size = 0;
  private cuts = 0;

  expand(node: Linked, outer: Context): SourceSchema {
    const known = this.done.get(node);
    const [sizeBefore, cutsBefore] = [this.size, this.cuts];
    this.size += known?.size ?? 1;
    if (this.size > MAX_EXPANDED_SCHEMAS) {
      throw new LimitExceeded(`the schema's references expand past the limit of ${MAX_EXPANDED_SCHEMAS} schemas`);
    }
    if (known) return known.schema;
    if (outer.nesting > MAX_REF_NESTING) {
      throw new LimitExceeded(`the schema's references nest deeper than the limit of ${MAX_REF_NESTING} levels`);
    }

    const context = entering(node, outer);
    const visit = this.open.get(node);
    const ownLimit = context.maxDepth?.level === context.level ? context.maxDepth.limit : undefined;
    this.open.set(node, {
      count: (visit?.count ?? 0) + 1,
      level: context.level,
      limit: visit ? visit.limit : ownLimit,
    });
    const schema = this.convert(node, context);
    if (visit) this.open.set(node, visit);
    else this.open.delete(node);

    // With a cut below it, a schema depends on the way by which it was reached.
    if (this.cuts === cutsBefore) this.done.set(node, { schema, size: this.size - sizeBefore });
    return schema;
  }

  private convert(node: Linked, context: Context): SourceSchema {
    for (const diagnostic of node.diagnostics) this.diagnostics.add(diagnostic);
    const { original } = node;
    if (original) return { 'x-approximate': true, [NOTES]: { at: locate(node.place), original: () => original } };
    const subschemas = node.subschemas.map(({ keyword, schema }) =>
      this.expand(schema, ON_THE_SAME_VALUE.has(keyword) ? context : { ...context, level: context.level + 1 }),
    );
    const target = node.target ? this.follow(node, node.target, context) : node.builtIn;
    const notes = this.notes.get(node) ?? notesOf(node);
    this.notes.set(node, notes);
    if (!node.keywords) return { ...(node.place.value === false && { not: {} }), [NOTES]: notes };

    const { $ref, 'x-max-depth': maxDepth, ...keywords } = node.keywords.values;
    const own = keywords as Record<string, unknown>;
    node.subschemas.forEach(({ keyword, key, schema: { place } }, index) => {
      const keepsBoolean = keyword === 'additionalProperties' && typeof place.value === 'boolean';
      if (key === undefined) return void (own[keyword] = keepsBoolean ? place.value : subschemas[index]);
      if (own[keyword] === node.keywords!.values[keyword]) own[keyword] = typeof key === 'number' ? [] : {};
      setOwn(own[keyword] as Record<string, unknown>, String(key), subschemas[index]);
    });
    const schema = keyingConditions({ ...(own as SourceSchema), [NOTES]: notes }, node);
    return target ? withTarget(schema, target) : schema;
  }

  private follow(from: Linked, target: Linked, context: Context): SourceSchema {
    const visit = this.open.get(target);
    if (!visit) return this.expand(target, context);
    const at = locate(from.place, ...(from.keywords?.origin('$ref') ?? []));
    const limit = visit.limit ?? context.maxDepth?.limit;
    const isCycle = visit.level === context.level;
    if (!isCycle && limit !== undefined && visit.count < limit) return this.expand(target, context);

    if (isCycle || limit === undefined) {
      const name = typeNameOf(target) ?? 'this schema';
      const fault = isCycle
        ? error('ref-cycle', at, `${name} refers to itself with no field or item in between`, 'Remove the $ref.')
        : error(
            'recursive-schema',
            at,
            `${name} contains itself, and a CRD cannot be recursive`,
            'Add x-max-depth: N (the maxDepth tag) to it: N levels are checked, and deeper data is kept unchecked.',
          );
      if (!this.refused.has(from)) this.diagnostics.add(fault);
      this.refused.add(from);
    } else this.cuts++;
    return recursionCut(target, at);
  }
}

/** A limit beside a `$ref` comes before that of its target. */
function entering(node: Linked, { level, nesting, maxDepth }: Context): Context {
  const limit = node.keywords?.values['x-max-depth'] as number | undefined;
  const isKept = limit === undefined || maxDepth?.level === level;
  return { level, nesting: nesting + 1, maxDepth: isKept ? maxDepth : { limit, level } };
}

function notesOf(node: Linked): Notes {
  const { place, keywords } = node;
  const keywordAt: Record<string, SourceLocation> = {};
  const { description, [RULES]: rules } = keywords?.values ?? {};
  for (const keyword of Object.keys(keywords?.values ?? {}))
    keywordAt[keyword] = locate(place, ...keywords!.origin(keyword));
  if (Array.isArray(rules))
    rules.forEach((_, i) => (keywordAt[`${RULES}/${i}`] = locate(place, ...keywords!.origin(RULES, i))));
  const typeName = typeNameOf(node);
  const typeDescription = typeName !== undefined && typeof description === 'string' ? description : undefined;
  return { at: locate(place), keywordAt, ...(typeName && { typeName }), ...(typeDescription && { typeDescription }) };
}

function withTarget(own: SourceSchema, target: SourceSchema): SourceSchema {
  if (!Object.keys(own).every((keyword) => REPLACING.test(keyword) || keyword === 'x-allow')) {
    return { ...own, allOf: [target, ...(own.allOf ?? [])], [NOTES]: { ...own[NOTES], refTarget: target } };
  }
  const allowed = own['x-allow'] && { 'x-allow': [...(target['x-allow'] ?? []), ...own['x-allow']] };
  const [ownNotes, targetNotes] = [own[NOTES]!, target[NOTES]];
  const keywordAt = { ...targetNotes?.keywordAt, ...ownNotes.keywordAt };
  return { ...target, ...own, ...allowed, [NOTES]: { ...targetNotes, ...ownNotes, keywordAt } };
}

/** As in TypeScript, a list of `Condition` is keyed by `type`. */
function keyingConditions(schema: SourceSchema, node: Linked): SourceSchema {
  const items = node.subschemas.find(({ keyword }) => keyword === 'items')?.schema;
  if (items?.builtIn !== WELL_KNOWN.Condition || schema['x-kubernetes-list-type']) return schema;
  return { ...schema, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] };
}

/** Stands for a recursive schema below its `x-max-depth`, and keeps whatever is there. */
function recursionCut(target: Linked, at: SourceLocation): SourceSchema {
  const notes: Notes = { at, typeName: typeNameOf(target), recursionCut: true };
  const types = typesOf(target, new Set());
  const others = new Set(types.filter((type) => type !== 'null'));
  const cut: SourceSchema = { [NOTES]: notes, ...(types.includes('null') && { nullable: true }) };
  if (others.size === 1 && others.has('array')) return { ...cut, type: 'array', items: {} };
  if (others.size === 1 && others.has('object')) cut.type = 'object';
  return { ...cut, 'x-kubernetes-preserve-unknown-fields': true };
}

function typesOf(node: Linked, seen: Set<Linked>): unknown[] {
  if (seen.has(node)) return [];
  seen.add(node);
  const { type, nullable, properties } = node.keywords?.values ?? {};
  const orNull = nullable ? ['null'] : [];
  if (type ?? properties) return [type ?? 'object', ...orNull].flat();
  const members = node.subschemas
    .filter(({ keyword }) => /^(all|any|one)Of$/.test(keyword))
    .map(({ schema }) => schema);
  const parts = node.target ? [node.target] : members;
  return [...orNull, ...(parts.length > 0 ? parts.flatMap((part) => typesOf(part, seen)) : ['unknown'])];
}
