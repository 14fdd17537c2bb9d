// Chooses the origin of each member of a checker's type, and puts the members back into the unions that were written.
import type TypeScript from 'typescript';
import { warning, type SourceLocation } from '../../../model/diagnostic.js';
import { groupBy } from '../../../model/order.js';
import { locate, ts } from '../compiler.js';
import { emptyDoc } from '../tags/doc.js';
import { coreOf, mapMembers } from '../types/structure.js';
import * as types from '../types/type.js';
import type { Type } from '../types/type.js';
import { isList, isScalar, literalIn, literalValueOf, membersOf, type FieldOrigin, type Origin } from './origin.js';

const { TypeFlags } = ts;

/** A member of a union, with the origin that it was found to have. */
export interface Match {
  type: Type;
  origin?: Origin;
}

/** How to read a member that no origin has as it is. */
export interface Reading {
  checker: TypeScript.TypeChecker;
  at: SourceLocation;
  scalar(type: TypeScript.Type): Type;
  declaredAs(type: TypeScript.Type): Type | undefined;
  made(type: TypeScript.Type, origin: Origin | undefined): Type;
}

/** The written union that `type` is, if nothing was done to it. A recursive one must stay the very same type. */
export function unchangedUnion(type: TypeScript.Type, origins: Origin[]): Type | undefined {
  const whole = origins[0]?.home?.whole;
  const isIntact = ({ written, home, layers, unsure }: Origin): boolean =>
    home?.checked === type && home.whole === whole && written === home.member && !layers?.length && !unsure;
  if (!whole || !type.isUnion() || !origins.every(isIntact)) return undefined;
  return mapMembers(whole, (member) => (origins.some(({ written }) => written === member) ? member : types.NEVER)) ===
    whole
    ? whole
    : undefined;
}

/** What one member of a union stands for. It is several where the checker has merged aliases of one type. */
export function matches(member: TypeScript.Type, origins: Origin[], reading: Reading): Match[] {
  const { checker, at } = reading;
  const type = unbranded(member, checker);
  const value = literalValueOf(type, checker);
  const isSame = ({ checked, written }: Origin): boolean => {
    const core = written && coreOf(written);
    return core?.kind === 'literal' ? core.value === value || checked === type : checked === member || checked === type;
  };
  const same = origins.filter((origin) => origin.written && isSame(origin));
  if (same.length > 0) return unchanged(value === undefined ? same : same.slice(0, 1), at);
  if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return [{ type: reading.scalar(type) }];

  const declared = reading.declaredAs(type);
  if (declared) return [{ type: declared }];
  const isEmpty = type.getProperties().length + checker.getIndexInfosOfType(type).length === 0;
  // A mapped type makes `{}` of free-form data.
  const free = origins.find(
    ({ written }) => written && [types.UNKNOWN, types.OBJECT].includes(coreOf(written) as types.Primitive),
  );
  if (isEmpty && free && type.getCallSignatures().length === 0) return [{ type: free.written!, origin: free }];
  const origin = closest(type, origins, checker);
  // It makes an object of a Date or a function too, which is still no data.
  const refused = origins.find(({ written }) => written && coreOf(written).kind === 'opaque');
  const isMapped = type.flags & TypeFlags.Object && (type as TypeScript.ObjectType).objectFlags & ts.ObjectFlags.Mapped;
  if (!origin && refused && isMapped) return [{ type: refused.written!, origin: refused }];
  return [{ type: reading.made(type, origin), origin }];
}

/** Puts members back into the written unions that they come from, in the order written. */
export function assemble(matches: Match[], origins: Origin[]): Type {
  const rankOf = ({ origin }: Match): number => (origin ? origins.indexOf(origin) : origins.length);
  // The checker's own order depends on what it was asked before.
  const textOf = ({ type }: Match): string => (type.kind === 'literal' ? String(type.value) : '');
  const ordered = matches.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || textOf(a).localeCompare(textOf(b), 'en', { numeric: true }),
  );
  const groups = groupBy(ordered, (match) => match.origin?.home?.whole ?? match);
  return types.union(
    [...groups.values()].map((group) => {
      const whole = group[0]!.origin?.home?.whole;
      if (!whole) return group[0]!.type;
      const byMember = groupBy(group, ({ origin }) => origin!.home!.member);
      return mapMembers(whole, (member) => types.union(byMember.get(member)?.map(({ type }) => type) ?? []));
    }),
  );
}

