// The table in fixtures/behaviours.yaml as requests, for our validator and for the real server.
import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { readDocuments } from '../../generator/files/documents.js';
import { lowerSpec } from './support.js';

const table = readDocuments(fileURLToPath(new URL('fixtures/behaviours.yaml', import.meta.url)))[0].value as any[];

export interface Attempt {
  spec: unknown;
  old?: unknown;
  /** Absent where the request must be refused. */
  stored?: unknown;
}

export const behaviours = table.map(({ name, schema, accept = [], reject = [], stores = [], updates = [] }) => ({
  name: name as string,
  async lower() {
    const lowered = await lowerSpec(schema);
    assert.equal(lowered.diagnostics, []);
    return lowered.schema!;
  },
  attempts: [
    ...accept.map((spec) => ({ spec, stored: spec })),
    ...reject.map((spec) => ({ spec })),
    ...stores.map(([spec, stored]) => ({ spec, stored })),
    ...updates.map(([old, spec, allowed]) => ({ old, spec, stored: allowed ? spec : undefined })),
  ] as Attempt[],
}));
