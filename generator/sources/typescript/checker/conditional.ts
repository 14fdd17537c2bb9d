// The origins of a conditional type.
import type TypeScript from 'typescript';
import { ts } from '../compiler.js';
import { inferNamesIn, isKeyof, isOpen } from '../types/needs.js';
import {
  isList,
  literalIn,
  NOTHING_KNOWN,
  once,
  type Origin,
  type Origins,
  type Bindings,
  type Tracing,
} from './origin.js';

/** How deep inside the type after `extends` an `infer` is looked for. */
const MAX_PATTERN_DEPTH = 4;

export function unwrapped(node: TypeScript.TypeNode): TypeScript.TypeNode {
  return ts.isParenthesizedTypeNode(node) ? unwrapped(node.type) : node;
}

/** The name of the type parameter that `node` is, if it is one. Such types distribute over a union. */
export function parameterIn(written: TypeScript.TypeNode, bindings: Bindings): string | undefined {
  const node = unwrapped(written);
  const name = ts.isTypeReferenceNode(node) && ts.isIdentifier(node.typeName) ? node.typeName.text : undefined;
  return name !== undefined && bindings.has(name) ? name : undefined;
}

/** A list without its first items. */
function after(list: Origin, skipped: number): Origin {
  const { item, isOpenEnded, unsure } = list;
  if (!item || list.length === undefined) return { item, unsure };
  const length = list.length - skipped;
  if (length < 0) return {};
  const all = (): Origin[] => [...Array(length + 1).keys()].flatMap((position) => item(position + skipped));
  return {
    length,
    isOpenEnded,
    unsure,
    item: (position) => (position === undefined ? all() : item(position + skipped)),
  };
}

/** Gives each `infer` in `patterns` what stands in its place in `actual`. */
function match(patterns: Origin[], actual: Origins, depth: number): void {
  if (depth > MAX_PATTERN_DEPTH) return;
  for (const pattern of patterns) {
    pattern.capture?.(actual);
    if (pattern.written) continue;
    const below = (part: (origin: Origin) => Origin[] | undefined): void =>
      match(
        part(pattern) ?? [],
        once(() => actual().flatMap((origin) => part(origin) ?? NOTHING_KNOWN)),
        depth + 1,
      );
    const positions = pattern.length === undefined ? [undefined] : Array(pattern.length).keys();
    for (const position of positions) below((origin) => origin.item?.(position));
    const tail = pattern.tail?.();
    if (tail)
      match(
        tail.origins,
        once(() => actual().map((list) => after(list, tail.position))),
        depth + 1,
      );
    for (const name of pattern.names?.() ?? []) below((origin) => origin.field?.(name)?.origins());
    below((origin) => origin.indexes?.().flatMap(({ value }) => value.origins()));
    below((origin) => origin.awaited?.());
    below((origin) => origin.returns?.());
    below((origin) => origin.parameters?.());
  }
}

function withInferred(node: TypeScript.ConditionalTypeNode, bindings: Bindings, tracer: Tracing): Bindings {
  const names = inferNamesIn(node.extendsType);
  if (names.length === 0) return bindings;
  const captured = once(() => {
    const found = new Map(names.map((name) => [name, [] as Origins[]]));
    const markers = names.map((name): [string, Origins] => [
      name,
      () => [{ capture: (origins) => found.get(name)!.push(origins) }],
    ]);
    match(
      tracer.trace(node.extendsType, new Map([...bindings, ...markers])),
      once(() => tracer.trace(node.checkType, bindings)),
      0,
    );
    return found;
  });
  const inferred = names.map((name): [string, Origins] => [
    name,
    once(() =>
      captured().get(name)!.length > 0
        ? captured()
            .get(name)!
            .flatMap((origins) => origins())
        : NOTHING_KNOWN,
    ),
  ]);
  return new Map([...bindings, ...inferred]);
}

