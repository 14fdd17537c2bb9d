// From a structural schema to the shape of the values that the API server stores under it.
import { getOwn } from '../../../lib/core/json.js';
import { childSchemas } from '../../../lib/core/walk.js';
import { type LoweredSchema, NOTES } from '../../model/schema.js';
import { camelCase, commentText, pascalCase, stringLiteral, valueLiteral } from '../identifiers.js';
import { scalarShape } from './scalars.js';
import { code, declared, type Field, NULL, primitive, type Shape, unionOf, UNKNOWN, withoutNull } from './shape.js';

export type ObjectShape = Extract<Shape, { form: 'object' }>;

interface Context {
  /** Source names of the types that contain themselves. */
  recursive: ReadonlySet<string>;
  /** Those of them that are being read. */
  enclosing: readonly string[];
}

const IMPLIED_FIELDS = ['apiVersion', 'kind', 'metadata'];
const ROOT_METADATA: Shape = { form: 'code', read: 'runtime.ObjectMeta', input: 'runtime.ObjectMetaInput' };
const EMBEDDED_METADATA = code('runtime.ObjectMetaInput');
const SCALARS = [primitive('string'), primitive('number'), primitive('boolean')];
const ANY_LIST: Shape = { form: 'list', item: UNKNOWN };
const ANY_MAP: Shape = { form: 'map', value: UNKNOWN };
/** Under `additionalProperties: true`, the server keeps scalars and empties objects. */
const SCHEMALESS_VALUE = unionOf([...SCALARS, NULL, ANY_LIST, { form: 'map', value: code('never') }]);

/** The name under which generated code imports `crdgen/k8s/<module>`: `coreV1`. */
export const namespaceOf = (module: string): string => camelCase(module);

/** The whole object. Its `status` is optional in both forms. */
export function resourceShape(schema: LoweredSchema, apiVersion: string, kind: string): ObjectShape {
  const { fields, open } = objectShape(schema);
  const own = fields
    .filter(({ name }) => !IMPLIED_FIELDS.includes(name))
    .map((field) => (field.name === 'status' ? optional(field) : field));
  const implied = [
    requiredField('apiVersion', code(stringLiteral(apiVersion))),
    requiredField('kind', code(stringLiteral(kind))),
    requiredField('metadata', ROOT_METADATA),
  ];
  return { form: 'object', fields: [...implied, ...own], open };
}

export function objectShape(schema: LoweredSchema): ObjectShape {
  const context = { recursive: recursiveNames(schema, new Set()), enclosing: [] };
  return objectOf(schema, context, schema['x-kubernetes-preserve-unknown-fields'] === true);
}

export function commentOf(schema: LoweredSchema): string {
  const parts = [commentText(schema.description ?? '')];
  if (schema.default != null) parts.push(`@default ${commentText(valueLiteral(schema.default))}`);
  if (schema[NOTES]?.deprecated) parts.push('@deprecated');
  return parts.filter(Boolean).join('\n');
}

function requiredField(name: string, type: Shape): Field<Shape> {
  return { name, type, comment: '', optionalWhenWritten: false, optionalWhenRead: false };
}

function optional(field: Field<Shape>): Field<Shape> {
  return { ...field, optionalWhenWritten: true, optionalWhenRead: true };
}

function recursiveNames(schema: LoweredSchema, names: Set<string>): Set<string> {
  const notes = schema[NOTES];
  if (notes?.recursionCut && notes.typeName) names.add(notes.typeName);
  if (notes?.builtIn) return names;
  for (const child of notes?.arms ?? childSchemas(schema)) recursiveNames(child, names);
  return names;
}

interface Position {
  /** A list that keeps unknown fields keeps those of its items. */
  inOpenList?: boolean;
  /** No field carries this node's description, so its declaration does. */
  unlabelled?: boolean;
  /** The name of the union that this node is an arm of. */
  unionName?: string | undefined;
}

function shapeOf(schema: LoweredSchema, context: Context, position: Position = {}): Shape {
  const shape = shapeWithoutNull(schema, context, position);
  // The server checks null against an `enum` beside `nullable`, and refuses it.
  return schema.nullable && !schema.enum?.length ? unionOf([shape, NULL]) : shape;
}