function unchanged(origins: Origin[], at: SourceLocation): Match[] {
  const matches = origins
    .filter(
      ({ written, home }, index) =>
        origins.findIndex((other) => other.written === written && other.home?.whole === home?.whole) === index,
    )
    .map((origin) => {
      const tagged = origin.layers?.filter(({ doc }) => doc).map(({ name: _name, ...layer }) => layer) ?? [];
      return { origin, type: layered(origin.written!, tagged) };
    });
  const isAmbiguous =
    matches.length > 1 &&
    matches.some(({ origin }) => origin.unsure) &&
    matches.some(({ type }) => type.kind !== 'primitive');
  return isAmbiguous ? matches.map(({ origin, type }) => ({ origin, type: withWarning(type, at) })) : matches;
}

/** The origin that explains most of an object or a list. */
function closest(type: TypeScript.Type, origins: Origin[], checker: TypeScript.TypeChecker): Origin | undefined {
  const wantsList = isList(type, checker);
  const candidates = origins.filter((origin) => (wantsList ? origin.item : origin.field));
  if (candidates.length < 2) return candidates[0];
  const scoreOf = (origin: Origin): number => {
    // One that the checker knows as another type is the least likely.
    const prior = origin.checked ? -0.5 : 0;
    if (wantsList) {
      const items = membersOf(type.getNumberIndexType() ?? type);
      const isAlike = (origin.length !== undefined) === checker.isTupleType(type);
      return prior + Number(isAlike) + Number(origin.item!().some(({ checked }) => checked && items.includes(checked)));
    }
    const properties = type.getProperties();
    const extra = origin.names!().filter((name) => !type.getProperty(name)).length;
    return properties.reduce(
      (sum, property) => sum + agreement(property, origin.field!(property.name), checker),
      prior - extra / 4,
    );
  };
  const scores = candidates.map(scoreOf);
  return candidates[scores.indexOf(Math.max(...scores))];
}

function agreement(
  property: TypeScript.Symbol,
  field: FieldOrigin | undefined,
  checker: TypeScript.TypeChecker,
): number {
  if (!field) return 0;
  const isDeclaredThere = property.declarations
    ?.map(locate)
    .some(({ file, line, column }) => file === field.at?.file && line === field.at.line && column === field.at.column);
  const values = membersOf(checker.getTypeOfSymbol(property)).filter(({ flags }) => !(flags & TypeFlags.Undefined));
  const origins = field.origins();
  const literals = origins.map(literalIn);
  const isExplained =
    values.length === 0
      ? origins.every(({ written }) => !written)
      : values.every((value) =>
          value.isLiteral()
            ? literals.includes(String(value.value as string))
            : origins.some((origin) => (isScalar(origin) ? origin.checked === value : (origin.field ?? origin.item))),
        );
  return 1 + Number(isDeclaredThere === true) + Number(isExplained);
}

/** Fields beside a string, a number or a list are a brand, which no value carries. */
export function unbranded(type: TypeScript.Type, checker: TypeScript.TypeChecker): TypeScript.Type {
  if (!type.isIntersection()) return type;
  return (
    type.types.find(
      (part) => !(part.flags & (TypeFlags.Object | TypeFlags.NonPrimitive)) || checker.isTupleType(part),
    ) ?? type
  );
}

export function layered(type: Type, layers: types.Annotation[] = []): Type {
  return layers.reduceRight((inner, layer) => types.annotated({ ...layer, narrowed: true }, inner), type);
}

export function withWarning(type: Type, at: SourceLocation): Type {
  const message = 'crdgen cannot tell which alias this computed type comes from, so some limits may be missing';
  const diagnostics = [
    warning('ignored-tag', at, message, 'Write out the type that results, or tag the field itself.'),
  ];
  return types.annotated({ doc: { ...emptyDoc(), diagnostics } }, type);
}
