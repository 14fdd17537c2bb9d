// One sample resource for each served version of a kind.
import type { CrdVersion, Schema } from '../../lib/validator/crd.js';
import { dottedPath } from '../../lib/validator/field-error.js';
import { getOwn, type JsonObject, type JsonPath } from '../../lib/core/json.js';
import type { Config } from '../config/config.js';
import { schemaOf, singularOf, type Api } from '../model/api.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { GENERATED_NOTICE, type Emitted, type OutputFile } from '../model/output.js';
import { makeSample } from '../values/sample.js';
import { childOf } from '../values/schema-parts.js';
import { toYaml, yamlComment } from './yaml.js';

const SELF_EXPLAINING = ['apiVersion', 'kind', 'metadata'];

interface Missing {
  version: CrdVersion;
  path: JsonPath;
  cause: string | undefined;
}

export function emitSamples(api: Api, config: Pick<Config, 'outputs'>): Emitted {
  const files: OutputFile[] = [];
  const missing: Missing[] = [];
  for (const version of api.crd.spec.versions.filter(({ served }) => served)) {
    const sample = makeSample(api.crd, version);
    if (sample.object === undefined) {
      missing.push({ version, ...sample });
      continue;
    }
    const name = `${api.crd.spec.group}_${version.name}_${singularOf(api.crd)}`;
    const header = [`# ${GENERATED_NOTICE}`];
    if (config.outputs['json-schema']) header.push(`# yaml-language-server: $schema=../json-schema/${name}.json`);
    files.push({
      path: `samples/${name}.yaml`,
      text: `${header.join('\n')}\n${described(sample.object, schemaOf(version))}`,
    });
  }
  return { files, diagnostics: api.ours ? missing.map((one) => askForExample(api, one)) : summedUp(api, missing) };
}

function summaryOf(schema: Schema | undefined): string | undefined {
  return schema?.description?.trim().split(/\n\s*\n/, 1)[0] || undefined;
}

function described(object: JsonObject, root: Schema): string {
  const commentFor = (path: JsonPath): string | undefined => {
    const name = path.at(-1);
    const isRepeat = path.some((step) => typeof step === 'number' && step > 0);
    if (typeof name !== 'string' || isRepeat || SELF_EXPLAINING.includes(path[0] as string)) return undefined;
    const parent = path
      .slice(0, -1)
      .reduce<Schema | undefined>((schema, step) => schema && childOf(schema, step), root);
    return summaryOf(getOwn(parent?.properties, name));
  };
  const summary = summaryOf(root);
  return (summary ? `#\n${yamlComment(summary)}\n` : '') + toYaml(object, { commentFor });
}

function askForExample(api: Api, { version, path, cause }: Missing): Diagnostic {
  const inSchema = path.flatMap((step) => (typeof step === 'number' ? ['items'] : ['properties', step]));
  const at = api.locate([
    'spec',
    'versions',
    api.crd.spec.versions.indexOf(version),
    'schema',
    'openAPIV3Schema',
    ...inSchema,
  ]);
  const part = path.length > 0 ? dottedPath(path) : 'the resource as a whole';
  const message = `${api.crd.spec.names.kind} ${version.name} has no sample: no valid value was found for ${part}`;
  const hint =
    'Give it an @example (in JSON Schema, "examples"), or check that some value can meet all its constraints.';
  return warning('no-sample', at, cause === undefined ? message : `${message} (${cause})`, hint);
}

function summedUp(api: Api, missing: Missing[]): Diagnostic[] {
  if (missing.length === 0) return [];
  const versions = missing.map(({ version }) => version.name).join(', ');
  return [warning('no-sample', api.locate([]), `no valid sample was found for ${api.crd.spec.names.kind} ${versions}`)];
}
