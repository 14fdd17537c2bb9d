// Reads the config file and checks it against its schema.
import { createRequire } from 'node:module';
import path from 'node:path';
import type { ValidateFunction } from 'ajv/dist/2020.js';
import { isJsonObject } from '../../lib/core/json.js';
import { didYouMean } from '../../lib/core/suggest.js';
import { minorVersion, shortVersion } from '../../lib/validator/versions.js';
import { readDocuments, type Document } from '../files/documents.js';
import { misfitsOf, type Misfit } from '../files/shape.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { packageRoot } from '../package.js';
import { PACKAGED_OUTPUTS, type ConfigFile } from './config.js';

const fitsSchema = createRequire(import.meta.url)(path.join(packageRoot, 'dist/config-check.cjs')) as ValidateFunction;

export function readConfigFile(file: string): ConfigFile {
  const [document, second] = readDocuments(file);
  if (!document) return {};
  if (document.diagnostics.length > 0) {
    throw new UsageError(...document.diagnostics.map((found) => ({ ...found, severity: 'error' as const })));
  }
  if (second) throw new UsageError(error('invalid-config', second.locate([]), 'the config must be one YAML document'));

  const settings = normalized(document.value);
  const faults = misfitsOf(fitsSchema, settings).map((misfit) => describe(misfit, document));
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

function describe({ path: at, demand, unknownKey, choices }: Misfit, document: Document): Diagnostic {
  if (unknownKey === undefined)
    return error('invalid-config', document.locate(at), `${at.join('.') || 'the config'} ${demand}`);
  const setting = [...at, unknownKey];
  const hint = didYouMean(unknownKey, choices) ?? `The settings here are ${choices.join(', ')}.`;
  return error('invalid-config', document.locate(setting, 'key'), `unknown setting ${setting.join('.')}`, hint);
}
