// Finds the resources that one file declares.
import type TypeScript from 'typescript';
import { LimitExceeded } from '../../../lib/core/limit.js';
import { error, hasErrors, type Diagnostic } from '../../model/diagnostic.js';
import type { ResourceHeader, ResourceSource } from '../../model/resource.js';
import { docOf, strayTagsIn } from './comments.js';
import { locate, ts } from './compiler.js';
import { Converter } from './schema/convert.js';
import { asRoot } from './schema/refinements.js';
import { sortsOf } from './schema/sorts.js';
import type { Doc } from './tags/doc.js';
import { isTypeDeclaration } from './types/declarations.js';
import type { Evaluator } from './evaluate.js';
import { annotated, TypeFault } from './types/type.js';

export interface FileResult {
  resources: ResourceSource[];
  /** Those that Kubenode's tags declare. */
  kubenode: ResourceSource[];
  diagnostics: Diagnostic[];
}

function* statementsIn(node: TypeScript.Node): Generator<TypeScript.Node> {
  if (ts.isSourceFile(node) || ts.isModuleBlock(node)) {
    for (const statement of node.statements) yield* statementsIn(statement);
  } else if (ts.isModuleDeclaration(node) && node.body) {
    yield* statementsIn(node.body);
  } else {
    yield node;
  }
}

function diagnosticFor(thrown: unknown, name: TypeScript.Identifier): Diagnostic {
  if (thrown instanceof TypeFault) return thrown.diagnostic;
  const limit =
    thrown instanceof RangeError
      ? new LimitExceeded('the type expands without end, or past the limit of the call stack')
      : thrown;
  if (!(limit instanceof LimitExceeded)) throw thrown;
  const hint = limit.hint ?? 'Simplify the type, lower @maxDepth, or make a part of it free-form with `unknown`.';
  return error('type-too-large', locate(name), limit.message, hint);
}

function nameOfKind(statement: TypeScript.Node): TypeScript.Identifier | undefined {
  if (isTypeDeclaration(statement)) return ts.isEnumDeclaration(statement) ? undefined : statement.name;
  const [only, second] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
  return only && !second && ts.isIdentifier(only.name) ? only.name : undefined;
}

function readResource(
  statement: TypeScript.Node,
  doc: Doc,
  evaluator: Evaluator,
  diagnostics: Diagnostic[],
): ResourceSource | undefined {
  const { at, kubenode } = doc.resource!;
  const name = nameOfKind(statement);
  if (!name) {
    const hint = 'Put the comment right before one of those.';
    diagnostics.push(
      error(
        'invalid-resource',
        at,
        'only an interface, a type alias, a class or a schema in a constant can be a resource',
        hint,
      ),
    );
    return undefined;
  }
  const header: ResourceHeader = { apiVersion: '', kind: name.text, ...doc.header };
  if (!header.apiVersion && !hasErrors(doc.diagnostics)) {
    const hint = 'Add @apiVersion GROUP/VERSION.';
    diagnostics.push(error('invalid-resource', at, `${name.text} has no group and version`, hint));
  }
  const converter = new Converter(kubenode);
  try {
    const type = ts.isVariableStatement(statement)
      ? annotated({ name: name.text, at: locate(name), doc }, evaluator.constants.ofKind(name))
      : evaluator.resourceType(name);
    const schema = asRoot(converter.root(type, locate(name)), diagnostics);
    if (sortsOf(schema)?.join() !== 'object' || schema.nullable) {
      const hint = 'Give it fields such as `spec` and `status`.';
      diagnostics.push(error('invalid-resource', locate(name), `the resource ${name.text} is not an object`, hint));
    }
    const headerAt = { kind: locate(name), ...doc.headerAt };
    return { header, at: locate(name), headerAt, schema };
  } catch (thrown) {
    diagnostics.push(diagnosticFor(thrown, name));
    return undefined;
  } finally {
    for (const diagnostic of converter.diagnostics) diagnostics.push(diagnostic);
  }
}

export function readFile(file: TypeScript.SourceFile, evaluator: Evaluator): FileResult {
  const result: FileResult = {
    resources: [],
    kubenode: [],
    diagnostics: strayTagsIn(file, file.statements.end, file.end),
  };
  for (const statement of statementsIn(file)) {
    const doc = docOf(statement);
    // A misspelled @crd must be reported although nothing refers to its type.
    const isOurs = doc?.resource !== undefined || isTypeDeclaration(statement);
    const diagnostics = isOurs ? [...(doc?.diagnostics ?? [])] : [];
    const resource = doc?.resource && readResource(statement, doc, evaluator, diagnostics);
    result.diagnostics = result.diagnostics.concat(diagnostics);
    if (!resource || hasErrors(diagnostics)) continue;
    result.resources.push(resource);
    if (doc.resource!.kubenode) result.kubenode.push(resource);
  }
  return result;
}
