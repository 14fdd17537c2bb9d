// Checks finished CRDs: what the server would refuse, and what it would accept and then get wrong.
import { lineageOf, siteAt } from '../../lib/core/walk.js';
import { encodedSize } from '../../lib/validator/apply/client-side.js';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { Servers } from '../config/versions.js';
import { schemaOf, type Api } from '../model/api.js';
import { error, hasErrors, warning, type Diagnostic } from '../model/diagnostic.js';
import { groupBy } from '../model/order.js';
import { allows, sitesOf } from '../model/walk.js';
import { TRAPS } from './codes.js';
import { FIELD_CHECKS } from './field-traps.js';
import { nameTraps } from './name-traps.js';
import { pathTraps } from './path-traps.js';
import { serverRefusals } from './server.js';
import { MAX_STORED_BYTES, sizeTraps, TRIM_HINT } from './size.js';
import { storageTraps } from './storage-traps.js';
import { schemaPath, within, type Trap } from './trap.js';
import { versionChecks } from './version-traps.js';

/** Checks one of our own CRDs. */
export function checkOurs(api: Api, servers: Servers): Diagnostic[] {
  const refusals = serverRefusals(api.crd, api.locate, servers);
  const size = encodedSize(api.crd);
  if (size > MAX_STORED_BYTES) {
    const message = `${api.crd.metadata.name} has ${size} bytes, and etcd stores at most ${MAX_STORED_BYTES}`;
    refusals.push(error('too-large-to-install', api.locate([]), message, `${TRIM_HINT}.`));
  }
  const traps = reported(api, [...trapsIn(api.crd, servers), ...sizeTraps(api.crd, size)]);
  // Warnings about a CRD that cannot be installed would bury the errors.
  return [...refusals, ...(hasErrors(refusals) ? traps.filter(({ severity }) => severity === 'error') : traps)];
}

/** Somebody else's valid CRD gets one warning at most, about what would be an error in ours. */
export function checkTheirs(api: Api, servers: Servers): Diagnostic[] {
  const traps = trapsIn(api.crd, servers).filter(({ code }) => TRAPS[code] === 'error');
  if (traps.length === 0) return [];
  const counts = [...groupBy(traps, ({ code }) => code)].map(([code, found]) => `${found.length} ${code}`);
  const message = `${api.crd.metadata.name} installs, but has flaws (${counts.join(', ')}); for one, ${traps[0]!.message}`;
  return [warning('flawed-crd', api.locate([]), message)];
}

/** Checks the CRDs of a build against each other. */
export function checkTogether(apis: readonly Api[]): Diagnostic[] {
  return [...nameTraps(apis)].flatMap(([api, traps]) =>
    api.ours
      ? reported(api, traps)
      : traps.slice(0, 1).map(({ message }) => warning('flawed-crd', api.locate([]), message)),
  );
}

function trapsIn(crd: CustomResourceDefinition, servers: Servers): Trap[] {
  const checks = [...FIELD_CHECKS, ...versionChecks(servers)];
  const traps: Trap[][] = [];
  for (const [index, version] of crd.spec.versions.entries()) {
    traps.push(within(['spec', 'versions', index], pathTraps(version)));
    for (const site of sitesOf(schemaOf(version))) {
      for (const check of checks) {
        const found = check(site);
        if (found.length > 0) traps.push(within([...schemaPath(index), ...site.at], found));
      }
    }
  }
  return [...traps.flat(), ...storageTraps(crd)];
}

function reported(api: Api, traps: readonly Trap[]): Diagnostic[] {
  return traps
    .filter((trap) => !isAllowed(api.crd, trap))
    .map(({ code, path, message, hint }) =>
      (TRAPS[code] === 'error' ? error : warning)(code, api.locate(path), message, hint),
    );
}

/** `@allow` on a resource covers its version, and on any version what belongs to the CRD as a whole. */
function isAllowed({ spec: { versions } }: CustomResourceDefinition, { code, path }: Trap): boolean {
  const version = path[1] === 'versions' ? versions[Number(path[2])] : undefined;
  if (!version) return versions.some((each) => allows(schemaOf(each), code));
  const { site } = siteAt(schemaOf(version), path[3] === 'schema' ? path.slice(5) : []);
  return lineageOf(site).some(({ schema }) => allows(schema, code));
}
