// The files of `lib/k8s/`: a module of types and descriptors per group and version, and the schemas behind them.
import { posix } from 'node:path';
import { printDescriptor } from '../../generator/emit/clients/descriptor.js';
import { stringLiteral } from '../../generator/emit/identifiers.js';
import type { Declaration, Type } from '../../generator/emit/types/declarations.js';
import { namespaceOf, objectShape, resourceShape } from '../../generator/emit/types/from-schema.js';
import { printDeclarations } from '../../generator/emit/types/print.js';
import { code, type Shape } from '../../generator/emit/types/shape.js';
import type { StoredSchema } from '../../generator/model/built-in.js';
import { groupBy } from '../../generator/model/order.js';
import { GENERATED_NOTICE, type OutputFile } from '../../generator/model/output.js';
import { type LoweredSchema, NOTES } from '../../generator/model/schema.js';
import { apiVersionOf } from '../../lib/runtime/resource.js';
import type { ControlPlane } from '../../lib/testing/index.js';
import { type BuiltInType, catalogOf } from './catalog.js';
import { readServerApi } from './server.js';

type Catalog = ReadonlyMap<string, BuiltInType>;

const HEADER = `// ${GENERATED_NOTICE} \`npm run k8s\` derives it from a Kubernetes API server.\n`;

export async function deriveBuiltIns(plane: ControlPlane): Promise<OutputFile[]> {
  const types = catalogOf(await readServerApi(plane));
  const catalog = new Map(types.map((type) => [`${type.module}/${type.name}`, type]));
  const modules = [...groupBy(types, ({ module }) => module)];
  const files: OutputFile[] = [];
  for (const [module, members] of modules) {
    files.push({ path: `${module}.ts`, text: await typesModule(module, members, catalog) });
  }
  return [
    ...files,
    { path: 'schemas.ts', text: schemasModule(modules) },
    { path: 'served.ts', text: servedModule(types) },
  ];
}

/** Small enough to load for any manifest, which the schemas are not. */
function servedModule(types: BuiltInType[]): string {
  const rows = types.flatMap(({ module, descriptor }) => {
    if (!descriptor) return [];
    const { kind, plural, scope, subresources } = descriptor;
    const texts = [apiVersionOf({ ...descriptor, subresources: [] }), kind, plural, module].map(stringLiteral);
    return [`  [${texts.join(', ')}, ${scope === 'Namespaced'}, ${subresources.includes('status')}],\n`];
  });
  const row =
    '[apiVersion: string, kind: string, plural: string, module: string, isNamespaced: boolean, hasStatus: boolean]';
  return `${HEADER}\nexport const SERVED: ${row}[] = [\n${rows.join('')}];\n`;
}

/** Each schema is JSON text, which costs nothing to compile or to load until it is used. */
function schemasModule(modules: [string, BuiltInType[]][]): string {
  const entries = modules.map(([module, types]) => {
    const lines = types.map(({ name, schema }) => `    ${name}: ${stringLiteral(JSON.stringify(schema))},\n`);
    return `  ${stringLiteral(module)}: {\n${lines.join('')}  },\n`;
  });
  const kinds = modules.flatMap(([, types]) => types.filter(({ descriptor }) => descriptor));
  const present = modules
    .flatMap(([, types]) => types.filter(({ alwaysPresent }) => alwaysPresent.length > 0))
    .map(
      ({ module, name, alwaysPresent }) => `  '${module}/${name}': [${alwaysPresent.map(stringLiteral).join(', ')}],\n`,
    );
  return [
    HEADER,
    `export const SCHEMAS: Record<string, Record<string, string>> = {\n${entries.join('')}};\n`,
    `export const KINDS: string[] = [\n${kinds.map(({ module, name }) => `  '${module}/${name}',\n`).join('')}];\n`,
    `export const ALWAYS_PRESENT: Record<string, string[]> = {\n${present.join('')}};\n`,
  ].join('\n');
}

async function typesModule(module: string, types: BuiltInType[], catalog: Catalog): Promise<string> {
  const printed = (await printDeclarations([types.map((type) => declarationOf(type, catalog))]))[0]!;
  const blocks = types.flatMap(({ descriptor }, index) => [
    printed.texts[index] ?? '',
    ...(descriptor ? [printDescriptor(descriptor)] : []),
  ]);
  const others = printed.modules.filter((other) => other !== module);
  const imports = [
    ...(blocks.some((block) => block.includes('runtime.'))
      ? [`import type * as runtime from '../../kinds/index.js';\n`]
      : []),
    ...others.map((other) => `import type * as ${namespaceOf(other)} from '../${other}.js';\n`),
  ];
  return `${HEADER}${imports.join('')}\n${blocks.join('\n')}`;
}

function declarationOf(type: BuiltInType, catalog: Catalog): Declaration {
  const { module, name, descriptor, alwaysHasSpec } = type;
  const heading = { names: { read: name, input: `${name}Input` }, comment: '', signature: name };
  // One type for both, so that a template's metadata can become an object's.
  if (name === 'ObjectMeta') return { ...heading, body: code('runtime.ObjectMetaInput') };

  const schema = forTypes(type.schema);
  const shape = descriptor
    ? resourceShape(schema, apiVersionOf({ ...descriptor, subresources: [] }), descriptor.kind)
    : objectShape(schema);
  const fields = shape.fields.map((field) => ({
    ...field,
    type: linked(field.type, module, catalog),
    ...(descriptor && alwaysHasSpec && field.name === 'spec' && { optionalWhenRead: false }),
  }));
  return { ...heading, body: { ...shape, fields }, ...(descriptor && { role: 'resource' }) };
}

/** Spells references as `module` sees them. */
function linked(shape: Shape, module: string, catalog: Catalog): Type {
  switch (shape.form) {
    case 'primitive':
      return shape;
    case 'list':
      return { form: 'list', item: linked(shape.item, module, catalog) };
    case 'map':
      return { form: 'map', value: linked(shape.value, module, catalog) };
    case 'union':
      return { form: 'union', members: shape.members.map((member) => linked(member, module, catalog)) };
    case 'code': {
      const target = catalog.get(`${shape.module}/${shape.read.split('.').at(-1)}`);
      if (!target) return shape;
      const name = target.module === module ? target.name : shape.read;
      // A kind inside another object, such as a claim template, needs no `apiVersion` or `kind`.
      const text = target.descriptor ? `Partial<${name}Input>` : name;
      return { ...shape, read: text, input: text };
    }
    default:
      throw new Error(`${module} has an object type without a name.`);
  }
}

/** One level of a schema, with its references as notes. It has no defaults, so that a type has a single form. */
function forTypes(stored: StoredSchema): LoweredSchema {
  const { ref, wellKnown, items, additionalProperties, properties, ...keywords } = stored;
  if (wellKnown) return { 'x-kubernetes-int-or-string': true };
  if (ref) return { [NOTES]: { builtIn: { module: posix.dirname(ref), name: posix.basename(ref) } } };
  const children = Object.entries(properties ?? {}).map(([name, child]) => [name, forTypes(child)]);
  return {
    ...keywords,
    default: undefined,
    ...(items && { items: forTypes(items) }),
    ...(additionalProperties && { additionalProperties: forTypes(additionalProperties) }),
    ...(properties && { properties: Object.fromEntries(children) as Record<string, LoweredSchema> }),
  };
}
