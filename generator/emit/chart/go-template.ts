// Writes objects as Helm templates. Template code enters only through the marks below, so all other text stays text.
import { randomUUID } from 'node:crypto';
import { isJsonObject, stringifyJson } from '../../../lib/core/json.js';
import { GENERATED_NOTICE } from '../../model/output.js';
import { toYaml } from '../yaml.js';

/** No source can hold it, and none of it reaches the output. */
const MARK = `m${randomUUID().replaceAll('-', '')}`;
const MARKED = new RegExp(`${MARK}(text|value|line)_(\\w*?)_`, 'g');
/** Helm runs `{{`, deletes `<no value>`, and trims the end of each document. */
const CHANGED_BY_HELM = /\{\{|<no value>|\n$/;
/** A mark or one of those, in the JSON of a whole object. Most CRDs and roles have none. */
const MAY_NEED_CARE = new RegExp(`${MARK}|\\{\\{|<no value>|\\\\n"`);

const marked = (sort: string, code: string): string => `${MARK}${sort}_${Buffer.from(code).toString('hex')}_`;
const codeIn = (hex: string): string => Buffer.from(hex, 'hex').toString();

/** Part or all of a string. What `pipeline` gives must need no escaping. */
export const text = (pipeline: string): string => marked('text', pipeline);

/** A whole value of any type. */
export const value = (pipeline: string): string => marked('value', `toJson ${pipeline}`);

/** A line with only an action on it: as an item of a list, or between documents. */
export const action = (code: string): string => marked('line', code);

/** Items or documents inside an action such as `if` or `range`. */
export const within = <Item>(code: string, ...items: Item[]): (Item | string)[] =>
  items.length > 0 ? [action(code), ...items, action('end')] : [];

/** Fields inside an action. They must not be the first of a list's item. */
export const fieldsWithin = (code: string, fields: object): object => ({
  [action(code)]: null,
  ...fields,
  // Keys must differ, and only the first line of an action is written.
  [action(`end\n${code}${Object.keys(fields)}`)]: null,
});

/** A file of `templates/`. In it, `$name` is the release's name for its objects. */
export function templateFile(parts: readonly (object | string)[], helpers: string): string {
  const body = parts.map((part) => (typeof part === 'string' ? lineOf(part) : `---\n${documentOf(part)}`));
  return `{{- /* ${GENERATED_NOTICE} */}}\n{{- $name := include "${helpers}.name" $ }}\n${body.join('')}`;
}

function lineOf(mark: string): string {
  return mark.replace(MARKED, (_all, _sort, hex: string) => `{{- ${codeIn(hex).split('\n')[0]} }}\n`);
}

function documentOf(object: object): string {
  if (!MAY_NEED_CARE.test(stringifyJson(object))) return toYaml(object);
  const scalars: string[] = [];
  const held = (scalar: string): string => {
    if (scalar.startsWith(`${MARK}line`) || !(scalar.includes(MARK) || CHANGED_BY_HELM.test(scalar))) return scalar;
    return `${MARK}held${scalars.push(scalarOf(scalar)) - 1}_`;
  };
  const visit = (node: unknown): unknown => {
    if (typeof node === 'string') return held(node);
    if (Array.isArray(node)) return node.map(visit);
    if (!isJsonObject(node)) return node;
    return Object.fromEntries(Object.entries(node).map(([key, child]) => [held(key), visit(child)]));
  };
  return toYaml(visit(object))
    .replace(
      new RegExp(`^( *)(?:- )?(${MARK}line_\\w+)(?:: null)?\\n`, 'gm'),
      (_all, indent: string, mark: string) => indent + lineOf(mark),
    )
    .replace(new RegExp(`${MARK}held(\\d+)_`, 'g'), (_all, at: string) => scalars[Number(at)]!);
}

/** In double quotes, where YAML's escapes hide from Helm what it would change. */
function scalarOf(scalar: string): string {
  const filled = (written: string): string =>
    written.replace(MARKED, (_all, _sort, hex: string) => `{{ ${codeIn(hex)} }}`);
  if (scalar.startsWith(`${MARK}value`)) return filled(scalar);
  const escaped = JSON.stringify(scalar.replace(/\p{Surrogate}/gu, '\ufffd')).replace(
    new RegExp(`\\{(?=\\{|${MARK})|<(?=no value>)|[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff]`, 'g'),
    (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return filled(escaped);
}
