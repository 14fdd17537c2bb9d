// The constants of zod and its kin that types and kinds are made from. Reading only asks for them; ../run runs them.
import type TypeScript from 'typescript';
import { error, warning, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import type { Constant, Outcome, Wanted } from '../../model/constant.js';
import { locate, nativePath, ts } from './compiler.js';
import { emptyDoc } from './tags/doc.js';
import { referenceNameOf, someNode } from './types/needs.js';
import { resolveName, type Name } from './types/names.js';
import { builtIn } from './types/structure.js';
import { annotated, invalidType, TypeFault, type Type } from './types/type.js';

type Node = TypeScript.Node;

const LIBRARY = /\/node_modules\/(zod|valibot|arktype|@ark|typebox|@sinclair\/typebox|@standard-schema)\//;
const INFERS = /^(infer|input|output|TypeOf|Infer(Input|Output)?|Static(Decode|Encode)?)$/;
/** ArkType's way is `typeof X.infer`. */
const INFERRED_PROPERTY = /^infer(In|Out)?$/;
export const TURN_ON = 'Set runSources: true in crdgen.config.yaml. The build then runs this file.';

/** What the readings of one build have asked for, and what running gave. */
export class Runs {
  readonly wanted = new Map<string, Wanted>();
  readonly outcomes = new Map<string, Outcome>();
}

function namesOf(name: TypeScript.EntityName): TypeScript.Identifier[] {
  return ts.isIdentifier(name) ? [name] : [...namesOf(name.left), name.right];
}

function variableNamed(name: string, file: TypeScript.SourceFile): TypeScript.VariableDeclaration | undefined {
  return file.statements
    .flatMap((statement) => (ts.isVariableStatement(statement) ? statement.declarationList.declarations : []))
    .find((declaration) => declaration.name.getText() === name);
}

/** The shallowest property of that name in an expression, or in the constants of its file that it uses. */
function propertyIn(start: Node, name: string): Node | undefined {
  const queue = new Set([start]);
  for (const node of queue) {
    const isProperty =
      ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node) || ts.isGetAccessor(node);
    if (isProperty && node !== start && node.name.getText().replace(/^['"]|\??['"]$/g, '') === name) return node;
    const variable = ts.isIdentifier(node) && variableNamed(node.text, node.getSourceFile());
    if (variable) queue.add(variable);
    ts.forEachChild(node, (child) => void queue.add(child));
  }
  return undefined;
}

function fieldIn(node: Node, [name, ...rest]: string[]): SourceLocation {
  const property = name === undefined ? undefined : propertyIn(node, name);
  return property ? fieldIn(property, rest) : locate(node);
}

export class Constants {
  /** Once set, what is read rests on more than the text of the sources. */
  areUsed = false;

  constructor(
    private readonly checker: TypeScript.TypeChecker,
    private readonly symbolOf: (name: Name) => TypeScript.Symbol | undefined,
    /** Absent without `runSources`. */
    private readonly runs: Runs | undefined,
  ) {}

  /** The type of a constant that is tagged as a kind. */
  ofKind(name: TypeScript.Identifier): Type {
    if (this.runs) return this.typeOf(name);
    const message = `${name.text} is a constant, and only running its file can make a kind of it`;
    throw new TypeFault(error('source-not-run', locate(name), message, TURN_ON));
  }

  /** The schema of `X`, if `node` is `z.infer<typeof X>` or the like and sources are run. */
  inferred(node: Node): Type | undefined {
    const name = this.runs && this.subjectOf(node);
    return name && this.typeOf(name);
  }

  /** Adds a warning for each schema in `node` of which only the TypeScript type is taken. */
  withWarnings(node: Node, type: Type, full: TypeScript.TypeChecker): Type {
    const diagnostics: Diagnostic[] = [];
    someNode(node, (query) => {
      if (!ts.isTypeQueryNode(query)) return false;
      const isRun = this.runs && (this.subjectOf(query) ?? this.subjectOf(query.parent));
      const schema = isRun ? undefined : namesOf(query.exprName).find((name) => isSchema(full.getTypeAtLocation(name)));
      if (!schema) return false;
      this.areUsed = true;
      const message = `only the TypeScript type of ${schema.text} reaches the CRD, without its limits and defaults`;
      const hint = `runSources follows only the library's own helper, as in z.infer<typeof ${schema.text}>.`;
      diagnostics.push(warning('source-not-run', locate(query), message, this.runs ? hint : TURN_ON));
      return false;
    });
    return diagnostics.length > 0 ? annotated({ doc: { ...emptyDoc(), diagnostics } }, type) : type;
  }

  private subjectOf(node: Node): TypeScript.EntityName | undefined {
    if (ts.isTypeQueryNode(node)) {
      const name = node.exprName;
      if (!ts.isQualifiedName(name) || !INFERRED_PROPERTY.test(name.right.text)) return undefined;
      const variable = this.symbolOf(name.left)?.declarations?.find(ts.isVariableDeclaration);
      return variable?.initializer && ts.isObjectLiteralExpression(variable.initializer) ? undefined : name.left;
    }
    const helper = referenceNameOf(node);
    const [argument] = (node as TypeScript.NodeWithTypeArguments).typeArguments ?? [];
    if (!helper || !argument || !ts.isTypeQueryNode(argument)) return undefined;
    const declaration = this.symbolOf(helper)?.declarations?.find(ts.isTypeAliasDeclaration);
    const infers = declaration && INFERS.test(declaration.name.text);
    return infers && LIBRARY.test(declaration.getSourceFile().fileName) ? argument.exprName : undefined;
  }

  private typeOf(name: TypeScript.EntityName): Type {
    this.areUsed = true;
    const wanted = this.wanted(namesOf(name));
    const key = JSON.stringify(wanted.constant);
    const outcome = this.runs!.outcomes.get(key);
    if (outcome?.schema) return builtIn(outcome.schema);
    if (outcome) throw new TypeFault(outcome.diagnostics.find(({ severity }) => severity === 'error')!);
    this.runs!.wanted.set(key, wanted);
    // Nobody sees this: the sources are read again once it has run.
    throw new TypeFault(error('source-not-run', locate(name), `${wanted.name} has not run yet`));
  }

  private wanted(names: TypeScript.Identifier[]): Wanted {
    const first = names[0]!;
    const texts = names.map(({ text }) => text);
    const name = texts.at(-1)!.replace(/[^\p{L}\p{N}]/gu, '');
    // A wrong import is told in the same words as for a type.
    resolveName(first, this.checker);
    for (const [index, each] of names.entries()) {
      const variable = this.symbolOf(each)?.declarations?.find(ts.isVariableDeclaration);
      const file = variable?.getSourceFile();
      if (!variable || file!.isDeclarationFile || variable.parent.parent.parent !== file) continue;
      const exported = this.exportNameOf(variable);
      const properties = texts.slice(index + 1);
      const path: Constant['path'] = [exported ?? variable.name.getText(), ...properties];
      const start = properties.reduce<Node>((node, key) => propertyIn(node, key) ?? node, variable);
      return {
        constant: { file: nativePath(file.fileName), path, isExported: exported !== undefined },
        name: properties.length > 0 ? name : variable.name.getText().replace(/[^\p{L}\p{N}]/gu, ''),
        locate: (fields) => fieldIn(start, fields),
      };
    }

    const binding = this.checker.getSymbolAtLocation(first)?.declarations?.[0];
    const imported = ts.findAncestor(binding, ts.isImportDeclaration);
    if (!binding || !imported) {
      const hint = 'Declare it with const at the top of a file, or import it.';
      throw invalidType(locate(first), `cannot find the constant ${texts.join('.')}`, hint);
    }
    const own = ts.isImportSpecifier(binding) ? [(binding.propertyName ?? binding.name).text] : ['default'];
    const path = [...(ts.isNamespaceImport(binding) ? [] : own), ...texts.slice(1)] as Constant['path'];
    const specifier = (imported.moduleSpecifier as TypeScript.StringLiteral).text;
    const at = locate(first);
    return { constant: { file: at.file, specifier, path, isExported: true }, name, locate: () => at };
  }

  private exportNameOf(variable: TypeScript.VariableDeclaration): string | undefined {
    const { checker } = this;
    const module = checker.getSymbolAtLocation(variable.getSourceFile());
    return (module ? checker.getExportsOfModule(module) : []).find((symbol) => {
      const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return target.declarations?.includes(variable);
    })?.name;
  }
}

function isSchema(type: TypeScript.Type): boolean {
  const has = (...names: string[]): boolean => names.every((name) => type.getProperty(name));
  return has('~standard') || has('~kind') || has('static', 'params') || has('_def', '_output');
}
