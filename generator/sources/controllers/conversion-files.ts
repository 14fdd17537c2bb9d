// Finds the conversions that a project has on disk.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Config } from '../../config/config.js';
import type { Api } from '../../model/api.js';
import { conversionStubPath, type FoundConversion } from '../../model/conversion.js';

export interface FoundConversions {
  conversions: FoundConversion[];
  /** Every file that was read or looked for, for `--watch`. */
  files: string[];
}

/** `clients` holds the text of the generated modules that conversions may import, by their paths. */
export async function readConversions(
  apis: readonly Api[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): Promise<FoundConversions> {
  const places = apis.flatMap(({ crd }) =>
    crd.spec.versions.map(({ name }) => {
      const file = path.join(path.dirname(config.out), `${conversionStubPath(crd, name)}.ts`);
      return { crd, folder: name, file };
    }),
  );
  const files = places.map(({ file }) => file);
  const present = places.filter(({ file }) => existsSync(file));
  if (present.length === 0) return { conversions: [], files };

  const { readConversionFiles } = await import('./conversions.js');
  return { conversions: readConversionFiles(present, clients, config), files };
}
