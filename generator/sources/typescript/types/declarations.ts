// References to named types, each evaluated once for each list of type arguments.
import type TypeScript from 'typescript';
import { getOwn } from '../../../../lib/core/json.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { NOTES } from '../../../model/schema.js';
import { COMPUTED_GLOBALS, someNode, typeParametersOf } from './needs.js';
import { docOfType } from '../comments.js';
import { locate, ts } from '../compiler.js';
import { ownSchemaOf } from '../own-modules.js';
import { isLibrary, type Project } from '../project.js';
import { BOXED, opaque, UTILITIES } from './globals.js';
import { interfaceOf } from './members.js';
import { resolveName, unresolvedName, type Name } from './names.js';
import type { Context, Scope } from './scope.js';
import { builtIn } from './structure.js';
import { annotated, invalidType, lazy, literal, NUMBER, STRING, union, type Type } from './type.js';

type Declaration =
  | TypeScript.InterfaceDeclaration
  | TypeScript.TypeAliasDeclaration
  | TypeScript.EnumDeclaration
  | (TypeScript.ClassDeclaration & { name: TypeScript.Identifier });

const MAX_NAME_LENGTH = 80;

export function isTypeDeclaration(node: TypeScript.Node): node is Declaration {
  if (ts.isClassDeclaration(node)) return node.name !== undefined;
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);
}

function checkArity(name: string, given: number, least: number, most: number, at: SourceLocation): void {
  if (given >= least && given <= most) return;
  const wanted = least === most ? `${most}` : `${least} to ${most}`;
  const message = `${name} takes ${wanted} type argument${wanted === '1' ? '' : 's'}, not ${given}`;
  throw invalidType(at, message, 'Match the declaration of the type.');
}

function checkArguments(declaration: Declaration, given: number, at: SourceLocation): void {
  const parameters = typeParametersOf(declaration);
  const least = parameters.filter((parameter) => !parameter.default).length;
  checkArity(declaration.name.text, given, least, parameters.length, at);
}

/** `Sourced<number>` is named `SourcedNumber`. With an argument that has no name, the instance has none. */
export function nameOfInstance(base: string, typeArguments: Type[]): string | undefined {
  let name = base;
  for (const type of typeArguments) {
    let part = type.kind === 'primitive' ? type.name : type.kind === 'annotated' ? type.annotation.name : undefined;
    if (type.kind === 'builtIn') part = type.schema[NOTES]?.typeName;
    if (part === undefined) return undefined;
    name += part.charAt(0).toUpperCase() + part.slice(1);
  }
  return name === base || name.length <= MAX_NAME_LENGTH ? name : undefined;
}

export class Declarations {
  private readonly instances = new Map<TypeScript.Symbol, Map<string, Type>>();
  private readonly identities = new Map<unknown, number>();

  constructor(
    private readonly project: Project,
    private readonly context: Context,
  ) {}

  reference(name: Name, typeArguments: Type[]): Type {
    const { checker } = this.context;
    const symbol = resolveName(name, checker);
    if (symbol && !isLibrary(symbol.declarations![0]!.getSourceFile()))
      return this.instance(symbol, typeArguments, name);

    const at = locate(name);
    const text = name.getText();
    const utility = getOwn(UTILITIES, text);
    if (utility) {
      checkArity(text, typeArguments.length, utility.arity, utility.arity, at);
      return utility.apply(typeArguments[0]!, typeArguments[1]!, at);
    }
    if (text === 'PropertyKey') return union([STRING, NUMBER, opaque('symbol', at)!]);
    const known = getOwn(BOXED, text) ?? opaque(text, at);
    if (known) return known;
    const shared = this.project.findInScripts(text, name.getSourceFile());
    if (!shared) throw unresolvedName(name, checker);
    return this.instance(shared, typeArguments, name);
  }

  /** What `name` stands for in the user's files and packages, if anything. */
  symbolOf(name: Name): TypeScript.Symbol | undefined {
    const { checker } = this.context;
    const local = checker.getSymbolAtLocation(name);
    const symbol = local && local.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(local) : local;
    const file = symbol?.declarations?.[0]?.getSourceFile();
    if (file) return isLibrary(file) ? undefined : symbol;
    const text = name.getText();
    const isGlobal =
      [UTILITIES, BOXED].some((names) => Object.hasOwn(names, text)) ||
      COMPUTED_GLOBALS.includes(text) ||
      opaque(text, locate(name));
    return isGlobal ? undefined : this.project.findInScripts(text, name.getSourceFile());
  }

