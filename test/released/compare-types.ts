// What a type has lost since a release. Plain assignability will not do: it misses a removed optional member, and
// refuses a new member on an object that crdgen both hands out and takes back.
import ts from 'typescript';

/** Who makes the value. `either` is for a type on its own, of which only a loss can be judged. */
export type Maker = 'user' | 'crdgen' | 'either';
const OTHER = { user: 'crdgen', crdgen: 'user', either: 'either' } as const;

/** Users only pass these back, so they may gain members. */
const MADE_BY_CRDGEN = /^(AdmissionWebhook|Cache|CacheIndex|Connection|Controller|Conversion|DiffResult)$/;

const { TypeFlags, SymbolFlags } = ts;
const isOptional = (member: ts.Symbol) => Boolean(member.flags & SymbolFlags.Optional);
const isObject = (type: ts.Type) => Boolean(type.flags & (TypeFlags.Object | TypeFlags.Intersection));
const alternatives = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
const isPublic = ({ name, valueDeclaration }: ts.Symbol) =>
  !/^(#|__[@#])/.test(name) &&
  !(valueDeclaration && ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.Private);

/** Elsewhere, `any` means that a type was lost by mistake. lib/kinds/meta.ts says why these times need it. */
const isAnyOnPurpose = ({ declarations = [] }: ts.Symbol) =>
  declarations.some((node) => ts.isPropertySignature(node) && node.type?.getText() === 'ServerTime');

/** Gives a function that lists the breaks, each as a path below the type and a cause. */
export function typeComparer(program: ts.Program) {
  const checker = program.getTypeChecker();
  const known = new Map<ts.Type, Map<ts.Type, Partial<Record<Maker, string[]>>>>();
  const at = (step: string, breaks: string[]) => breaks.map((text) => step + text);
  const changed = (old: ts.Type, now: ts.Type) => [
    `: ${checker.typeToString(old)} became ${checker.typeToString(now)}`,
  ];
  const argumentsOf = (type: ts.Type) => checker.getTypeArguments(type as ts.TypeReference);
  const isStandard = (type: ts.Type) =>
    Boolean(type.symbol?.flags & SymbolFlags.Interface) &&
    type.symbol.declarations!.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));

  function compare(old: ts.Type, now: ts.Type, maker: Maker): string[] {
    if (old === now) return [];
    if (MADE_BY_CRDGEN.test(old.symbol?.name ?? '')) maker = 'crdgen';
    if (!known.has(old)) known.set(old, new Map());
    const results = known.get(old)!.get(now) ?? {};
    known.get(old)!.set(now, results);
    if (!results[maker]) {
      results[maker] = []; // Ends the walk of a recursive type.
      results[maker] = compareOnce(old, now, maker);
    }
    return results[maker]!;
  }

  function compareOnce(old: ts.Type, now: ts.Type, maker: Maker): string[] {
    if (old.isTypeParameter() && now.isTypeParameter()) {
      const bound = (type: ts.Type) => checker.getBaseConstraintOfType(type) ?? checker.getUnknownType();
      return compare(bound(old), bound(now), maker);
    }
    // A result of `T & More` is still a `T`.
    if (maker === 'crdgen' && old.isTypeParameter() && now.isIntersection()) {
      return now.types.some((part) => compare(old, part, maker).length === 0) ? [] : changed(old, now);
    }
    // What depends on a method's own type parameter is judged where it is exported, with an argument filled in.
    if (old.flags & TypeFlags.Instantiable && now.flags & TypeFlags.Instantiable) return [];
    if (now.flags & TypeFlags.Any) return changed(old, now);
    if (old.isUnion() || now.isUnion()) return compareUnions(old, now, maker);
    if (!isObject(old) || !isObject(now)) {
      const [from, to] = maker === 'crdgen' ? [now, old] : [old, now];
      return checker.isTypeAssignableTo(from, to) ? [] : changed(old, now);
    }
    if (checker.isArrayType(old) && checker.isArrayType(now)) {
      const stricter = maker === 'crdgen' ? 'ReadonlyArray' : 'Array';
      if (old.symbol !== now.symbol && now.symbol.name === stricter) return changed(old, now);
      return at('[]', compare(argumentsOf(old)[0], argumentsOf(now)[0], maker));
    }
    if (isStandard(old) || checker.isTupleType(old)) {
      if ((old as ts.TypeReference).target !== (now as ts.TypeReference).target) return changed(old, now);
      return argumentsOf(old).flatMap((argument, index) => compare(argument, argumentsOf(now)[index], maker));
    }
    return [...compareMembers(old, now, maker), ...compareCalls(old, now, maker)];
  }

  function compareUnions(old: ts.Type, now: ts.Type, maker: Maker): string[] {
    const [before, after] = [alternatives(old), alternatives(now)];
    const fits = (a: ts.Type, b: ts.Type) => compare(a, b, maker).length === 0;
    const isAbsence = (type: ts.Type) => Boolean(type.flags & (TypeFlags.Undefined | TypeFlags.Null));
    const lost = before.filter((a) => !(maker !== 'user' && isAbsence(a)) && !after.some((b) => fits(a, b)));
    if (lost.length > 0) {
      const objects = after.filter(isObject);
      return isObject(lost[0]) && objects.length === 1 ? compare(lost[0], objects[0], maker) : changed(old, now);
    }
    // A list of words, or of shapes, may grow. Any other new result would surprise its reader.
    const extendsList = (type: ts.Type) =>
      type.isStringLiteral()
        ? before.some((a) => a.isStringLiteral())
        : isObject(type) && before.filter(isObject).length > 1;
    const surprises = maker === 'crdgen' && after.some((b) => !extendsList(b) && !before.some((a) => fits(a, b)));
    return surprises ? changed(old, now) : [];
  }

  function compareMembers(old: ts.Type, now: ts.Type, maker: Maker): string[] {
    const membersOf = (type: ts.Type) =>
      new Map(
        checker
          .getPropertiesOfType(type)
          .filter(isPublic)
          .map((member) => [member.name, member]),
      );
    const [before, after] = [membersOf(old), membersOf(now)];
    const breaks = [...before].flatMap(([name, member]) => {
      const match = after.get(name);
      if (!match) return `.${name} is gone`;
      if (isAnyOnPurpose(match)) return [];
      return at(`.${name}`, compare(checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(match), maker));
    });
    for (const [name, member] of after) {
      if (maker === 'user' && !before.has(name) && !isOptional(member)) breaks.push(`.${name} is new and required`);
    }
    const [values, valuesNow] = [old.getStringIndexType(), now.getStringIndexType()];
    if (values) breaks.push(...at('[*]', valuesNow ? compare(values, valuesNow, maker) : [' is gone']));
    return breaks;
  }

  function compareCalls(old: ts.Type, now: ts.Type, maker: Maker): string[] {
    return [ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
      checker.getSignaturesOfType(old, kind).flatMap((signature) => {
        const overloads = checker.getSignaturesOfType(now, kind).map((to) => compareSignatures(signature, to, maker));
        return overloads.sort((a, b) => a.length - b.length)[0] ?? ' can no longer be called';
      }),
    );
  }

  function compareSignatures(old: ts.Signature, now: ts.Signature, maker: Maker): string[] {
    const required = ({ parameters }: ts.Signature) =>
      parameters.filter(({ valueDeclaration: node }: any) => !node?.questionToken && !node?.dotDotDotToken).length;
    const breaks = old.parameters.flatMap((parameter, index) => {
      if (!now.parameters[index]) return `(${parameter.name}) is gone`;
      const [before, after] = [old, now].map((signature) => signature.getTypeParameterAtPosition(index));
      return at(`(${parameter.name})`, compare(before, after, OTHER[maker]));
    });
    if (maker === 'crdgen' && required(now) > required(old)) breaks.push('() needs more arguments');
    const ignoresResult = maker !== 'user' && old.getReturnType().flags & TypeFlags.Void;
    return ignoresResult ? breaks : [...breaks, ...at('()', compare(old.getReturnType(), now.getReturnType(), maker))];
  }

  return compare;
}
