// json-schema-to-typescript prints the declarations, many in one call.
import { compile, type JSONSchema, type Options } from 'json-schema-to-typescript';
import { propertyKey, stringLiteral } from '../identifiers.js';
import type { Declaration, Type } from './declarations.js';
import type { Field } from './shape.js';

/** How a type is seen: as read or as written. */
export interface View {
  form: 'read' | 'input';
  nameOf(declaration: Declaration): string;
}

/** One form of one declaration. */
export interface Statement {
  /** The name, with any `extends` clause. */
  heading: string;
  comment?: string;
  body: Type;
  view: View;
}

const OPTIONS: Partial<Options> = {
  $refOptions: { resolve: { external: false } },
  bannerComment: '',
  // Prettier would take longer than all the rest of a build.
  format: false,
  ignoreMinAndMaxItems: true,
};

/** The library visits a node some twenty times, but a shared one no more often. */
const PRIMITIVES = {
  string: { type: 'string' },
  number: { type: 'number' },
  boolean: { type: 'boolean' },
  null: { type: 'null' },
} satisfies Record<string, JSONSchema>;

/** TypeScript finds these on every object, so it would refuse an object that leaves out such an optional field. */
const INHERITED_MEMBERS = new Set([
  'constructor',
  'hasOwnProperty',
  'isPrototypeOf',
  'propertyIsEnumerable',
  'toLocaleString',
  'toString',
  'valueOf',
]);

/**
 * The library respells names (`A_b` as `AB`), fails on keys such as `hasOwnProperty`, and leaves invisible characters
 * in others. It is given `$0`, `$1`, ... for these, and for any other code with a `$` in it.
 */
class StandIns {
  private readonly texts: string[] = [];

  for(text: string): string {
    return `$${this.texts.push(text) - 1}`;
  }

  restore(code: string): string {
    return code.replace(/\$(\d+)/g, (_, index: string) => this.texts[Number(index)] ?? '');
  }
}

/** The text of each statement, in their order. */
export async function compileStatements(statements: readonly Statement[]): Promise<string[]> {
  const standIns = new StandIns();
  const properties: Record<string, JSONSchema> = {};
  for (const { heading, comment, body, view } of statements) {
    const title = standIns.for(heading);
    properties[title] = { ...schemaOf(body, view, standIns), title, description: comment };
  }
  // They hang on a root's `properties`, since the library copies `$defs` over and over and comments on each.
  const printed = layOut(await compileQuietly({ title: 'Root', properties }), standIns);
  return Object.keys(properties).map((title) => {
    const text = printed.get(title);
    if (!text) throw new Error(`json-schema-to-typescript did not declare ${standIns.restore(title)}.`);
    return text;
  });
}

/** With the common variable VERBOSE set, the library prints every node to standard output. */
async function compileQuietly(schema: JSONSchema): Promise<string> {
  const verbose = process.env.VERBOSE;
  delete process.env.VERBOSE;
  try {
    return await compile(schema, 'Root', OPTIONS);
  } finally {
    if (verbose !== undefined) process.env.VERBOSE = verbose;
  }
}

function schemaOf(type: Type, view: View, standIns: StandIns): JSONSchema {
  const leaf = (code: string): JSONSchema => ({ tsType: code.includes('$') ? standIns.for(code) : code });
  switch (type.form) {
    case 'primitive':
      return PRIMITIVES[type.type];
    case 'code':
      return leaf(type[view.form]);
    case 'reference':
      return leaf(view.nameOf(type.to));
    case 'list':
      return { type: 'array', items: schemaOf(type.item, view, standIns) };
    case 'map':
      return { type: 'object', additionalProperties: schemaOf(type.value, view, standIns) };
    case 'union':
      return { anyOf: type.members.map((member) => schemaOf(member, view, standIns)) };
    case 'object':
      return objectSchemaOf(type.fields, type.open, view, standIns);
  }
}

function objectSchemaOf(fields: Field<Type>[], open: boolean, view: View, standIns: StandIns): JSONSchema {
  // TypeScript lets anything pass for an interface without members.
  if (fields.length === 0 && !open) return { type: 'object', additionalProperties: { tsType: 'never' } };
  const properties: Record<string, JSONSchema> = {};
  const required: string[] = [];
  for (const { name, type, comment, optionalWhenRead, optionalWhenWritten } of fields) {
    const isPlain = /^[A-Za-z]\w*$/.test(name) && !INHERITED_MEMBERS.has(name);
    const key = isPlain ? name : standIns.for(name === '__proto__' ? name : propertyKey(name));
    let schema = schemaOf(type, view, standIns);
    if (!(view.form === 'read' ? optionalWhenRead : optionalWhenWritten)) required.push(key);
    else if (INHERITED_MEMBERS.has(name)) {
      schema = { anyOf: [...(schema.anyOf ?? [schema]), { tsType: `globalThis.Object[${stringLiteral(name)}]` }] };
    }
    properties[key] = comment ? { ...schema, description: comment } : schema;
  }
  return { type: 'object', properties, required, additionalProperties: open };
}

/** Adds indentation and semicolons. Gives each declaration by its title, since the library puts aliases first. */
function layOut(output: string, standIns: StandIns): Map<string, string> {
  const declarations = new Map<string, string>();
  let [text, keyword, title, depth] = ['', '', '', 0];
  for (const line of output.split('\n').filter(Boolean)) {
    if (line === '/**' || line.startsWith(' *')) {
      text += `${'  '.repeat(depth)}${line.trimEnd()}\n`;
      continue;
    }
    if (depth === 0) [, keyword = '', title = ''] = line.split(' ');
    if (line.startsWith('}')) depth--;
    const opens = line.endsWith('{');
    const end = opens || (depth === 0 && keyword === 'interface') ? '' : ';';
    text += `${'  '.repeat(depth)}${standIns.restore(line)}${end}\n`;
    if (opens) depth++;
    if (depth > 0) continue;
    declarations.set(title, text);
    text = '';
  }
  return declarations;
}
