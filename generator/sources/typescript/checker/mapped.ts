// The origins of a mapped type.
import type TypeScript from 'typescript';
import { docOf } from '../comments.js';
import { locate, ts } from '../compiler.js';
import { literal, NUMBER } from '../types/type.js';
import { parameterIn } from './conditional.js';
import { isKeyof } from '../types/needs.js';
import {
  attempt,
  isScalar,
  literalIn,
  once,
  sourcesOf,
  type FieldOrigin,
  type Origin,
  type Bindings,
  type Tracing,
} from './origin.js';

/** The `T` of `K in keyof T`, or of `K in Keys` with `Keys extends keyof T`. Its fields hand down their comments. */
function sourceNodeOf(keys: TypeScript.TypeNode, { checker }: Tracing): TypeScript.TypeNode | undefined {
  const declaration = ts.isTypeReferenceNode(keys)
    ? checker.getSymbolAtLocation(keys.typeName)?.declarations?.[0]
    : undefined;
  const operator = declaration && ts.isTypeParameterDeclaration(declaration) ? declaration.constraint : keys;
  return isKeyof(operator) ? operator.type : undefined;
}

function letters(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

function objectOrigin(node: TypeScript.MappedTypeNode, bindings: Bindings, sources: Origin[], tracer: Tracing): Origin {
  const { name: parameter, constraint } = node.typeParameter;
  const doc = docOf(node.typeParameter, node.getStart() + 1);
  const keys = once(() => tracer.trace(constraint, bindings));
  const withKey = (...origins: Origin[]): Bindings =>
    new Map(bindings).set(parameter.text, () => origins.map((key) => ({ ...key, unsure: origins.length > 1 })));
  const fieldAt = (found: Origin[], original?: FieldOrigin): FieldOrigin => ({
    at: original?.at ?? locate(node),
    docs: doc ? [doc] : [],
    original: original?.original && original.docs.length === 0 ? original.original : original,
    origins: once(() => attempt(() => tracer.trace(node.type, withKey(...found)))),
  });
  /** Each key with the names that `as` gives it, where `undefined` is one that is not known. */
  const renamed = once(() =>
    keys().map((key) => ({
      key,
      names: (node.nameType ? tracer.trace(node.nameType, withKey(key)) : [key]).map(literalIn),
    })),
  );
  const keysFor = (name: string): Origin[] => {
    const exact = renamed().filter(({ names }) => names.includes(name));
    if (exact.length > 0) return exact.slice(0, 1).map(({ key }) => key);
    const unknown = renamed().flatMap(({ key, names }) => (names.includes(undefined) ? [key] : []));
    // Helpers that rename fields mostly change their case.
    const alike = unknown.filter((key) => letters(literalIn(key) ?? '') === letters(name));
    if (alike.length > 0) return [alike.find((key) => literalIn(key) === name) ?? alike[0]!];
    if (unknown.some(({ written }) => !written)) return tracer.pairing.originsOf(literal(name));
    return unknown.filter((key) => literalIn(key) !== undefined);
  };
  const fields = new Map<string, FieldOrigin | undefined>();
  const field = (name: string): FieldOrigin | undefined => {
    if (fields.has(name)) return fields.get(name);
    const found = keysFor(name);
    const source = found.length === 1 && (sources.length === 1 || sources.every(({ unsure }) => unsure));
    const original = source ? sources.map((each) => each.field?.(literalIn(found[0]!)!)).find(Boolean) : undefined;
    return fields.set(name, found.length > 0 ? fieldAt(found, original) : undefined).get(name);
  };
  return {
    sources: sources.length === 1 ? sourcesOf(sources[0]!) : [],
    names: () => renamed().flatMap(({ key, names }) => names.flatMap((name) => name ?? literalIn(key) ?? [])),
    field,
    indexes: () =>
      renamed().flatMap(({ key, names }) =>
        literalIn(key) === undefined && key.written && names.length > 0 ? [{ key, value: fieldAt([key]) }] : [],
      ),
  };
}

export function traceMapped(node: TypeScript.MappedTypeNode, bindings: Bindings, tracer: Tracing): Origin[] {
  const { name, constraint } = node.typeParameter;
  const sourceNode = sourceNodeOf(constraint!, tracer);
  const sources = sourceNode ? tracer.trace(sourceNode, bindings) : [];
  const parameter = isKeyof(constraint) ? parameterIn(constraint.type, bindings) : undefined;
  if (parameter === undefined) return [objectOrigin(node, bindings, sources, tracer)];

  return sources.map((source) => {
    if (isScalar(source) || (source.written && !source.field && !source.item)) return source;
    const inner = new Map(bindings).set(parameter, () => [{ ...source, unsure: false }]);
    const { home, unsure, length, isOpenEnded } = source;
    const layers = source.layers?.flatMap(({ doc }) => (doc ? [{ doc, origin: 'derived' as const }] : []));
    if (!source.item || node.nameType) return { ...objectOrigin(node, inner, [source], tracer), home, unsure, layers };
    const item = (position?: number): Origin[] => {
      const key = tracer.pairing.originsOf(position === undefined ? NUMBER : literal(position));
      return tracer.trace(
        node.type,
        new Map(inner).set(name.text, () => key),
      );
    };
    return { sources: sourcesOf(source), home, unsure, layers, length, isOpenEnded, item };
  });
}
