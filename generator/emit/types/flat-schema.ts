// One form of one declaration, as the schema that json-schema-to-typescript turns into its text.
import { setOwn } from '../../../lib/core/json.js';
import { stringLiteral } from '../identifiers.js';
import { compileType, type FlatSchema, PRIMITIVES } from './compiler.js';
import type { Declaration, Type } from './declarations.js';
import type { Field } from './shape.js';

/** How a type is seen: as read or as written. */
export interface View {
  form: 'read' | 'input';
  nameOf(declaration: Declaration): string;
}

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

export function flatSchemaOf(type: Type, view: View): FlatSchema {
  switch (type.form) {
    case 'primitive':
      return PRIMITIVES[type.type];
    case 'code':
      return { tsType: type[view.form] };
    case 'reference':
      return { tsType: view.nameOf(type.to) };
    case 'list':
      return { type: 'array', items: flatSchemaOf(type.item, view) };
    case 'map':
      // The library would spread an index signature over three lines.
      return { tsType: `{ [key: string]: ${expressionOf(type.value, view)} }` };
    case 'union':
      return { anyOf: type.members.map((member) => flatSchemaOf(member, view)) };
    case 'object': {
      const properties: Record<string, FlatSchema> = {};
      for (const field of type.fields) setOwn(properties, field.name, fieldSchemaOf(field, view));
      const required = type.fields.filter((field) => !isOptional(field, view)).map(({ name }) => name);
      return { type: 'object', properties, required, additionalProperties: type.open };
    }
  }
}

export function expressionOf(type: Type, view: View): string {
  const text = compileType(flatSchemaOf(type, view));
  return type.form === 'union' ? text.slice(1, -1) : text;
}

function isOptional(field: Field<Type>, { form }: View): boolean {
  return form === 'read' ? field.optionalWhenRead : field.optionalWhenWritten;
}

function fieldSchemaOf(field: Field<Type>, view: View): FlatSchema {
  const schema = flatSchemaOf(field.type, view);
  if (!INHERITED_MEMBERS.has(field.name) || !isOptional(field, view)) return schema;
  return { anyOf: [...(schema.anyOf ?? [schema]), { tsType: `globalThis.Object[${stringLiteral(field.name)}]` }] };
}
