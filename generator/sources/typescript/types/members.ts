// The members of interfaces and object literal types.
import type TypeScript from 'typescript';
import { docOf, strayTagsIn } from '../comments.js';
import { locate, ts } from '../compiler.js';
import { emptyDoc, type Doc } from '../tags/doc.js';
import { addMember, opaque } from './globals.js';
import { mergeObjects, operandOf } from './operators.js';
import type { Context, Scope } from './scope.js';
import { alternativesOf, inheriting, peel } from './structure.js';
import { invalidType, lazy, OBJECT, type Annotation, type Field, type ObjectType, type Type } from './type.js';

function typeOfMember(member: TypeScript.TypeElement, name: string, scope: Scope, context: Context): Type {
  const at = locate(member);
  if (ts.isMethodSignature(member)) return opaque('function', at)!;
  const written = ts.isSetAccessor(member) ? member.parameters[0]?.type : (member as TypeScript.PropertySignature).type;
  if (!written) throw invalidType(at, `the field ${name} has no type`, 'Give it one; `unknown` takes any value.');
  return context.evaluate(written, scope);
}

export function objectOf(
  node: TypeScript.InterfaceDeclaration | TypeScript.TypeLiteralNode,
  scope: Scope,
  context: Context,
): Type {
  const diagnostics = strayTagsIn(node.getSourceFile(), node.members.end, node.end);
  const object: ObjectType = { kind: 'object', fields: new Map(), indexes: [], diagnostics };
  for (const member of node.members) {
    const at = locate(member);
    const doc = docOf(member);
    const fieldNamed = (name: string): Field => ({
      optional: member.questionToken !== undefined,
      at,
      docs: doc ? [doc] : [],
      type: lazy(at, () => typeOfMember(member, name, scope, context)),
    });
    if (ts.isIndexSignatureDeclaration(member)) {
      const keys = member.parameters[0]?.type;
      if (!keys) throw invalidType(at, 'the key has no type', 'Write [key: string].');
      for (const key of alternativesOf(context.evaluate(keys, scope))) addMember(object, key, fieldNamed('[key]'), at);
    } else if (!member.name) {
      return opaque('function', at)!;
    } else {
      const name = ts.isComputedPropertyName(member.name) ? context.keyOf(member.name) : member.name.text;
      if (name === undefined) continue;
      if (object.fields.has(name) && ts.isPropertySignature(member)) {
        throw invalidType(at, `the field ${name} is declared twice`, 'Remove or rename one of them.');
      }
      object.fields.set(name, fieldNamed(name));
    }
  }
  return object;
}

export function docsHandedDownBy({ docs, builtIn }: Field): Doc[] {
  return builtIn ? [{ ...emptyDoc(), redeclares: builtIn }] : docs;
}

/** A field that is declared again, to narrow or require it, keeps the tags that it had. */
function overriding(base: Field, field: Field): Field {
  return base === field ? base : { ...field, docs: [...new Set([...docsHandedDownBy(base), ...field.docs])] };
}

/** One interface from all its declarations, with the fields of its bases first. */
export function interfaceOf(declarations: TypeScript.InterfaceDeclaration[], scope: Scope, context: Context): Type {
  const bases = declarations.flatMap((each) => each.heritageClauses?.flatMap((clause) => [...clause.types]) ?? []);
  if (bases.length === 0 && declarations.length === 1) return objectOf(declarations[0]!, scope, context);

  const layers: Annotation[] = [];
  let merged: ObjectType = { kind: 'object', fields: new Map(), indexes: [] };
  for (const node of [...bases, ...declarations]) {
    const part = ts.isInterfaceDeclaration(node) ? objectOf(node, scope, context) : context.evaluate(node, scope);
    const core = operandOf(part);
    layers.unshift(...peel(part).layers);
    const isList = core.kind === 'array' && bases.length === 1 && declarations.every(({ members }) => !members.length);
    if (isList) return inheriting(layers, core);
    if (core.kind === 'object') merged = mergeObjects(merged, core, overriding);
    else if (core !== OBJECT) {
      throw invalidType(locate(node), 'an interface can extend only an object type', 'Write a type alias with `&`.');
    }
  }
  return inheriting(layers, merged);
}
