// A warning for each refinement of a schema that was run, which says whether a webhook enforces it.
import type { Config } from '../config/config.js';
import { schemaOf, type Api } from '../model/api.js';
import { ACCEPT_REFINEMENT, isRefinementCheck, unenforced } from '../model/approximation.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { NOTES } from '../model/schema.js';
import { allows, fieldPathOf, sitesOf } from '../model/walk.js';
import { deployedWebhooks } from './webhooks/plan.js';

export function warnOfRefinements(api: Api, config: Config): Diagnostic[] {
  if (!config.runSources || !api.ours) return [];
  const { group, names, versions } = api.crd.spec;
  const validating = deployedWebhooks([api], config).filter(({ type }) => type === 'validating');
  return versions.flatMap((version) => {
    const isOff = version.served && !validating.some((it) => it.version === version.name);
    const command = `crdgen add webhook -g ${group} -v ${version.name} -k ${names.kind} --validating`;
    const hint = isOff
      ? `The validating webhook would enforce it, but is off: run ${command}.`
      : `The validating webhook enforces it. ${ACCEPT_REFINEMENT}`;
    const sites = sitesOf(schemaOf(version)).filter(({ schema }) => !allows(schema, 'refinement'));
    return sites.flatMap((site) =>
      (site.schema[NOTES]?.webhookChecks ?? []).filter(isRefinementCheck).flatMap((check) =>
        check.refinements.flatMap((refinement) => {
          const { what, field, at } = refinement;
          const path = site.parent ? fieldPathOf(site) : field.replace(/^[^.]*\.?/, '');
          const isStatus = version.subresources?.status && /^status($|[.[])/.test(path);
          const obstacle = check.obstacle ?? (isStatus && 'no webhook is asked about a write of status');
          if (obstacle) return unenforced([{ ...check, refinements: [refinement] }], obstacle);
          const message = `${field} has ${what}, which the CRD of ${names.kind} ${version.name} cannot hold`;
          return warning('refinement', at, message, hint);
        }),
      ),
    );
  });
}
