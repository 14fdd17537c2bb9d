// Edits that make one node of a schema stricter, as an API's author might.
import { escapeFieldName } from '../../lib/validator/cel/index.js';
import type { Schema } from '../../lib/validator/crd.js';

export type Pick = <T>(items: readonly T[]) => T;
/** Changes `node` in place, or says false where it does not apply. */
type Edit = (node: Schema, pick: Pick) => unknown;

const isText = (node: Schema): boolean => node.type === 'string' && !node.enum;
const isNumber = (node: Schema): boolean => (node.type === 'integer' || node.type === 'number') && !node.enum;
const isMap = (node: Schema): boolean => typeof node.additionalProperties === 'object';

function optionalFields(node: Schema): string[] {
  return Object.keys(node.properties ?? {}).filter(
    (name) => !node.required?.includes(name) && node.properties![name]!.default === undefined,
  );
}

function addRule(node: Schema, rule: string): true {
  (node['x-kubernetes-validations'] ??= []).push({ rule });
  return true;
}

/** An edit that needs two optional fields. */
function onTwoFields(edit: (node: Schema, a: string, b: string) => unknown): Edit {
  return (node, pick) => {
    const names = optionalFields(node).filter((name) => escapeFieldName(name) === name);
    const first = pick(names);
    return names.length > 1 && edit(node, first, pick(names.filter((name) => name !== first)));
  };
}

export const TIGHTENING_EDITS: Record<string, Edit> = {
  maxLength: (node) => isText(node) && (node.maxLength = Math.ceil((node.maxLength ?? 128) / 2)),
  minLength: (node) => isText(node) && (node.minLength = (node.minLength ?? 0) + 3),
  pattern: (node, pick) => isText(node) && (node.pattern = pick(['^[a-z]+$', '^[a-z0-9-]{1,20}$', '^\\S*$'])),
  format: (node, pick) => isText(node) && !node.format && (node.format = pick(['uri', 'hostname', 'uuid'])),
  newEnum: (node) => isText(node) && (node.enum = ['a', 'b']),
  fewerValues: (node) => (node.enum?.length ?? 0) > 1 && node.enum!.pop() !== undefined,
  minimum: (node) => isNumber(node) && Boolean((node.minimum = (node.minimum ?? 0) + 1) || true),
  maximum: (node) => isNumber(node) && Boolean((node.maximum = (node.maximum ?? 101) - 1) || true),
  multipleOf: (node) => node.type === 'integer' && (node.multipleOf = 2),
  maxItems: (node) => node.type === 'array' && (node.maxItems = Math.ceil((node.maxItems ?? 16) / 2)),
  minItems: (node) => node.type === 'array' && (node.minItems = (node.minItems ?? 0) + 1),
  maxProperties: (node) => isMap(node) && (node.maxProperties = Math.ceil((node.maxProperties ?? 16) / 2)),
  minProperties: (node) => isMap(node) && (node.minProperties = 1),
  set: (node) =>
    node.items?.type === 'string' &&
    node['x-kubernetes-list-type'] !== 'set' &&
    (node['x-kubernetes-list-type'] = 'set'),
  required: (node, pick) => optionalFields(node).length > 0 && (node.required ??= []).push(pick(optionalFields(node))),
  newRequired: (node) =>
    node.properties && (node.properties.added = { type: 'string' }) && (node.required ??= []).push('added'),
  removeField: (node, pick) => optionalFields(node).length > 0 && delete node.properties![pick(optionalFields(node))],
  type: (node) => node.type === 'boolean' && (node.type = 'string'),
  notNull: (node) => node.nullable && delete node.nullable,
  notFreeForm: (node) =>
    node.type === 'object' &&
    node['x-kubernetes-preserve-unknown-fields'] &&
    delete node['x-kubernetes-preserve-unknown-fields'],
  oneOf: onTwoFields((node, a, b) => !node.oneOf && (node.oneOf = [{ required: [a] }, { required: [b] }])),
  exclusiveRule: onTwoFields((node, a, b) => addRule(node, `!(has(self.${a}) && has(self.${b}))`)),
  dependentRule: onTwoFields((node, a, b) => addRule(node, `!has(self.${a}) || has(self.${b})`)),
  valueRule: (node, pick) =>
    isText(node) && !node.format && addRule(node, pick(["self != 'none'", "!self.startsWith('x')", 'self.size() < 9'])),
  numberRule: (node) => node.type === 'integer' && addRule(node, 'self != 7'),
  immutable: (node) => node.type !== undefined && addRule(node, 'self == oldSelf'),
};

export function nodesOf(schema: Schema): Schema[] {
  const { properties = {}, items, additionalProperties } = schema;
  const children = [...Object.values(properties), items, additionalProperties].filter(
    (child) => typeof child === 'object',
  );
  return [schema, ...children.flatMap(nodesOf)];
}