  instance(symbol: TypeScript.Symbol, typeArguments: Type[], site: TypeScript.Node): Type {
    const instances = this.instances.get(symbol) ?? new Map<string, Type>();
    this.instances.set(symbol, instances);
    const key = typeArguments.map((type) => this.identityOf(type)).join();
    if (!instances.has(key)) instances.set(key, this.instantiate(symbol, typeArguments, locate(site)));
    return instances.get(key)!;
  }

  private identityOf(type: Type): number {
    const key = type.kind === 'literal' ? type.value : type;
    if (!this.identities.has(key)) this.identities.set(key, this.identities.size);
    return this.identities.get(key)!;
  }

  private instantiate(symbol: TypeScript.Symbol, typeArguments: Type[], site: SourceLocation): Type {
    const all = symbol.declarations!;
    const own = ownSchemaOf(all[0]!);
    if (own) {
      checkArity(symbol.name, typeArguments.length, 0, 0, site);
      return builtIn(own);
    }
    if (ts.isEnumMember(all[0]!)) return this.enumValueOf(all[0]);
    const declarations = all.filter(isTypeDeclaration);
    const [first] = declarations;
    if (!first) throw invalidType(site, `${symbol.name} is not a type`, `For a value, write typeof ${symbol.name}.`);
    this.checkDeclaredOnce(first);

    const scope = this.bind(first, typeArguments, site);
    return this.named(declarations, typeArguments, () => this.bodyOf(declarations, scope));
  }

  /** An instance of a generic, whose body the checker computes. */
  computed(symbol: TypeScript.Symbol, typeArguments: Type[], site: TypeScript.Node, body: () => Type): Type {
    const declarations = symbol.declarations!.filter(isTypeDeclaration);
    if (!declarations[0]) return body();
    checkArguments(declarations[0], typeArguments.length, locate(site));
    return this.named(declarations, typeArguments, body);
  }

  private named(declarations: Declaration[], typeArguments: Type[], body: () => Type): Type {
    const first = declarations[0]!;
    const at = locate(first.name);
    const name = nameOfInstance(first.name.text, typeArguments);
    const docs = declarations.flatMap((declaration) => docOfType(declaration) ?? []);
    const type: Type = { kind: 'annotated', annotation: { name, at, doc: docs[0] }, target: lazy(at, body) };
    return docs.slice(1).reduce<Type>((inner, doc) => annotated({ doc }, inner), type);
  }

  /** Interfaces merge and so do enums; the checker gives any other second declaration a symbol of its own. */
  private checkDeclaredOnce(declaration: Declaration): void {
    const { parent, name, kind } = declaration;
    const siblings = 'statements' in parent ? (parent.statements as readonly TypeScript.Node[]) : [];
    const second = siblings.find(
      (other): other is Declaration =>
        other !== declaration &&
        isTypeDeclaration(other) &&
        other.name.text === name.text &&
        ![other, declaration].some(ts.isClassDeclaration) &&
        (other.kind !== kind || ts.isTypeAliasDeclaration(other)),
    );
    if (second)
      throw invalidType(locate(second.name), `${name.text} is declared twice`, 'Remove or rename one of them.');
  }

  private bind(declaration: Declaration, typeArguments: Type[], site: SourceLocation): Scope {
    const parameters = typeParametersOf(declaration);
    checkArguments(declaration, typeArguments.length, site);
    const scope = new Map<string, Type>();
    for (const [index, parameter] of parameters.entries()) {
      scope.set(parameter.name.text, typeArguments[index] ?? this.context.evaluate(parameter.default!, scope));
    }
    return scope;
  }

  private bodyOf(declarations: Declaration[], scope: Scope): Type {
    const first = declarations[0]!;
    const asClass = (declarations as TypeScript.Node[]).find(ts.isClassDeclaration);
    if (asClass) return this.context.instanceOf(asClass);
    if (ts.isTypeAliasDeclaration(first)) return this.context.evaluate(first.type, scope);
    if (ts.isInterfaceDeclaration(first)) {
      if (scope.size === 0 && someNode(first, ts.isThisTypeNode)) return this.context.instanceOf(first);
      return interfaceOf(declarations.filter(ts.isInterfaceDeclaration), scope, this.context);
    }
    const members = declarations.filter(ts.isEnumDeclaration).flatMap((declaration) => [...declaration.members]);
    return union(members.map((member) => this.enumValueOf(member)));
  }

  private enumValueOf(member: TypeScript.EnumMember): Type {
    const value = this.context.checker.getConstantValue(member);
    if (typeof value === 'string' || Number.isFinite(value)) return literal(value!);
    // To tsc, a member that is computed when the program runs is any number.
    if (value === undefined) return NUMBER;
    throw invalidType(
      locate(member),
      `the value of ${member.name.getText()} is not a finite number`,
      'Give it a literal.',
    );
  }
}
