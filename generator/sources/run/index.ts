// Schemas that exist only once their source has run: those of zod, Valibot, ArkType and TypeBox.
//
//   runner.ts     starts and ends the thread
//   worker.ts     that thread, which loads the sources with jiti
//   libraries.ts  asks each library for JSON Schema
//   tidy.ts       respells that, and finds what a CRD cannot hold
// From there on it is read as any JSON Schema source is.
import { fileURLToPath } from 'node:url';
import type { JsonObject, JsonPath } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import type { RefinementCheck } from '../../model/approximation.js';
import { error, hasErrors, type Diagnostic } from '../../model/diagnostic.js';
import type { Outcome, Wanted } from '../../model/constant.js';
import type { ReadResult } from '../../model/resource.js';
import { NOTES } from '../../model/schema.js';
import { expandResource } from '../json-schema/expand.js';
import { Library } from '../json-schema/library.js';
import { Linker } from '../json-schema/link.js';
import { Runs } from '../typescript/constants.js';
import { distinct, readTypeScript, TypeScriptCache } from '../typescript/index.js';
import type { Converted, Failure } from './messages.js';
import { Runner } from './runner.js';
import { tidy } from './tidy.js';

/** As `readTypeScript`, and runs the constants that the resources are made from. A reading may ask for further ones. */
export async function readAndRun(
  files: string[],
  options: { cache?: TypeScriptCache; seconds?: number } = {},
): Promise<ReadResult> {
  const { cache = new TypeScriptCache(), seconds } = options;
  const runs = new Runs();
  for (;;) {
    const result = readTypeScript(files, { cache }, runs);
    const wanted = [...runs.wanted].filter(([key]) => !runs.outcomes.has(key));
    if (wanted.length === 0) {
      const ofRuns = [...runs.outcomes.values()].flatMap(({ diagnostics }) => diagnostics);
      return { ...result, diagnostics: distinct([...result.diagnostics, ...ofRuns]) };
    }
    const outcomes = await runConstants(
      wanted.map(([, each]) => each),
      seconds,
    );
    wanted.forEach(([key], index) => runs.outcomes.set(key, outcomes[index]!));
  }
}

async function runConstants(all: readonly Wanted[], seconds?: number): Promise<Outcome[]> {
  const runner = new Runner(seconds);
  const outcomes: Outcome[] = [];
  try {
    for (const wanted of all) {
      const answer = await runner.run(wanted.constant);
      outcomes.push('failure' in answer ? failed(answer.failure, wanted) : await read(answer, wanted));
    }
  } finally {
    runner.stop();
  }
  return outcomes;
}

/** At the innermost line of the user's own that threw. */
function failed({ message, hint, stack = '' }: Failure, { locate }: Wanted): Outcome {
  const frames = [...stack.matchAll(/^\s+at (?:async )?(?:.*? \()?(.+\.[cm]?[jt]sx?):(\d+):\d+\)?$/gm)];
  const own = frames.find(([, file]) => !/[\\/]node_modules[\\/]|^node:|[\\/]dist[\\/]generator[\\/]/.test(file!));
  const file = own?.[1]!.startsWith('file:') ? fileURLToPath(own[1]!) : own?.[1];
  // Compiling keeps each line in its place, but no column.
  const at = file ? { file, line: Number(own![2]), column: 1 } : locate([]);
  return { diagnostics: [error('source-failed', at, message, hint)] };
}

function fieldsOn(path: JsonPath): string[] {
  const fields: string[] = [];
  for (let index = 0; index < path.length - 1; index++) {
    if (path[index] === 'properties') fields.push(String(path[++index]));
  }
  return fields;
}

async function read({ jsonSchema, validates }: Converted, { constant, name, locate }: Wanted): Promise<Outcome> {
  const { refinements, unfit } = tidy(jsonSchema, `#/$defs/${name}`);
  const fieldAt = (path: JsonPath): string => [name, ...fieldsOn(path)].join('.');
  if (unfit.length > 0) {
    const hint = 'Use a string, a number, a list or an object. For a time, use a string in ISO format.';
    const fault = (path: JsonPath, what: string): Diagnostic =>
      error('unsupported-type', locate(fieldsOn(path)), `${what} (at ${fieldAt(path)}) cannot be part of a CRD`, hint);
    return { diagnostics: unfit.map(({ path, what }) => fault(path, what)) };
  }

  // As a definition the schema has its name, also where it contains itself.
  const { $schema, $defs, ...own } = jsonSchema;
  const definitions = { ...($defs as JsonObject | undefined) };
  if (own.$ref !== `#/$defs/${name}`) definitions[name] = own;
  const document: Document = {
    file: locate([]).file,
    value: { items: { $ref: `#/$defs/${name}` }, $defs: definitions },
    diagnostics: [],
    locate: (path) => locate(fieldsOn(path)),
    booleanWordAt: () => undefined,
  };
  const library = new Library([document]);
  const { schema: holder, diagnostics } = expandResource(await new Linker(library).link(library.sources[0]!));
  if (hasErrors(diagnostics)) return { diagnostics };

  const schema = holder.items!;
  if (refinements.length === 0) return { schema, diagnostics };
  const check: RefinementCheck = {
    refinements: refinements.map(({ path, what }) => ({ what, field: fieldAt(path), at: locate(fieldsOn(path)) })),
    schema: constant,
    ...(!constant.isExported && { obstacle: `${constant.path[0]} is not exported` }),
    ...(!validates && { obstacle: `${name} is no Standard Schema` }),
  };
  const webhookChecks = [...(schema[NOTES]?.webhookChecks ?? []), check];
  return { schema: { ...schema, [NOTES]: { ...schema[NOTES], webhookChecks } }, diagnostics };
}
