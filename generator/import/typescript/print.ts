// Prints one version of a CRD as a TypeScript source.
import { equalJson, type JsonObject, type JsonValue } from '../../../lib/core/json.js';
import { propertyKey, stringLiteral } from '../../emit/identifiers.js';
import { compareText, groupBy } from '../../model/order.js';
import { WELL_KNOWN } from '../../model/well-known.js';
import type { CommonFile, SourceFile } from '../format.js';
import type { Definition, Outline } from '../outline.js';
import { matchCondition, wellKnownScalarOf, without } from '../well-known.js';
import { commentOf, LINE_WIDTH, type WrittenTag } from './comment.js';
import { headerTags, keywordTags } from './tags.js';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';

/** The members of a type's union, and the keywords that are left for tags. */
interface Expression {
  members: string[];
  rest: JsonObject;
}

function literalsOf({ type, enum: values, format }: JsonObject): string[] | undefined {
  const fits = (value: JsonValue): boolean =>
    type === 'integer' ? Number.isInteger(value) : type !== 'number' && type !== 'object' && typeof value === type;
  if (!Array.isArray(values) || !values.every(fits) || new Set(values).size < values.length) return undefined;
  if ((type === 'boolean' && values.length > 1) || format === 'date-time') return undefined;
  return values.map((value) => (typeof value === 'string' ? stringLiteral(value) : String(value)));
}

/** `head` and a union on one line, or with a line for each member where that is too long. */
function statement(head: string, members: string[], indent = ''): string[] {
  const line = `${indent}${head} ${members.join(' | ')};`;
  if (line.length <= LINE_WIDTH || members.length === 1) return [line];
  return [indent + head, ...members.map((member, i) => `${indent}  | ${member}${i === members.length - 1 ? ';' : ''}`)];
}

function importOf(names: Iterable<string>, from: string): string[] {
  const sorted = [...names].sort();
  const line = `import type { ${sorted.join(', ')} } from '${from}';`;
  if (sorted.length === 0) return [];
  return line.length <= LINE_WIDTH
    ? [line]
    : ['import type {', ...sorted.map((name) => `  ${name},`), `} from '${from}';`];
}

class Printer {
  readonly wellKnown = new Set<string>();
  readonly mentioned = new Set<Definition>();

  declaration(name: string, body: Outline, resourceTags: WrittenTag[] = []): string[] {
    const comment = (keywords: JsonObject): string[] =>
      commentOf(
        keywords.description as string | undefined,
        [...resourceTags, ...keywordTags(without(keywords, 'description'))],
        resourceTags.length === 0,
      );
    if (body.fields.size === 0) {
      const { members, rest } = this.expression(body);
      return [...comment(rest), ...statement(`export type ${name} =`, members)];
    }
    const required = (body.keywords.required ?? []) as string[];
    const undeclared = required.filter((field) => !body.fields.has(field));
    const keywords = {
      ...without(body.keywords, 'type', 'required'),
      ...(undeclared.length > 0 && { required: undeclared }),
    };
    const isCondition = matchCondition(body.keywords, body.fields) !== undefined;
    const lines = [...body.fields].flatMap(([field, outline]) => {
      const head = `${propertyKey(field)}${required.includes(field) ? '' : '?'}:`;
      return isCondition ? this.conditionField(head, field, outline) : this.field(head, outline);
    });
    const base = isCondition ? ` extends ${this.using('Condition')}` : '';
    return [...comment(keywords), `export interface ${name}${base} {`, ...lines, '}'];
  }

  private using(name: keyof typeof WELL_KNOWN): string {
    this.wellKnown.add(name);
    return name;
  }

  private field(head: string, outline: Outline): string[] {
    const { members, rest } = this.expression(outline);
    const comment = commentOf(rest.description as string | undefined, keywordTags(without(rest, 'description')));
    return [...comment.map((line) => `  ${line}`), ...statement(head, members, '  ')];
  }

  /** A field of `Condition` with the CRD's own description. */
  private conditionField(head: string, name: string, { keywords }: Outline): string[] {
    const comment = commentOf((keywords.description as string | undefined) ?? '', []);
    // An optional field's own type includes `undefined`, which `exactOptionalPropertyTypes` would refuse.
    const owner = WELL_KNOWN.Condition.required!.includes(name) ? 'Condition' : 'Required<Condition>';
    return [...comment.map((line) => `  ${line}`), `  ${head} ${owner}['${name}'];`];
  }