/** Whether `type` fits a pattern that has an `infer` in it, as far as the pattern's outline tells. */
function fitsOutline(type: TypeScript.Type, written: TypeScript.TypeNode, tracer: Tracing): boolean | undefined {
  const { checker } = tracer;
  const pattern = unwrapped(written);
  if (ts.isInferTypeNode(pattern)) return pattern.typeParameter.constraint ? undefined : true;
  if (ts.isFunctionTypeNode(pattern)) return type.getCallSignatures().length > 0 && undefined;
  if (ts.isConstructorTypeNode(pattern)) return type.getConstructSignatures().length > 0 && undefined;
  if (ts.isUnionTypeNode(pattern))
    return pattern.types.some((arm) => fitsOutline(type, arm, tracer) !== false) && undefined;
  const outline = checker.getTypeFromTypeNode(pattern);
  if (!(outline.flags & ts.TypeFlags.Object)) return undefined;
  if (checker.isTupleType(outline) && !checker.isTupleType(type)) {
    const { elementFlags } = (outline as TypeScript.TupleTypeReference).target;
    if (elementFlags.includes(ts.ElementFlags.Required)) return false;
  }
  const apparent = checker.getApparentType(type);
  const required = outline.getProperties().filter(({ flags }) => !(flags & ts.SymbolFlags.Optional));
  if (required.some(({ name }) => !name.startsWith('__@') && !apparent.getProperty(name))) return false;
  if (!checker.isArrayType(outline)) return undefined;
  const item = outline.getNumberIndexType()?.getSymbol()?.declarations?.[0];
  const takesAny = item && ts.isTypeParameterDeclaration(item) && ts.isInferTypeNode(item.parent) && !item.constraint;
  return takesAny ? isList(type, checker) : undefined;
}

function fits(origin: Origin, written: TypeScript.TypeNode, bindings: Bindings, tracer: Tracing): boolean | undefined {
  const { checker } = tracer;
  const { checked } = origin;
  const target = unwrapped(written);
  if (target.kind === ts.SyntaxKind.UnknownKeyword || target.kind === ts.SyntaxKind.AnyKeyword) return true;
  if (!checked || checked.flags & ts.TypeFlags.Any) return undefined;
  if (!isOpen(target)) return checker.isTypeAssignableTo(checked, checker.getTypeFromTypeNode(target));
  if (inferNamesIn(target).length > 0) return fitsOutline(checked, target, tracer);
  const name = literalIn(origin);
  if (name !== undefined && isKeyof(target)) {
    const answers = tracer
      .trace(target.type, bindings)
      .map(({ field, indexes }) => field && (!!field(name) || (indexes!().length > 0 && undefined)));
    return answers.every((answer) => answer === answers[0]) ? answers[0] : undefined;
  }
  const targets = tracer.trace(target, bindings);
  const takers = targets.filter((each) => !each.checked || checker.isTypeAssignableTo(checked, each.checked));
  if (takers.some((each) => each.checked && !each.unsure)) return true;
  return takers.length > 0 && fitsOutline(checked, target, tracer);
}

/** The branch that is taken, where the checker knows both sides. */
function decide(node: TypeScript.ConditionalTypeNode, bindings: Bindings, tracer: Tracing): boolean | undefined {
  const sides = [node.checkType, node.extendsType];
  const isBoxed = sides.every((side) => ts.isTupleTypeNode(side) && side.elements.length === 1);
  const [source, target] = isBoxed ? sides.map((side) => (side as TypeScript.TupleTypeNode).elements[0]!) : sides;
  const origins = tracer.trace(source, bindings);
  const answers = origins.map((origin) => fits(origin, target!, bindings, tracer));
  if (answers.every((answer) => answer === true)) return true;
  const isRefuted =
    answers.every((answer) => answer === false) ||
    answers.some((answer, index) => answer === false && !origins[index]!.unsure);
  return isRefuted ? false : undefined;
}

export function traceConditional(node: TypeScript.ConditionalTypeNode, bindings: Bindings, tracer: Tracing): Origin[] {
  const branches = (inner: Bindings, isUnsure?: boolean): Origin[] => {
    const taken = decide(node, inner, tracer);
    const origins = [
      ...(taken === false ? [] : tracer.trace(node.trueType, withInferred(node, inner, tracer))),
      ...(taken === true ? [] : tracer.trace(node.falseType, inner)),
    ];
    return taken === undefined || isUnsure ? origins.map((origin) => ({ ...origin, unsure: true })) : origins;
  };
  const parameter = parameterIn(node.checkType, bindings);
  if (parameter === undefined) return distinct(branches(bindings));
  const members = bindings.get(parameter)!();
  return distinct(
    members.flatMap((member) =>
      branches(
        new Map(bindings).set(parameter, () => [member]),
        member.unsure,
      ),
    ),
  );
}

/** Branches often end in the same type, and would double with each further condition. */
function distinct(origins: Origin[]): Origin[] {
  const seen = new Map<unknown, Set<unknown>>();
  return origins.filter(({ written, home, field, item, returns, fault }) => {
    const key = written ?? field ?? item ?? returns ?? fault;
    const wholes = seen.get(key) ?? new Set();
    seen.set(key, wholes);
    return !wholes.has(home?.whole) && wholes.add(home?.whole);
  });
}
