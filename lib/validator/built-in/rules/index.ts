// The server's own rules for built-in kinds: one table per module, with a rule for each type that has any.
import { getOwn, type JsonObject, type JsonPath } from '../../../core/json.js';
import type * as apps from '../../../k8s/apps/v1.js';
import type { FieldError } from '../../field-error.js';
import type { Resource } from '../../resource/write.js';
import type { BuiltInKind } from '../apis.js';
import { IMAGE_VOLUMES, TIGHTENED } from '../lifecycle.js';
import { schemaOfType, visitObjects } from '../types.js';
import { CHANGES } from './changes.js';
import { ADMISSION, API_SERVICES, LEASES, RBAC, RUNTIMES, SCHEDULING } from './cluster.js';
import { CONFIGURATION } from './configuration.js';
import { CONTAINERS } from './containers.js';
import { checkFinalizers } from './metadata.js';
import { DISCOVERY, NETWORKING, SERVICES } from './network.js';
import { PODS } from './pods.js';
import { RESOURCES } from './resources.js';
import { Place, type Request, type Table } from './rule.js';
import { SELECTORS } from './values.js';
import { STORAGE, VOLUMES } from './volumes.js';
import { APPS, AUTOSCALING, AUTOSCALING_V1, BATCH, DISRUPTION, REPLICATION } from './workloads.js';

export { keepFromOld } from './changes.js';
export { checkNewMetadata } from './metadata.js';

const TABLES: Record<string, Table> = {
  'admissionregistration/v1': ADMISSION,
  'apiregistration/v1': API_SERVICES,
  'apps/v1': APPS,
  'autoscaling/v1': AUTOSCALING_V1,
  'autoscaling/v2': AUTOSCALING,
  'batch/v1': BATCH,
  'coordination/v1': LEASES,
  'core/v1': { ...CONFIGURATION, ...CONTAINERS, ...PODS, ...REPLICATION, ...RESOURCES, ...SERVICES, ...VOLUMES },
  'discovery/v1': DISCOVERY,
  'meta/v1': SELECTORS,
  'networking/v1': NETWORKING,
  'node/v1': RUNTIMES,
  'policy/v1': DISRUPTION,
  'rbac/v1': RBAC,
  'scheduling/v1': SCHEDULING,
  'storage/v1': STORAGE,
};

export const RULES = new Map(
  Object.entries(TABLES).flatMap(([module, table]) =>
    Object.entries(table).map(([name, rule]) => [`${module}/${name}`, rule]),
  ),
);

/** The places where the server leaves a type's rules out. */
function isUnchecked(object: JsonObject, path: JsonPath, { root, minor }: Request): boolean {
  const last = path.at(-1);
  if (last === 'status' || last === 'ephemeralContainers' || last === 'inlineVolumeSpec') return true;
  if (last === 'selector' && path.at(-2) === 'metric') return true;
  const isVolume = path.at(-2) === 'volumes';
  if (isVolume && object.image && minor < IMAGE_VOLUMES) return true;
  if (root.kind !== 'StatefulSet') return false;
  // A claim template replaces the volume of its name.
  const { volumeClaimTemplates = [] } = root.spec as unknown as apps.StatefulSetSpec;
  if (isVolume && volumeClaimTemplates.some(({ metadata }) => metadata?.name === object.name)) return true;
  // Older servers check neither the pods nor the claims of a StatefulSet.
  return (
    minor < TIGHTENED.statefulSetTemplates &&
    (path.join('.') === 'spec.template.spec' || path[1] === 'volumeClaimTemplates')
  );
}

/** `root` is decoded and has its defaults. */
export function checkRules(root: Resource, kind: BuiltInKind, minor: number, old?: Resource): FieldError[] {
  const request = { root, old, minor, errors: checkFinalizers(root, kind, minor) };
  visitObjects(root, kind.type, (object, type, path) => {
    if (isUnchecked(object, path, request)) return false;
    RULES.get(type)?.(object as never, new Place(request, path, schemaOfType(type)));
    return true;
  });
  // A field that breaks two rules is told once.
  const places = new Set<string>();
  return request.errors.filter(({ segments }) => {
    const place = segments.join('.');
    return !places.has(place) && places.add(place);
  });
}

export function checkChanges(root: Resource, old: Resource, { kind }: BuiltInKind, minor: number): FieldError[] {
  const place = new Place({ root, old, minor, errors: [] }, []);
  for (const rule of getOwn(CHANGES, kind) ?? []) rule(root as never, old as never, place);
  return place.request.errors;
}