  private expression(outline: Outline): Expression {
    const { members, rest } = this.withoutNull(outline);
    if (members[0] !== 'unknown') {
      return { members: rest.nullable ? [...members, 'null'] : members, rest: without(rest, 'type', 'nullable') };
    }
    // `unknown` alone is nullable and keeps its data. With the tag, it is as the CRD says.
    return { members, rest: rest.nullable ? without(rest, 'nullable', PRESERVE) : rest };
  }

  private withoutNull({ keywords, definition, items, values }: Outline): Expression {
    if (definition) {
      this.mentioned.add(definition);
      return { members: [definition.name], rest: keywords };
    }
    if (items) return this.list(keywords, items);
    if (values) return { members: [`Record<string, ${this.expression(values).members.join(' | ')}>`], rest: keywords };
    if (keywords.type === 'object') {
      const takesAnyKey = (keywords['x-schema'] as JsonObject | undefined)?.additionalProperties === true;
      if (takesAnyKey) return { members: ['Record<string, unknown>'], rest: keywords };
      return { members: [keywords[PRESERVE] ? 'object' : 'Record<string, never>'], rest: without(keywords, PRESERVE) };
    }
    const literals = literalsOf(keywords);
    if (literals) return { members: literals, rest: without(keywords, 'enum') };
    const scalar = wellKnownScalarOf(keywords);
    if (scalar) return { members: [this.using(scalar.name)], rest: scalar.rest };
    return { members: [keywords.type === 'array' ? 'unknown[]' : String(keywords.type ?? 'unknown')], rest: keywords };
  }

  private list(keywords: JsonObject, items: Outline): Expression {
    const body = Object.keys(items.keywords).length === 0 ? items.definition?.body : undefined;
    const isKeyed = keywords[LIST_TYPE] === 'map' && equalJson(keywords[LIST_KEYS], ['type']);
    if (
      isKeyed &&
      body &&
      body.keywords.description === WELL_KNOWN.Condition.description &&
      matchCondition(body.keywords, body.fields) === 'exact'
    ) {
      return { members: [`${this.using('Condition')}[]`], rest: without(keywords, LIST_TYPE, LIST_KEYS) };
    }
    const { members } = this.expression(items);
    return { members: [members.length > 1 ? `(${members.join(' | ')})[]` : `${members[0]}[]`], rest: keywords };
  }
}

/** `blocks` and then those of `definitions` that are mentioned, below the imports that all of them need. */
function fileOf(
  printer: Printer,
  blocks: string[][],
  definitions: Definition[],
  homeOf: (definition: Definition) => string,
): string {
  const own = new Set(definitions);
  const printed = new Map<Definition, string[]>();
  // The set grows as each declaration mentions further ones.
  for (const definition of printer.mentioned) {
    if (own.has(definition)) printed.set(definition, printer.declaration(definition.name, definition.body));
  }
  const others = groupBy(
    [...printer.mentioned].filter((each) => !own.has(each)),
    (each) => each.module ?? homeOf(each),
  );
  const isRelative = (from: string): number => Number(from.startsWith('.'));
  const imports = [...others]
    .map(([from, imported]) => ({ from, names: imported.map(({ name }) => name) }))
    .concat({ from: 'crdgen/schema', names: [...printer.wellKnown] })
    .sort((a, b) => isRelative(a.from) - isRelative(b.from) || compareText(a.from, b.from))
    .flatMap(({ from, names }) => importOf(names, from));
  return `${[imports, ...blocks, ...definitions.map((definition) => printed.get(definition) ?? [])]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

export function printTypeScript(
  { header, outline, name, sharedFile, commonFile }: SourceFile,
  used: Set<Definition>,
): string {
  const printer = new Printer();
  const blocks = [printer.declaration(name, outline.root, headerTags(header, name))];
  const text = fileOf(
    printer,
    blocks,
    outline.definitions,
    ({ isCommon }) => `${isCommon ? commonFile : sharedFile}.js`,
  );
  for (const definition of printer.mentioned) used.add(definition);
  return text;
}

export function printCommon({ notice, definitions }: CommonFile, used: Set<Definition>): string | undefined {
  const printer = new Printer();
  for (const definition of definitions) if (used.has(definition)) printer.mentioned.add(definition);
  if (printer.mentioned.size === 0) return undefined;
  return `${notice.map((line) => `// ${line}\n`).join('')}\n${fileOf(printer, [], definitions, () => '')}`;
}
