// json-schema-to-typescript, entered at its parser. Its `compile` first clones, dereferences and normalizes a schema,
// and changes names; ours are flat, normal and named already. A test holds the two to the same result.
import { createRequire, Module } from 'node:module';
import type { JSONSchema, Options } from 'json-schema-to-typescript';
import type * as Typing from 'json-schema-to-typescript/dist/src/applySchemaTyping.js';
import type * as Generator from 'json-schema-to-typescript/dist/src/generator.js';
import type * as Parser from 'json-schema-to-typescript/dist/src/parser.js';
import type { NormalizedJSONSchema } from 'json-schema-to-typescript/dist/src/types/JSONSchema.js';
import { getOwn } from '../../../lib/core/json.js';

/** A schema in which other declarations appear only by name, as `tsType`. */
export type FlatSchema = JSONSchema;

export const COMPILER_OPTIONS = {
  bannerComment: '',
  format: false,
  ignoreMinAndMaxItems: true,
  strictIndexSignatures: false,
  unknownAny: true,
  unreachableDefinitions: false,
} as Options;

/** Most fields are one of these, and the library works once on a node that it meets again. */
export const PRIMITIVES = {
  string: { type: 'string' },
  number: { type: 'number' },
  boolean: { type: 'boolean' },
  null: { type: 'null' },
} satisfies Record<string, FlatSchema>;

type Stages = typeof Typing & typeof Parser & typeof Generator;
let stages: Stages | undefined;

function loadStages(): Stages {
  const require = createRequire(import.meta.url);
  const load = (name: string): object => require(`json-schema-to-typescript/dist/src/${name}.js`) as object;
  // The generator imports the main module, and with it Prettier and a `$ref` resolver, only for default options that
  // we never use. That is half of the library's loading time, so an empty module stands in while it loads.
  const main = require.resolve('json-schema-to-typescript');
  const standIn = Object.assign(new Module(main), { loaded: true });
  require.cache[main] ??= standIn;
  try {
    const loaded = { ...load('applySchemaTyping'), ...load('parser'), ...load('generator') } as Stages;
    for (const schema of Object.values<FlatSchema>(PRIMITIVES))
      loaded.applySchemaTyping(schema as NormalizedJSONSchema);
    return loaded;
  } finally {
    if (require.cache[main] === standIn) delete require.cache[main];
  }
}

function applyTyping(schema: FlatSchema, apply: Stages['applySchemaTyping']): void {
  if (schema === getOwn<FlatSchema>(PRIMITIVES, String(schema.type))) return;
  apply(schema as NormalizedJSONSchema);
  const children = schema.anyOf ?? (schema.items ? [schema.items] : Object.values(schema.properties ?? {}));
  for (const child of children) applyTyping(child as FlatSchema, apply);
}

/** The type as an expression, unformatted. It consumes `schema`. */
export function compileType(schema: FlatSchema): string {
  const { applySchemaTyping, parse, generateType } = (stages ??= loadStages());
  // With this common variable set, the library prints every node to standard output.
  const verbose = process.env.VERBOSE;
  if (verbose) delete process.env.VERBOSE;
  try {
    applyTyping(schema, applySchemaTyping);
    return generateType(parse(schema as NormalizedJSONSchema, COMPILER_OPTIONS), COMPILER_OPTIONS);
  } finally {
    if (verbose) process.env.VERBOSE = verbose;
  }
}
