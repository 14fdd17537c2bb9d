// Runs the emitters that the config turns on.
import type { Config } from '../config/config.js';
import { emitCrd, emitCrdKustomization } from '../emit/crds.js';
import { emitDeploy, emitOperator } from '../emit/deploy.js';
import { emitReference, emitReferenceIndex } from '../emit/docs/index.js';
import { emitJsonSchemas } from '../emit/json-schema.js';
import { emitLosses } from '../emit/losses.js';
import { emitRbac } from '../emit/rbac.js';
import { warnOfRefinements } from '../emit/refinements.js';
import { emitSamples } from '../emit/samples.js';
import { emitWebhooks } from '../emit/webhooks.js';
import type { Api } from '../model/api.js';
import type { DeclaredController } from '../model/controller.js';
import type { DeclaredHandlers } from '../model/handlers.js';
import type { Links } from '../model/conversion.js';
import type { Emitted } from '../model/output.js';
import { Memo } from './memo.js';

const emittedPerApi = new Memo<Emitted>();

export async function emitAll(
  apis: readonly Api[],
  controllers: readonly DeclaredController[],
  config: Config,
  onProgress: (status: string) => void,
  links?: Links,
  handlers?: DeclaredHandlers,
): Promise<Required<Emitted>> {
  const { outputs } = config;
  const ours = apis.filter((api) => api.ours);
  const parts = apis.map((api, index) => {
    onProgress(`Writing kind ${index + 1} of ${apis.length}`);
    return emittedPerApi.get([api, config], () => emitOne(api, config));
  });
  if (outputs.crds && ours.length > 0) parts.push({ files: [emitCrdKustomization(ours)] });
  if (outputs.docs && apis.length > 0) parts.push({ files: [emitReferenceIndex(apis)] });
  if (outputs.clients) {
    onProgress('Writing clients');
    const { emitClients } = await import('../emit/clients/index.js');
    parts.push(await emitClients(apis), emitOperator(apis, controllers, config));
  }
  // Webhook handlers are typed by the clients' modules.
  if (outputs.webhooks && outputs.clients) parts.push(emitWebhooks(apis, config, links, handlers));
  if (outputs.rbac) parts.push(emitRbac(apis, controllers, config, handlers));
  if (outputs.deploy) parts.push(emitDeploy(apis, controllers, config));
  if (config.operator.name && (outputs.chart || outputs.installer)) {
    const { emitPackages } = await import('../emit/packages.js');
    parts.push(...emitPackages(apis, controllers, config, handlers));
  }
  return merged(parts);
}

function emitOne(api: Api, config: Config): Emitted {
  const { outputs } = config;
  const samples = outputs.samples || outputs.docs ? emitSamples(api, config) : { files: [] };
  return merged([
    { files: outputs.crds && api.ours ? [emitCrd(api)] : [] },
    emitLosses(api, config),
    { files: [], diagnostics: warnOfRefinements(api, config) },
    outputs.samples ? samples : { files: [] },
    { files: outputs.docs ? [emitReference(api, samples.files)] : [] },
    { files: outputs['json-schema'] ? emitJsonSchemas(api) : [] },
  ]);
}

function merged(parts: readonly Emitted[]): Required<Emitted> {
  return {
    files: parts.flatMap(({ files }) => files),
    stubs: parts.flatMap(({ stubs = [] }) => stubs),
    diagnostics: parts.flatMap(({ diagnostics = [] }) => diagnostics),
  };
}
