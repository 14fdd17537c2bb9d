// From the conversions on disk to those that the build wires, with what is wrong with them.
import path from 'node:path';
import { checkConversions } from '../check/conversions.js';
import type { Config } from '../config/config.js';
import { linksOf } from '../emit/webhooks/links.js';
import { isConvertedByUs, type Api } from '../model/api.js';
import type { Links } from '../model/conversion.js';
import type { Diagnostic } from '../model/diagnostic.js';
import { readConversions } from '../sources/controllers/conversion-files.js';

export async function linkVersions(
  apis: readonly Api[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): Promise<{ links: Links; diagnostics: Diagnostic[]; files: string[] }> {
  const converted = config.outputs.webhooks && config.outputs.clients ? apis.filter(isConvertedByUs) : [];
  const { conversions, files } = await readConversions(converted, clients, config);
  const links = new Map(converted.map((api) => [api, linksOf(api, conversions)]));
  const root = path.dirname(config.out);
  return {
    links,
    files,
    diagnostics: [...links].flatMap(([api, its]) => checkConversions(api, its, conversions, root)),
  };
}
