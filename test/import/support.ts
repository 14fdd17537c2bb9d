import path from 'node:path';
import ts from 'typescript';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { readDocuments } from '../../generator/files/documents.js';
import { repositoryRoot, writeFiles } from '../support/project.js';

/** Builds `schemas/` in `folder`, and gives the CRDs by name. */
export async function builtCrds(folder: string, names: string[]): Promise<any[]> {
  const outputs = {
    clients: false,
    samples: false,
    webhooks: false,
    rbac: false,
    deploy: false,
    docs: false,
    'json-schema': false,
  };
  writeFiles(folder, { 'crdgen.config.yaml': JSON.stringify({ outputs }) });
  const { diagnostics } = await build({ cwd: folder });
  assert.equal(
    diagnostics.filter(({ severity }) => severity === 'error'),
    [],
  );
  return names.map((name) => {
    const [plural, ...group] = name.split('.');
    return readDocuments(path.join(folder, `generated/crds/${group.join('.')}_${plural}.yaml`))[0].value;
  });
}

function schemaEssence({ description, required, properties, items, additionalProperties, ...keywords }: any) {
  return {
    ...Object.fromEntries(
      Object.entries(keywords).filter(([key, value]) => value !== undefined && (value !== false || key === 'default')),
    ),
    description: description?.trim() || undefined,
    required: required?.toSorted(),
    fields: Object.entries(properties ?? {})
      .map(([name, field]) => [name, schemaEssence(field)])
      .sort(([a], [b]) => (a < b ? -1 : 1)),
    items: items && schemaEssence(items),
    values: typeof additionalProperties === 'object' ? schemaEssence(additionalProperties) : additionalProperties,
  };
}

/** A CRD's spec without what every CRD implies. Written apart from import's own comparison, which it checks. */
export function essenceOf({ spec: { names, versions, conversion: _conversion, ...spec } }: any) {
  const versionEssence = ({ schema: { openAPIV3Schema: root }, ...version }) => {
    const { apiVersion: _apiVersion, kind: _kind, metadata, ...fields } = root.properties ?? {};
    return { ...version, metadata: metadata?.properties, schema: schemaEssence({ ...root, properties: fields }) };
  };
  const implied = { singular: names.kind.toLowerCase(), listKind: `${names.kind}List` };
  return { ...spec, names: { ...implied, ...names }, versions: versions.map(versionEssence) };
}

export function typeErrorsIn(files: string[]) {
  const paths = { 'crdgen/schema': [`${repositoryRoot}/lib/schema/index.ts`] };
  const options = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
    module: ts.ModuleKind.Preserve,
  };
  const program = ts.createProgram(files, { ...options, paths, lib: ['lib.es5.d.ts'], types: [], skipLibCheck: true });
  return ts
    .getPreEmitDiagnostics(program)
    .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
}
