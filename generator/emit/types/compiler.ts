// json-schema-to-typescript prints the declarations, many in one call.
import { createRequire } from 'node:module';
import type { compile as Compile, JSONSchema, Options } from 'json-schema-to-typescript';
import { propertyKey, stringLiteral } from '../identifiers.js';
import type { Declaration, Type } from './declarations.js';
import type { Field } from './shape.js';

// An import would first scan the library's text for its exports.
const { compile } = createRequire(import.meta.url)('json-schema-to-typescript') as { compile: typeof Compile };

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
  // There is no `$ref` to look for.
  $refOptions: { resolve: { external: false }, dereference: { excludedPathMatcher: () => true } },
  bannerComment: '',
  // Prettier would take longer than all the rest of a build.
  format: false,
  ignoreMinAndMaxItems: true,
};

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
 * in others. It is given `$0`, `$1`, ... for such keys, and for one statement's names, literals and lines of comment.
 */
class StandIns {
  private readonly texts: string[] = [];
  private readonly standIns = new Map<string, string>();

  for(text: string): string {
    let standIn = this.standIns.get(text);
    if (!standIn) this.standIns.set(text, (standIn = `$${this.texts.push(text) - 1}`));
    return standIn;
  }

  forComment(comment: string | undefined): string | undefined {
    return comment?.replace(/[^\n]+/g, (line) => line.trimEnd() && this.for(line.trimEnd()));
  }

  restore(code: string): string {
    return code.replace(/\$(\d+)/g, (_, index: string) => this.texts[Number(index)] ?? '');
  }
}

/** What one call hands to the library, which visits a node some thirty times, but a shared one no more often. */
class Batch {
  /** By title. */
  readonly declarations: Record<string, JSONSchema> = {};
  private readonly titles = new Map<string, string>();
  private readonly nodes = new Map<string, JSONSchema>();

  /** Statements that differ only in their headings and stand-ins have the same title, and are printed once. */
  declare({ comment, body, view }: Statement): { title: string; standIns: StandIns } {
    const standIns = new StandIns();
    const schema = { ...schemaOf(body, { view, standIns, batch: this }), description: standIns.forComment(comment) };
    const identity = JSON.stringify(schema);
    let title = this.titles.get(identity);
    if (!title) {
      this.titles.set(identity, (title = `T${this.titles.size}`));
      this.declarations[title] = { title, ...schema };
    }
    return { title, standIns };
  }

  /** The one node for all that are equal to `schema`. */
  shared(schema: JSONSchema): JSONSchema {
    const identity = JSON.stringify(schema);
    if (!this.nodes.has(identity)) this.nodes.set(identity, schema);
    return this.nodes.get(identity)!;
  }
}

interface Context {
  view: View;
  standIns: StandIns;
  batch: Batch;
}

/** The text of each statement, in their order. */
export async function compileStatements(statements: readonly Statement[]): Promise<string[]> {
  const batch = new Batch();
  const declared = statements.map((statement) => batch.declare(statement));
  // They hang on a root's `properties`, since the library copies `$defs` over and over and comments on each.
  const printed = layOut(await compileQuietly({ title: 'Root', properties: batch.declarations }));
  return statements.map(({ heading }, index) => {
    const { title, standIns } = declared[index]!;
    const around = printed.get(title);
    if (!around) throw new Error(`json-schema-to-typescript did not declare ${heading}.`);
    return around.map((text) => standIns.restore(text)).join(heading);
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

function schemaOf(type: Type, context: Context): JSONSchema {
  const { view, standIns, batch } = context;
  const part = (inner: Type): JSONSchema => batch.shared(schemaOf(inner, context));
  switch (type.form) {
    case 'primitive':
      return { type: type.type };
    case 'code':
      return { tsType: standIns.for(type[view.form]) };
    case 'reference':
      return { tsType: standIns.for(view.nameOf(type.to)) };
    case 'list':
      return { type: 'array', items: part(type.item) };
    case 'map':
      return { type: 'object', additionalProperties: part(type.value) };
    case 'union':
      return { anyOf: type.members.map(part) };
    case 'object':
      return objectSchemaOf(type.fields, type.open, context);
  }
}

function objectSchemaOf(fields: Field<Type>[], open: boolean, context: Context): JSONSchema {
  const { view, standIns, batch } = context;
  // TypeScript lets anything pass for an interface without members.
  if (fields.length === 0 && !open) return { type: 'object', additionalProperties: { tsType: 'never' } };
  const properties: Record<string, JSONSchema> = {};
  const required: string[] = [];
  for (const { name, type, comment, optionalWhenRead, optionalWhenWritten } of fields) {
    const isPlain = /^[A-Za-z]\w*$/.test(name) && !INHERITED_MEMBERS.has(name);
    const key = isPlain ? name : standIns.for(name === '__proto__' ? name : propertyKey(name));
    let schema = schemaOf(type, context);
    if (!(view.form === 'read' ? optionalWhenRead : optionalWhenWritten)) required.push(key);
    else if (INHERITED_MEMBERS.has(name)) {
      schema = { anyOf: [...(schema.anyOf ?? [schema]), { tsType: `globalThis.Object[${stringLiteral(name)}]` }] };
    }
    if (comment) schema.description = standIns.forComment(comment);
    properties[key] = batch.shared(schema);
  }
  return { type: 'object', properties, required, additionalProperties: open };
}

/**
 * Adds indentation and semicolons. Gives the text before and after each declaration's title, and by that title, since
 * the library puts aliases first.
 */
function layOut(output: string): Map<string, [before: string, after: string]> {
  const declarations = new Map<string, [string, string]>();
  let [before, text, keyword, title, depth] = ['', '', '', '', 0];
  for (let line of output.split('\n').filter(Boolean)) {
    if (line === '/**' || line.startsWith(' *')) {
      text += `${'  '.repeat(depth)}${line.trimEnd()}\n`;
      continue;
    }
    if (depth === 0) {
      [, keyword = '', title = ''] = line.split(' ', 3);
      [before, text] = [`${text}export ${keyword} `, ''];
      line = line.slice(`export ${keyword} ${title}`.length);
    }
    if (line.startsWith('}')) depth--;
    const opens = line.endsWith('{');
    const end = opens || (depth === 0 && keyword === 'interface') ? '' : ';';
    text += `${'  '.repeat(depth)}${line}${end}\n`;
    if (opens) depth++;
    if (depth > 0) continue;
    declarations.set(title, [before, text]);
    text = '';
  }
  return declarations;
}
