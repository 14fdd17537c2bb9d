import path from 'node:path';
import { parseDocuments } from '../../generator/files/documents.js';
import { build } from '../../generator/index.js';
import { readFiles, temporaryFolder } from '../support/project.js';

/** A TypeScript source for the kind `name`. */
export const kindSource = (name: string, spec = '{ size: number }', tags = '') =>
  `/**\n * @crd example.com/v1\n * ${tags}\n */\nexport interface ${name} { spec: ${spec} }\n`;

/** A JSON Schema source for Thing. */
export const schemaSource = (spec: object, header: object = {}, root: object = {}) =>
  JSON.stringify(
    {
      'x-crd': { apiVersion: 'example.com/v1', kind: 'Thing', ...header },
      type: 'object',
      required: ['spec'],
      properties: { spec },
      ...root,
    },
    undefined,
    2,
  );

/** Builds `files` in a new folder. `found` has one line per diagnostic: place, severity and code. */
export async function buildFiles(files: Record<string, string>, options = {}) {
  const cwd = temporaryFolder(files);
  const result = await build({ cwd, ...options });
  const output = readFiles(path.join(cwd, 'generated'));
  const found = result.diagnostics.map((d) => `${path.relative(cwd, d.file ?? cwd)}:${d.line} ${d.severity} ${d.code}`);
  const crd = (name = 'example.com_things'): any => parseDocuments(output[`crds/${name}.yaml`], 'crd.yaml')[0].value;
  return { ...result, cwd, output, found, crd, codes: result.diagnostics.map(({ code }) => code) };
}
