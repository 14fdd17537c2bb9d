// Turns an evaluated type into a finite schema.
import { equalJson, setOwn } from '../../../../lib/core/json.js';
import { LimitExceeded } from '../../../../lib/core/limit.js';
import { error, type Diagnostic, type SourceLocation } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';
import { WELL_KNOWN } from '../../../model/well-known.js';
import { isDependency } from '../compiler.js';
import { MAX_NESTING, MAX_SCHEMA_NODES } from '../limits.js';
import { alternativesOf, coreOf, includesUndefined } from '../types/structure.js';
import { patternOf } from '../types/template.js';
import {
  invalidType,
  NEVER,
  NULL,
  TypeFault,
  UNDEFINED,
  type Annotation,
  type Field,
  type ObjectType,
  type Primitive,
  type TupleType,
  type Type,
} from '../types/type.js';
import { annotate } from './annotate.js';
import { placedAt, seenFrom, type OwnField } from './dependencies.js';
import { unchecked } from './refinements.js';
import { isAnyJson, isCondition, isScalar, listOf, recursionCutOf, sizeOf, withKeys } from './shapes.js';
import { unionOf } from './unions.js';

/** Where in the resource a type is being converted. */
interface Place {
  /** The nearest field or declaration. */
  at: SourceLocation;
  nesting: number;
  /** The nearest `@maxDepth`, and whether it is on this very value. */
  maxDepth?: { limit: number; isDirect: boolean };
  /** Below `@approximate`, where a recursive type needs no `@maxDepth`. */
  isApproximated?: boolean;
  /** In one of several arms of a union, or in a tuple. */
  isAmongOthers?: boolean;
  allowed: string[];
  /** The CEL of the rules on the way here. */
  rules: string[];
  /** The last field on the way here that the user wrote, and not a package. */
  own: OwnField;
}

function isAbsent(type: Type): boolean {
  if (type.kind === 'builtIn') return false;
  const core = coreOf(type);
  if (core.kind === 'union') return alternativesOf(core).every((member) => coreOf(member) === UNDEFINED);
  return core === UNDEFINED || core === NEVER;
}

/** `keyof` and `PropertyKey` have symbols among their members, which no JSON value is. */
function isSymbol(type: Type): boolean {
  return type.kind === 'opaque' && type.name === 'symbol';
}

function entering(place: Place, { doc, at }: Annotation): Place {
  const limit = place.maxDepth?.isDirect ? undefined : doc?.maxDepth;
  const allowed = doc?.keywords['x-allow'];
  const rules = doc?.keywords['x-kubernetes-validations'];
  return {
    at: at ?? place.at,
    nesting: place.nesting,
    isApproximated: place.isApproximated || doc?.keywords['x-approximate'],
    isAmongOthers: place.isAmongOthers,
    own: place.own,
    maxDepth: limit === undefined ? place.maxDepth : { limit, isDirect: true },
    allowed: allowed ? [...place.allowed, ...allowed] : place.allowed,
    rules: rules ? [...place.rules, ...rules.map(({ rule }) => rule)] : place.rules,
  };
}

function below(place: Place): Place {
  if (place.nesting >= MAX_NESTING) {
    const hint = 'If the type is recursive, add @maxDepth to it.';
    throw new LimitExceeded(`the type is nested deeper than the limit of ${MAX_NESTING} levels`, hint);
  }
  return { ...place, nesting: place.nesting + 1, maxDepth: place.maxDepth && { ...place.maxDepth, isDirect: false } };
}

/** Converts one resource, and gathers what is wrong with it. */
export class Converter {
  readonly diagnostics = new Set<Diagnostic>();
  /** The types around the current one: how often each is, and how often it may be. */
  private readonly visits = new Map<unknown, { count: number; limit?: number; whole: SourceSchema[] }>();
  private size = 0;

  constructor(private readonly kubenode: boolean) {}

  root(type: Type, at: SourceLocation): SourceSchema {
    return this.convert(type, { at, nesting: 0, allowed: [], rules: [], own: { at } });
  }

