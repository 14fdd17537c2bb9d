// From what the readers found to checked CRDs.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { equalJson } from '../../lib/core/json.js';
import { buildApproximated } from '../approximate/index.js';
import { checkOurs, checkTheirs, checkTogether } from '../check/index.js';
import { serverRefusals } from '../check/server.js';
import type { Config } from '../config/config.js';
import { optsIntoConversion } from '../config/operator.js';
import { conversionFor } from '../emit/webhooks.js';
import type { Document } from '../files/documents.js';
import { assemble, groupOf, type Assembled } from '../lower/assemble/index.js';
import type { Api } from '../model/api.js';
import { error, type Diagnostic } from '../model/diagnostic.js';
import { groupBy, sortedBy } from '../model/order.js';
import type { ResourceSource } from '../model/resource.js';
import { apiOfManifest } from '../sources/manifest/index.js';
import { Memo } from './memo.js';

export interface BuiltApis {
  /** In order of their CRDs' names. Where there are errors, some may be missing or invalid. */
  apis: Api[];
  diagnostics: Diagnostic[];
}

const built = new Memo<Assembled>();

/** `manifests` are other people's CRDs. */
export function buildApis(
  resources: readonly ResourceSource[],
  config: Config,
  manifests: readonly Document[] = [],
  onProgress: (status: string) => void = () => {},
): BuiltApis {
  const kinds = [...groupBy(resources, (source) => `${groupOf(source)} ${source.header.kind}`).values()];
  const steps = [
    ...kinds.map(
      (sources) => () =>
        built.get([...sources, config], () =>
          buildApproximated(sources, config.maxDescriptionLength, (exact) => ourApi(exact, config)),
        ),
    ),
    ...manifests.map((manifest) => () => built.get([manifest, config], () => theirApi(manifest, config))),
  ];
  const results = steps.map((step, index) => {
    onProgress(`Checking kind ${index + 1} of ${steps.length}`);
    return step();
  });
  const diagnostics = results.flatMap((result) => result.diagnostics);
  const apis = distinct(
    results.flatMap(({ api }) => api ?? []),
    diagnostics,
  );
  return { apis, diagnostics: [...diagnostics, ...checkTogether(apis)] };
}

function ourApi(sources: readonly ResourceSource[], config: Config): Assembled {
  const { api, diagnostics } = assemble(sources, config, (crd, isTagged) =>
    isTagged || optsIntoConversion(config.operator, crd.spec.group, crd.spec.names.kind)
      ? conversionFor(crd, config)
      : undefined,
  );
  return { api, diagnostics: [...diagnostics, ...(api ? checkOurs(api, config) : [])] };
}

function theirApi(manifest: Document, config: Config): Assembled {
  const refusals = serverRefusals(manifest.value, (path) => manifest.locate(path, 'key'), config);
  if (refusals.length > 0) return { diagnostics: refusals };
  const api = apiOfManifest(manifest);
  return { api, diagnostics: checkTheirs(api, config) };
}

/** The same manifest given twice, as in a bundle and on its own, counts once. */
function distinct(apis: readonly Api[], diagnostics: Diagnostic[]): Api[] {
  const kindOf = ({ spec }: CustomResourceDefinition): string => `${spec.names.kind} in ${spec.group}`;
  const firsts = [...groupBy(apis, ({ crd }) => kindOf(crd)).values()].map((same) => {
    const first = same[0]!;
    if (same.length > 1 && same.some((api) => api.ours || !equalJson(api.crd.spec, first.crd.spec))) {
      const message = `${kindOf(first.crd)} is defined more than once`;
      diagnostics.push(
        ...same.map((api) => error('duplicate-kind', api.locate([]), message, 'Keep one of them among the sources.')),
      );
    }
    return first;
  });
  return sortedBy(firsts, ({ crd }) => crd.metadata.name);
}
