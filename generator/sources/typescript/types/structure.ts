// Looks through aliases and built-in types at the structure beneath, and puts their tags back afterwards.
import { LimitExceeded } from '../../../../lib/core/limit.js';
import { unenforced } from '../../../model/approximation.js';
import type { Diagnostic } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';
import { MAX_ALIAS_CHAIN } from '../limits.js';
import { emptyDoc } from '../tags/doc.js';
import {
  annotated,
  BOOLEAN,
  checkUnionSize,
  circularType,
  FALSE,
  literal,
  NEVER,
  NULL,
  OBJECT,
  STRING,
  TRUE,
  UNDEFINED,
  union,
  UNKNOWN,
  type Annotation,
  type CoreType,
  type Field,
  type Type,
} from './type.js';

const builtIns = new WeakMap<SourceSchema, Type>();
const structures = new WeakMap<SourceSchema, Type>();
const alternatives = new WeakMap<Type, Type[]>();

export function builtIn(schema: SourceSchema): Type {
  if (!builtIns.has(schema)) builtIns.set(schema, { kind: 'builtIn', schema });
  return builtIns.get(schema)!;
}

function builtInField(schema: SourceSchema, optional: boolean): Field {
  return { optional, docs: [], type: () => builtIn(schema), builtIn: schema };
}

/** A type that is made from a schema's parts has other values than the schema takes, so no webhook can run it. */
function lostByDeriving(schema: SourceSchema): Diagnostic[] {
  return unenforced(schema[NOTES]?.webhookChecks, 'a TypeScript type reshapes the schema');
}

function scalarStructureOf(schema: SourceSchema): Type {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return union(values.map((value) => (value === null ? NULL : literal(value as string))));
  if (schema.type === 'null') return NULL;
  if (Array.isArray(schema.type) && schema.type.toSorted().join() !== 'integer,string')
    return union(schema.type.map((type) => builtIn({ ...schema, type })));
  if (Array.isArray(schema.type) || schema['x-kubernetes-int-or-string']) {
    const text: SourceSchema = { type: 'string', ...(schema.pattern && { pattern: schema.pattern }) };
    return union([builtIn({ type: 'integer' }), builtIn(text)]);
  }
  const arms = schema.type === undefined ? (schema.anyOf ?? schema.oneOf) : undefined;
  if (arms) return annotated({ doc: { ...emptyDoc(), diagnostics: lostByDeriving(schema) } }, union(arms.map(builtIn)));
  if (schema.type === undefined) return schema.allOf ? { kind: 'primitive', name: 'unknown', schema } : UNKNOWN;
  if (schema.type === 'boolean') return BOOLEAN;
  return { kind: 'primitive', name: schema.type === 'string' ? 'string' : 'number', schema };
}

function structureOf(schema: SourceSchema): Type {
  if (schema.type !== 'object' && schema.type !== 'array') return scalarStructureOf(schema);
  const { type, description, items, properties = {}, required, additionalProperties: values, ...keywords } = schema;
  const fields = new Map<string, Field>();
  for (const [name, child] of Object.entries(properties))
    fields.set(name, builtInField(child, !required?.includes(name)));
  const indexes = typeof values === 'object' ? [{ key: STRING, value: builtInField(values, false) }] : [];
  const object: Type = fields.size + indexes.length > 0 ? { kind: 'object', fields, indexes } : OBJECT;
  const core: Type = type === 'array' ? { kind: 'array', element: builtIn(items ?? {}) } : object;
  return annotated(
    {
      doc: {
        ...emptyDoc(),
        description,
        keywords: Object.fromEntries(Object.entries(keywords)),
        diagnostics: lostByDeriving(schema),
      },
    },
    core,
  );
}

/** A type's structure, and the annotations around it from the outermost in. */
export function peel(type: Type): { core: CoreType; layers: Annotation[] } {
  const layers: Annotation[] = [];
  let core = type;
  while (core.kind === 'annotated' || core.kind === 'builtIn') {
    if (core.kind === 'builtIn') {
      if (!structures.has(core.schema)) structures.set(core.schema, structureOf(core.schema));
      core = structures.get(core.schema)!;
    } else {
      if (core.annotation.at && layers.includes(core.annotation)) throw circularType(core.annotation.at);
      if (layers.push(core.annotation) > MAX_ALIAS_CHAIN) {
        throw new LimitExceeded(`a type leads through more than the limit of ${MAX_ALIAS_CHAIN} aliases`);
      }
      core = core.target();
    }
  }
  return { core, layers };
}

export function coreOf(type: Type): CoreType {
  return peel(type).core;
}

/** Hands the tags of `layers` down to a type that was made from theirs. */
export function inheriting(layers: Annotation[], type: Type, without: string[] = []): Type {
  const seen = new Set<unknown>();
  return layers.reduceRight((inner, layer) => {
    const { doc, loosened } = layer;
    if (!doc || seen.has(doc) || type === NEVER) return inner;
    seen.add(doc);
    const origin = layer.origin ?? 'derived';
    return annotated({ doc, origin, loosened, without: [...(layer.without ?? []), ...without] }, inner);
  }, type);
}

/** The members of a union through all aliases, with `boolean` as two; any other type is its own only member. */
export function alternativesOf(type: Type): Type[] {
  if (type.kind === 'literal') return [type];
  let members = alternatives.get(type);
  if (members) return members;
  const { core, layers } = peel(type);
  if (core.kind === 'union') {
    const distinct = new Set<Type>();
    for (const member of core.members) {
      for (const alternative of alternativesOf(member)) distinct.add(alternative);
      checkUnionSize(distinct.size);
    }
    members = [...distinct].map((member) => inheriting(layers, member));
  } else {
    members = core === NEVER ? [] : core === BOOLEAN ? [TRUE, FALSE] : [type];
  }
  alternatives.set(type, members);
  return members;
}

/** Transforms each member of a union. Tags stay on the whole, and a type that nothing changed keeps its name. */
export function mapMembers(type: Type, transform: (member: Type) => Type): Type {
  const { core, layers } = peel(type);
  if (core === NEVER) return type;
  if (core.kind !== 'union' && core !== BOOLEAN) return transform(type);
  const members = core.kind === 'union' ? core.members : [TRUE, FALSE];
  const results = members.map((member) => mapMembers(member, transform));
  if (results.every((result, index) => result === members[index])) return type;
  const result = union(results);
  if (!results.every((each, index) => each === NEVER || each === members[index])) return inheriting(layers, result);
  if (result === NEVER) return NEVER;
  return layers.reduceRight(
    (inner, { name: _name, ...layer }) => annotated({ ...layer, narrowed: true }, inner),
    result,
  );
}

export function withoutMembers(type: Type, isDropped: (member: Type) => boolean): Type {
  return mapMembers(type, (member) => (isDropped(member) ? NEVER : member));
}

export function withoutUndefined(type: Type): Type {
  return withoutMembers(type, (member) => coreOf(member) === UNDEFINED);
}

export function includesUndefined(type: Type): boolean {
  if (type.kind === 'builtIn') return false;
  const core = coreOf(type);
  return core.kind === 'union'
    ? alternativesOf(core).some((member) => coreOf(member) === UNDEFINED)
    : core === UNDEFINED;
}