  private convert(type: Type, place: Place): SourceSchema {
    if (type.kind === 'annotated') return this.annotated(type, place);
    this.size += type.kind === 'builtIn' ? sizeOf(type.schema) : 1;
    if (this.size > MAX_SCHEMA_NODES) {
      throw new LimitExceeded(`the type expands to more than the limit of ${MAX_SCHEMA_NODES} values`);
    }
    switch (type.kind) {
      case 'builtIn':
        return this.builtIn(type.schema, place);
      case 'primitive':
        return this.primitive(type, place);
      case 'literal': {
        const { value } = type;
        const isInteger = typeof value === 'bigint' || Number.isInteger(value);
        return { type: isInteger ? 'integer' : (typeof value as 'string' | 'number' | 'boolean'), enum: [value] };
      }
      case 'template':
        return { type: 'string', pattern: patternOf(type) };
      case 'array':
        return this.list(type.element, place);
      case 'tuple':
        return this.tuple(type, { ...place, isAmongOthers: true });
      case 'object':
        return this.visiting(type, type, place, () => this.object(type, place));
      case 'union': {
        const present = type.members.filter((member) => !isAbsent(member) && !isSymbol(member));
        const isAmongOthers = place.isAmongOthers || present.filter((member) => member !== NULL).length > 1;
        const members = present.map((each) => this.convert(each, { ...place, isAmongOthers }));
        return members.length > 1 ? unionOf(members) : (members[0] ?? this.convert(NEVER, place));
      }
      case 'opaque':
        if (this.kubenode && type.name === 'Date') return WELL_KNOWN.Time;
        throw new TypeFault(type.diagnostic);
    }
  }

  private builtIn(schema: SourceSchema, place: Place): SourceSchema {
    let obstacle = place.isAmongOthers && 'the schema is only one part of a TypeScript union or tuple';
    if (place.isApproximated || schema['x-approximate']) obstacle ||= 'the whole schema is approximated';
    return obstacle ? unchecked(schema, obstacle, this.reporter(place)) : schema;
  }

  private primitive({ name, schema }: Primitive, { at }: Place): SourceSchema {
    if (name === 'never' || name === 'undefined') {
      throw invalidType(
        at,
        `no value has this type, which comes out as ${name}`,
        'Correct the type, or remove the field.',
      );
    }
    return schema ?? (name === 'unknown' ? {} : { type: name });
  }

  private reporter({ allowed, own }: Place): (diagnostic: Diagnostic) => void {
    return (diagnostic) => {
      if (diagnostic.severity === 'error' || !allowed.includes(diagnostic.code))
        this.diagnostics.add(seenFrom(own, diagnostic));
    };
  }

  private annotate(schema: SourceSchema, annotation: Annotation, place: Place): SourceSchema {
    return placedAt(place.own, annotate(schema, annotation, this.reporter(place)));
  }

  private annotated(type: Extract<Type, { kind: 'annotated' }>, outside: Place): SourceSchema {
    const { annotation } = type;
    const place = entering(outside, annotation);
    if (annotation.name !== undefined && isAnyJson(type)) return this.annotate({}, annotation, place);
    const convert = (): SourceSchema => this.annotate(this.convert(type.target(), place), annotation, place);
    // Each level of `DeepPartial<Tree>` is a type of its own, but all have the comment with Tree's @maxDepth.
    const isCounted = annotation.doc?.maxDepth !== undefined && (annotation.at ?? annotation.origin === 'derived');
    if (isCounted) return this.visiting(annotation.doc, type, place, convert);
    return annotation.at ? this.visiting(type, type, place, convert) : convert();
  }

  private visiting(key: unknown, type: Type, place: Place, convert: () => SourceSchema): SourceSchema {
    const visit = this.visits.get(key) ?? {
      count: 0,
      whole: [],
      limit: place.maxDepth?.isDirect ? place.maxDepth.limit : undefined,
    };
    if (visit.count > 0) {
      const name = type.kind === 'annotated' ? type.annotation.name : undefined;
      const limit = visit.limit ?? place.maxDepth?.limit;
      if (limit === undefined && place.isApproximated) return this.standIn(visit.whole);
      if (limit === undefined) {
        const message = `${name ?? 'this type'} contains itself, and a CRD cannot be recursive`;
        const hint = 'Add @maxDepth N to it: N levels are checked, and deeper data is kept unchecked.';
        throw new TypeFault(error('recursive-type', place.at, message, hint));
      }
      if (visit.count >= limit) return this.cut(type, name, place);
    }
    this.visits.set(key, { ...visit, count: visit.count + 1 });
    try {
      return (visit.whole[0] = convert());
    } finally {
      if (visit.count === 0) this.visits.delete(key);
      else this.visits.set(key, visit);
    }
  }

