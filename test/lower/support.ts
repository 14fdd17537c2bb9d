// From a JSON Schema for one field to the CRD around it.
import { fileURLToPath } from 'node:url';
import { parseDocuments } from '../../generator/files/documents.js';
import { readText } from '../../generator/files/read.js';
import { lowerSchema, type LowerOptions } from '../../generator/lower/index.js';
import { readJsonSchemas } from '../../generator/sources/json-schema/index.js';
import { stringifyJson } from '../../lib/core/json.js';
import { thingCrd } from '../support/crd.js';
import { assertGolden } from '../support/golden.js';

export const HEADER = { apiVersion: 'example.com/v1', kind: 'Thing' };

/** Reads and lowers a whole source, given as text. */
export async function lowerText(text: string, file = '/schemas/thing.yaml', options?: LowerOptions) {
  const read = await readJsonSchemas(parseDocuments(text, file));
  const lowered = read.resources[0] && lowerSchema(read.resources[0].schema, options);
  return { schema: lowered?.schema, diagnostics: [...read.diagnostics, ...(lowered?.diagnostics ?? [])] };
}

export function lowerSpec(spec: unknown, rest = {}) {
  const source = { 'x-crd': HEADER, type: 'object', required: ['spec'], properties: { spec }, ...rest };
  return lowerText(stringifyJson(source), '/schemas/thing.json');
}

export function crdOf(schema: unknown, group = 'example.com'): any {
  const subresources = (schema as any).properties?.status && { subresources: { status: {} } };
  return thingCrd(group, 'Cluster', [
    { name: 'v1', served: true, storage: true, ...subresources, schema: { openAPIV3Schema: schema } },
  ]);
}

export function thing(spec: unknown, group = 'example.com', name = 'a'): any {
  return { apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name }, spec };
}

/** Compares the diagnostics of `fixtures/faults.yaml` with `golden/faults.txt`, both beside `testFile`. */
export async function assertGoldenFaults(testFile: string) {
  const text = readText(fileURLToPath(new URL('fixtures/faults.yaml', testFile)));
  const { diagnostics } = await lowerText(text);
  const shown = diagnostics
    .toSorted((a, b) => a.line! - b.line! || a.column! - b.column!)
    .map(
      ({ line, column, severity, code, message, hint }) =>
        `${line}:${column} ${severity} ${code}: ${message}\n${hint ? `  ${hint}\n` : ''}`,
    );
  assertGolden(new URL('golden/faults.txt', testFile), shown.join(''));
}
