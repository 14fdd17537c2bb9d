// Reads the config file and checks it against its schema.
import { isJsonObject } from '../../lib/core/json.js';
import { didYouMean } from '../../lib/core/suggest.js';
import { KUBERNETES_VERSIONS, minorVersion, shortVersion } from '../../lib/validator/versions.js';
import { readDocuments, type Document } from '../files/documents.js';
import { shapeCheck, type Misfit } from '../files/shape.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { OUTPUT_KINDS, PACKAGED_OUTPUTS, type ConfigFile } from './config.js';
import { diffConfigSchema } from './diff.js';
import { operatorConfigSchema } from './operator.js';
import { validateConfigSchema } from './validate.js';

export const configSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    sources: { type: ['string', 'array'], minLength: 1, minItems: 1, items: { type: 'string', minLength: 1 } },
    out: { type: 'string', minLength: 1 },
    outputs: {
      type: 'object',
      additionalProperties: false,
      properties: Object.fromEntries([...OUTPUT_KINDS, ...PACKAGED_OUTPUTS].map((kind) => [kind, { type: 'boolean' }])),
    },
    kubernetesVersion: { enum: KUBERNETES_VERSIONS },
    newestKubernetesVersion: { enum: KUBERNETES_VERSIONS },
    maxDescriptionLength: { type: 'integer', minimum: 0 },
    runSources: { type: 'boolean' },
    operator: operatorConfigSchema,
    diff: diffConfigSchema,
    validate: validateConfigSchema,
  },
};

export function readConfigFile(file: string): ConfigFile {
  const [document, second] = readDocuments(file);
  if (!document) return {};
  if (document.diagnostics.length > 0) {
    throw new UsageError(...document.diagnostics.map((found) => ({ ...found, severity: 'error' as const })));
  }
  if (second) throw new UsageError(error('invalid-config', second.locate([]), 'the config must be one YAML document'));

  const settings = normalized(document.value);
  const faults = shapeCheck(schemaFor(configSchema, settings))(settings).map((misfit) => describe(misfit, document));
  if (faults.length > 0) throw new UsageError(...faults);
  const { outputs, operator, kubernetesVersion: oldest, newestKubernetesVersion: newest } = settings as ConfigFile;
  if (oldest && newest && minorVersion(newest) < minorVersion(oldest)) {
    const message = `newestKubernetesVersion ${newest} is older than kubernetesVersion ${oldest}`;
    throw new UsageError(error('invalid-config', document.locate(['newestKubernetesVersion']), message));
  }
  const packaged = PACKAGED_OUTPUTS.find((kind) => outputs?.[kind]);
  if (packaged && !operator?.name) {
    const at = document.locate(['outputs', packaged], 'key');
    throw new UsageError(error('invalid-config', at, `outputs.${packaged} needs an operator`, 'Set operator.name.'));
  }
  return settings as ConfigFile;
}

/** `schema`, less what it says of settings that `value` does not have: compiling is most of what ajv costs. */
function schemaFor(schema: { properties?: object }, value: unknown): object {
  if (!schema.properties || !isJsonObject(value)) return schema;
  const properties = Object.entries(schema.properties).map(([key, setting]: [string, object]) => [
    key,
    Object.hasOwn(value, key) ? schemaFor(setting, value[key]) : true,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) as object };
}

function normalized(value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  // A section whose entries are all commented out is null.
  const settings = Object.fromEntries(Object.entries(value).filter(([, setting]) => setting !== null));
  for (const key of ['kubernetesVersion', 'newestKubernetesVersion']) {
    const version = settings[key];
    // Unquoted, 1.30 is the number 1.3.
    if (typeof version === 'number') settings[key] = version.toFixed(2);
    if (typeof version === 'string') settings[key] = shortVersion(version);
  }
  return settings;
}

function describe({ path, demand, unknownKey, choices }: Misfit, document: Document): Diagnostic {
  if (unknownKey === undefined)
    return error('invalid-config', document.locate(path), `${path.join('.') || 'the config'} ${demand}`);
  const setting = [...path, unknownKey];
  const hint = didYouMean(unknownKey, choices) ?? `The settings here are ${choices.join(', ')}.`;
  return error('invalid-config', document.locate(setting, 'key'), `unknown setting ${setting.join('.')}`, hint);
}
