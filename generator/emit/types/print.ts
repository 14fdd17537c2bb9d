// Declarations as source text. A type whose two forms differ is written in full as its Input, which the read form
// extends with just the fields that differ: so a field, with its comment, stands in the file once.
import { docComment, stringLiteral } from '../identifiers.js';
import { compileType } from './compiler.js';
import type { Declaration, Type } from './declarations.js';
import { expressionOf, flatSchemaOf, type View } from './flat-schema.js';
import { childrenOf, type Field, type ObjectOf } from './shape.js';

export interface PrintedTypes {
  text: string;
  /** Each exported name, with a signature that is equal for equal types. */
  exports: Map<string, string>;
  /** The modules below `crdgen/k8s/` that the text refers to. */
  modules: string[];
}

const LINE_WIDTH = 120;
const MEMBER_LINE = /^(?:("(?:[^"\\]|\\.)*")|([\w$]+))(\??): (.*)$/s;

export function printDeclarations(declarations: readonly Declaration[]): PrintedTypes {
  const twoFormed = withTwoForms(declarations);
  const hasInputName = (declaration: Declaration): boolean => twoFormed.has(declaration) || Boolean(declaration.role);
  const read: View = { form: 'read', nameOf: ({ names }) => names.read };
  const input: View = { form: 'input', nameOf: (to) => (hasInputName(to) ? to.names.input : to.names.read) };

  const blocks: string[] = [];
  const exports = new Map<string, string>();
  const modules = new Set<string>();
  for (const declaration of declarations) {
    const { names, comment, body, role, signature } = declaration;
    exports.set(names.read, signature);
    if (hasInputName(declaration)) exports.set(names.input, `input ${signature}`);
    collectModules(body, modules);

    if (!twoFormed.has(declaration)) {
      blocks.push(docComment(comment) + print(names.read, body, read));
      if (role) blocks.push(`export type ${names.input} = ${names.read};\n`);
    } else if (body.form === 'object' && role !== 'resource') {
      const fields = body.fields
        .filter((field) => fieldDiffers(field, twoFormed))
        .map((field) => ({ ...field, comment: '' }));
      blocks.push(docComment(comment) + print(names.input, body, input));
      blocks.push(print(`${names.read} extends ${names.input}`, { ...body, fields, open: false }, read));
    } else {
      blocks.push(docComment(comment) + print(names.read, body, read), print(names.input, body, input));
    }
  }
  return { text: blocks.join('\n'), exports, modules: [...modules].sort() };
}

/** The declarations that are read otherwise than written. Recursive types make this a fixed point. */
function withTwoForms(declarations: readonly Declaration[]): Set<Declaration> {
  const found = new Set<Declaration>();
  for (let sizeBefore = -1; sizeBefore !== found.size;) {
    sizeBefore = found.size;
    for (const declaration of declarations.toReversed()) if (differs(declaration.body, found)) found.add(declaration);
  }
  return found;
}

function differs(type: Type, twoFormed: ReadonlySet<Declaration>): boolean {
  if (type.form === 'reference') return twoFormed.has(type.to);
  if (type.form === 'code') return type.read !== type.input;
  if (type.form === 'object') return type.fields.some((field) => fieldDiffers(field, twoFormed));
  return childrenOf(type).some((child) => differs(child, twoFormed));
}

function fieldDiffers(field: Field<Type>, twoFormed: ReadonlySet<Declaration>): boolean {
  return field.optionalWhenRead !== field.optionalWhenWritten || differs(field.type, twoFormed);
}

function collectModules(type: Type, modules: Set<string>): void {
  if (type.form === 'code' && type.module) modules.add(type.module);
  if (type.form !== 'reference') for (const child of childrenOf(type)) collectModules(child, modules);
}

function print(heading: string, body: Type, view: View): string {
  if (body.form === 'object') {
    // TypeScript lets anything pass for an interface without members.
    const isEmpty = body.fields.length === 0 && !body.open;
    const members = isEmpty ? '  [key: string]: never;\n' : printMembers(body, view);
    return `export interface ${heading} {\n${members}}\n`;
  }
  const line = `export type ${heading} = ${expressionOf(body, view)};\n`;
  if (body.form !== 'union' || line.length <= LINE_WIDTH) return line;
  return `export type ${heading} =${body.members.map((member) => `\n  | ${expressionOf(member, view)}`).join('')};\n`;
}

/** The little that a formatter would do to the library's output, which has a member on each line. */
function printMembers(object: ObjectOf<Type>, view: View): string {
  const comments = new Map(object.fields.map(({ name, comment }) => [name, comment]));
  const lines = compileType(flatSchemaOf(object, view)).split('\n').slice(1, -1);
  const members = lines.map((line) => {
    const [, quotedKey, bareKey = '', mark, type] = MEMBER_LINE.exec(line) ?? [];
    if (type === undefined) return `  ${line.replace('[k:', '[key:')};\n`;
    const name = quotedKey === undefined ? bareKey : (JSON.parse(quotedKey) as string);
    const key = quotedKey === undefined ? name : stringLiteral(name);
    const bareType = type.startsWith('(') && type.endsWith(')') ? type.slice(1, -1) : type;
    return `${docComment(comments.get(name) ?? '', '  ')}  ${key}${mark}: ${bareType};\n`;
  });
  return members.join('');
}
