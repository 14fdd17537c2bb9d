// One table per object of a schema: its fields with their types, defaults, limits and rules.
import { stringifyJson } from '../../../lib/core/json.js';
import { ANY_MEMBER, stepText } from '../../../lib/core/path.js';
import { valuesOf } from '../../../lib/core/walk.js';
import { isImpliedField } from '../../model/metadata.js';
import { withoutAddedChecks } from '../../model/corrections.js';
import { NOTES, type LoweredSchema } from '../../model/schema.js';
import { markdownCode, markdownTable, markdownText } from '../markdown.js';

const LIMITS = [
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
] as const;

const code = (text: string): string => markdownCode(text, { inTable: true });

interface Section {
  path: string;
  anchor: string;
  schema: LoweredSchema;
}

/** The Markdown blocks for `root` and every object below it. `prefix` keeps one version's anchors from another's. */
export function fieldSections(root: LoweredSchema, prefix: string): string[] {
  const anchors = new Set<string>();
  const anchorFor = (path: string): string => {
    let anchor = `${prefix}-${path}`
      .toLowerCase()
      .replace(/\[\*?\]/g, '')
      .replace(/[^a-z\d]+/g, '-');
    while (anchors.has(anchor)) anchor += '-';
    anchors.add(anchor);
    return anchor;
  };

  const blocksOf = ({ path, anchor, schema }: Section): string[] => {
    const below: Section[] = [];
    const link = (child: LoweredSchema, childPath: string): string => {
      below.push({ path: childPath, anchor: anchorFor(childPath), schema: child });
      return `[${markdownText(child[NOTES]?.typeName ?? 'object')}](#${below.at(-1)!.anchor})`;
    };
    const rows = Object.entries(schema.properties ?? {})
      .filter(([name, field]) => path !== '' || !isImpliedField(name) || field.properties)
      .map(([name, field]) => [
        code(name),
        typeText(field, path === '' ? name : `${path}.${name}`, link),
        field.default !== undefined
          ? code(stringifyJson(field.default))
          : schema.required?.includes(name)
            ? 'required'
            : '',
        [descriptionOf(field), ...constraintsOf(field)].filter(Boolean).join('<br>'),
      ]);
    return [
      path === '' ? '' : `### <a id="${anchor}"></a>${markdownCode(path)}`,
      rows.length > 0 ? markdownTable(['Field', 'Type', 'Default', 'Description and limits'], rows) : '',
      path === '' ? rulesOf(schema).join('<br>') : '',
      ...below.flatMap(blocksOf),
    ];
  };
  return blocksOf({ path: '', anchor: '', schema: root });
}

function descriptionOf(field: LoweredSchema): string {
  return `${field[NOTES]?.deprecated ? '**Deprecated.** ' : ''}${markdownText(field.description ?? '')}`.trimEnd();
}

function typeText(schema: LoweredSchema, path: string, link: (child: LoweredSchema, path: string) => string): string {
  const orNull = schema.nullable ? ' or null' : '';
  const { builtIn, recursionCut, typeName } = schema[NOTES] ?? {};
  if (builtIn) return `Kubernetes ${markdownText(`${builtIn.module} ${builtIn.name}`)}${orNull}`;
  if (recursionCut) return `${markdownText(typeName ?? 'object')}, unchecked at this depth`;
  if (schema['x-kubernetes-int-or-string']) return `integer or string${orNull}`;
  if (schema.items) return `list of ${typeText(schema.items, path + stepText(ANY_MEMBER), link)}${orNull}`;
  if (typeof schema.additionalProperties === 'object') {
    return `map of ${typeText(schema.additionalProperties, path + stepText(ANY_MEMBER), link)}${orNull}`;
  }
  if (Object.keys(schema.properties ?? {}).length > 0) return link(schema, path) + orNull;
  if (schema['x-kubernetes-preserve-unknown-fields']) return schema.type ? `any ${schema.type}${orNull}` : 'any value';
  return `${schema.type}${schema.format ? ` (${markdownText(schema.format)})` : ''}${orNull}`;
}

/** A line for the field's own limits, a line for each rule, and then the same for its items or values. */
function constraintsOf(schema: LoweredSchema): string[] {
  if (schema[NOTES]?.builtIn) return [];
  const values = schema.items ?? valuesOf(schema);
  const limits = limitsOf(withoutAddedChecks(schema)).join('; ');
  const ofValues = values
    ? constraintsOf(values).map((line) => `Each ${schema.items ? 'item' : 'value'}: ${line}`)
    : [];
  return [...(limits ? [limits] : []), ...rulesOf(schema), ...ofValues];
}

function limitsOf(schema: LoweredSchema): string[] {
  const { minimum, maximum, pattern, 'x-kubernetes-list-map-keys': keys } = schema;
  const allowed = schema.enum ?? (schema.anyOf?.length === 1 ? schema.anyOf[0]!.enum : undefined);
  const hasChoices = !allowed && !schema['x-kubernetes-int-or-string'];
  const choices = (['oneOf', 'anyOf', 'allOf', 'not'] as const).filter((keyword) => hasChoices && schema[keyword]);
  return [
    allowed && `one of ${allowed.map((value) => code(stringifyJson(value))).join(', ')}`,
    minimum !== undefined && `${schema.exclusiveMinimum ? 'above' : 'at least'} ${minimum}`,
    maximum !== undefined && `${schema.exclusiveMaximum ? 'below' : 'at most'} ${maximum}`,
    ...LIMITS.map((keyword) => schema[keyword] !== undefined && `${keyword} ${schema[keyword]}`),
    pattern && `matches ${code(pattern)}`,
    schema['x-kubernetes-list-type'] === 'set' && 'no duplicates',
    keys && `unique by ${keys.map(code).join(', ')}`,
    ...choices.map((keyword) => `${keyword} ${code(stringifyJson(schema[keyword]))}`),
  ].filter((limit) => typeof limit === 'string' && limit !== '') as string[];
}

function rulesOf(schema: LoweredSchema): string[] {
  return (schema['x-kubernetes-validations'] ?? []).map(
    ({ rule, message }) => `Rule ${code(rule.trim())}${message ? `: ${markdownText(message)}` : ''}`,
  );
}