  /** Stands for a type that is still being converted. Its title keeps it from being equal to the stand-in of another. */
  private standIn(whole: SourceSchema[]): SourceSchema {
    return { title: String(this.size++), [NOTES]: { original: () => whole[0] ?? {} } };
  }

  /** A rule on the last checked level may read a scalar of the next, and compiles only if that is declared. */
  private cut(type: Type, name: string | undefined, place: Place): SourceSchema {
    const cut = recursionCutOf(type, name, place.at);
    const core = coreOf(type);
    if (core.kind !== 'object') return cut;
    const selections = place.rules.flatMap((rule) => [...rule.matchAll(/(?<!\bself|\boldSelf)\.\??(\w+)/g)]);
    const read = [...core.fields].filter(
      ([field, { type }]) => selections.some(([, selected]) => selected === field) && isScalar(type()),
    );
    const properties = read.flatMap(([field, declared]) => {
      const schema = this.field(declared, place, field)?.schema;
      return schema ? [[field, schema] as const] : [];
    });
    return properties.length > 0 ? { ...cut, properties: Object.fromEntries(properties) } : cut;
  }

  private list(element: Type, place: Place): SourceSchema {
    if (isAbsent(element)) return listOf([], 0, undefined);
    const items = this.convert(element, below(place));
    if (!isCondition(items)) return { type: 'array', items };
    return { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] };
  }

  private tuple({ elements, rest }: TupleType, place: Place): SourceSchema {
    const head = elements.map(({ type }) => this.convert(type, below(place)));
    const tail = rest && this.convert(rest, place);
    if (tail && !tail.items) throw invalidType(place.at, 'only a list can follow `...`', 'Write ...T[].');
    return listOf(head, elements.filter(({ optional }) => !optional).length, tail?.items);
  }

  /** A field's schema, or nothing if it can only be absent. A fault ends this field alone. */
  private field(field: Field, outside: Place, name?: string): { schema: SourceSchema; optional: boolean } | undefined {
    const at = field.at ?? outside.at;
    const own = field.at && !isDependency(at.file) ? { at, name } : outside.own;
    const annotations: Annotation[] = field.docs.length > 0 ? field.docs.map((doc) => ({ doc, at })) : [{ at }];
    const place = annotations.reduceRight(entering, { ...below(outside), own });
    try {
      const type = field.type();
      const optional = field.optional || includesUndefined(type);
      if (optional && isAbsent(type)) return undefined;
      const schema = annotations.reduce((inner, each) => this.annotate(inner, each, place), this.convert(type, place));
      return { schema, optional };
    } catch (thrown) {
      if (!(thrown instanceof TypeFault)) throw thrown;
      this.diagnostics.add(seenFrom(own, thrown.diagnostic));
      for (const doc of field.docs) doc.diagnostics.forEach((diagnostic) => this.diagnostics.add(diagnostic));
      return { schema: {}, optional: true };
    }
  }

  private object(type: ObjectType, place: Place): SourceSchema {
    type.diagnostics?.forEach((diagnostic) => this.diagnostics.add(diagnostic));
    const properties: Record<string, SourceSchema> = {};
    const required: string[] = [];
    const absentFields: string[] = [];
    for (const [name, field] of type.fields) {
      const converted = this.field(field, place, name);
      if (!converted) {
        absentFields.push(name);
        continue;
      }
      setOwn(properties, name, converted.schema);
      if (!converted.optional && !this.kubenode) required.push(name);
    }
    const indexes = type.indexes.flatMap(({ key, value }) => {
      const schema = this.field({ ...value, optional: true }, place)?.schema;
      return schema ? [{ key: this.convert(key, place), value: schema }] : [];
    });
    // Beside an index signature, a field that is merely not declared would be taken.
    if (indexes.length > 0) for (const name of absentFields) setOwn(properties, name, { not: {} });
    const isEmptyOnPurpose = indexes.length === 0 && (type.closed === true || type.indexes.length > 0);
    const schema: SourceSchema = {
      type: 'object',
      [NOTES]: { at: place.at, ...(absentFields.length > 0 && { absentFields }) },
    };
    if (type.fields.size > 0 || isEmptyOnPurpose) schema.properties = properties;
    if (required.length > 0) schema.required = required;
    if (indexes.every(({ value }) => equalJson(value, indexes[0]!.value))) return withKeys(schema, indexes);
    const hint = 'Give all keys one type of value, or declare a field for each.';
    throw invalidType(place.at, 'the values of a map cannot differ by key', hint);
  }
}
