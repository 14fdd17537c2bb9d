// Declarations as source text. A type whose two forms differ is written in full as its Input, which the read form
// extends with just the fields that differ: so a field, with its comment, stands in the file once.
import { compileStatements, type Statement, type View } from './compiler.js';
import type { Declaration, Type } from './declarations.js';
import { childrenOf, type Field } from './shape.js';

export interface PrintedTypes {
  /** The text of each declaration, with both of its forms. */
  texts: string[];
  /** Each exported name, with a signature that is equal for equal types. */
  exports: Map<string, string>;
  /** The modules below `crdgen/k8s/` that the text refers to. */
  modules: string[];
}

/** Each list is the declarations of one module. One call of the library prints them all. */
export async function printDeclarations(lists: readonly (readonly Declaration[])[]): Promise<PrintedTypes[]> {
  const plans = lists.map(planOf);
  const printed = await compileStatements(plans.flatMap(({ statements }) => statements.flat()));
  let next = 0;
  return plans.map(({ statements, ...rest }) => ({
    ...rest,
    texts: statements.map(({ length }) => printed.slice(next, (next += length)).join('\n')),
  }));
}

function planOf(declarations: readonly Declaration[]): Omit<PrintedTypes, 'texts'> & { statements: Statement[][] } {
  const twoFormed = withTwoForms(declarations);
  const hasInputName = (declaration: Declaration): boolean => twoFormed.has(declaration) || Boolean(declaration.role);
  const read: View = { form: 'read', nameOf: ({ names }) => names.read };
  const input: View = { form: 'input', nameOf: (to) => (hasInputName(to) ? to.names.input : to.names.read) };

  const exports = new Map<string, string>();
  const modules = new Set<string>();
  const statements = declarations.map((declaration): Statement[] => {
    const { names, comment, body, role, signature } = declaration;
    exports.set(names.read, signature);
    if (hasInputName(declaration)) exports.set(names.input, `input ${signature}`);
    collectModules(body, modules);

    const asRead = { heading: names.read, comment, body, view: read };
    const asInput = { heading: names.input, body, view: input };
    if (!twoFormed.has(declaration)) {
      return role ? [asRead, { ...asInput, body: { form: 'reference', to: declaration }, view: read }] : [asRead];
    }
    if (body.form !== 'object' || role === 'resource') return [asRead, asInput];
    const fields = body.fields
      .filter((field) => fieldDiffers(field, twoFormed))
      .map((field) => ({ ...field, comment: '' }));
    return [
      { ...asInput, comment },
      { heading: `${names.read} extends ${names.input}`, body: { ...body, fields, open: false }, view: read },
    ];
  });
  return { statements, exports, modules: [...modules].sort() };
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