function shapeWithoutNull(schema: LoweredSchema, context: Context, position: Position): Shape {
  const notes = schema[NOTES];
  if (notes?.builtIn) {
    const text = `${namespaceOf(notes.builtIn.module)}.${notes.builtIn.name}`;
    return { form: 'code', read: text, input: text, module: notes.builtIn.module };
  }
  const typeName = notes?.typeName === position.unionName || !notes?.typeName ? undefined : notes.typeName;
  const sourceName = typeName && pascalCase(typeName);
  const isRecursive = typeName !== undefined && context.recursive.has(typeName);
  if (isRecursive && sourceName) {
    if (context.enclosing.includes(typeName)) return { form: 'recursion', sourceName };
    context = { ...context, enclosing: [...context.enclosing, typeName] };
  }

  const body = bodyOf(schema, context, position);
  const description = sourceName ? notes?.typeDescription : position.unlabelled ? schema.description : undefined;
  const isObjectUnion = notes?.arms && body.form === 'union' && body.members.some(({ form }) => form === 'declared');
  const needsName = body.form === 'object' || isObjectUnion || (sourceName && !notes?.recursionCut);
  if (!needsName) return body;
  const shape = declared(body, sourceName, commentText(description ?? ''));
  return isRecursive ? { ...shape, isRecursive } : shape;
}

function bodyOf(schema: LoweredSchema, context: Context, position: Position): Shape {
  const { arms, typeName } = schema[NOTES] ?? {};
  if (arms?.length) {
    const members = unionOf(arms.map((arm) => shapeOf(arm, context, { unlabelled: true, unionName: typeName })));
    return withoutNull(members);
  }
  const scalar = scalarShape(schema);
  if (scalar) return scalar;

  const isOpen = schema['x-kubernetes-preserve-unknown-fields'] === true || position.inOpenList === true;
  if (schema.type === 'array') return listOf(schema, context, isOpen);
  if (schema.type === 'object') return mapOrObjectOf(schema, context, isOpen);

  // Without a type, any value passes, and the declared fields say only what an object must look like.
  if (!schema.properties) return UNKNOWN;
  const object = declared(objectOf(schema, context, true));
  return unionOf([object, ANY_LIST, ...SCALARS]);
}

function listOf({ items }: LoweredSchema, context: Context, inOpenList: boolean): Shape {
  return items ? { form: 'list', item: shapeOf(items, context, { inOpenList, unlabelled: true }) } : ANY_LIST;
}

function mapOrObjectOf(schema: LoweredSchema, context: Context, isOpen: boolean): Shape {
  const { additionalProperties, properties = {} } = schema;
  if (Object.keys(properties).length === 0 && !schema['x-kubernetes-embedded-resource']) {
    if (additionalProperties && additionalProperties !== true) {
      return { form: 'map', value: shapeOf(additionalProperties, context, { unlabelled: true }) };
    }
    if (isOpen) return ANY_MAP;
    if (additionalProperties) return { form: 'map', value: SCHEMALESS_VALUE };
  }
  const object = objectOf(schema, context, isOpen);
  return schema['x-kubernetes-embedded-resource'] ? asEmbeddedResource(object, schema) : object;
}

function objectOf(schema: LoweredSchema, context: Context, isOpen: boolean): ObjectShape {
  const required = new Set(schema.required);
  const fields = Object.entries(schema.properties ?? {}).map(([name, child]) => {
    const isDefaulted = child.default != null;
    return {
      name,
      type: shapeOf(child, context),
      comment: commentOf(child),
      optionalWhenWritten: isDefaulted || !required.has(name),
      optionalWhenRead: !isDefaulted && !required.has(name),
    };
  });
  const absent = (schema[NOTES]?.absentFields ?? [])
    .filter((name) => !getOwn(schema.properties, name))
    .map((name) => optional(requiredField(name, code('never'))));
  return { form: 'object', fields: [...fields, ...absent], open: isOpen || Boolean(schema.additionalProperties) };
}

/** The server demands `apiVersion` and `kind`, and keeps all of `metadata`, whatever the schema declares. */
function asEmbeddedResource(object: ObjectShape, schema: LoweredSchema): ObjectShape {
  const fieldNamed = (name: string): Field<Shape> | undefined => object.fields.find((field) => field.name === name);
  const typeMeta = ['apiVersion', 'kind'].map((name) => ({
    ...(fieldNamed(name) ?? requiredField(name, primitive('string'))),
    optionalWhenWritten: getOwn(schema.properties, name)?.default != null,
    optionalWhenRead: false,
  }));
  const metadata = fieldNamed('metadata') ?? optional(requiredField('metadata', UNKNOWN));
  const own = object.fields.filter(({ name }) => !IMPLIED_FIELDS.includes(name));
  return { ...object, fields: [...typeMeta, { ...metadata, type: EMBEDDED_METADATA }, ...own] };
}
