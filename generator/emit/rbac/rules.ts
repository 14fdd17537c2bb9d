// From what controllers declare to the calls that the runtime makes for them.
import type { PolicyRule } from '../../config/operator.js';
import type { DeclaredController, DeclaredResource } from '../../model/controller.js';
import { groupBy, sortedBy } from '../../model/order.js';

export interface Grant {
  group: string;
  /** With its subresource, if any: `deployments/scale`. */
  resource: string;
  verbs: readonly string[];
  /** The one object that it is limited to. */
  name?: string;
  /** `default` is the namespace of that name, where the Events of cluster-scoped objects go. */
  neededIn: 'watched-namespaces' | 'cluster' | 'default';
}

export const READ = ['get', 'list', 'watch'];
export const WRITE = ['create', 'update', 'patch', 'delete'];
export const VERBS = [...READ, ...WRITE, 'deletecollection'];

function grant({ group, plural, scope }: DeclaredResource, verbs: readonly string[], subresource?: string): Grant {
  const resource = subresource ? `${plural}/${subresource}` : plural;
  return { group, resource, verbs, neededIn: scope === 'Cluster' ? 'cluster' : 'watched-namespaces' };
}

export function grantFor({ resource, verbs, subresource }: DeclaredController['uses'][number]): Grant {
  return grant(resource, verbs, subresource);
}

/** A migration covers every namespace, watched or not. Its patches of `status` are dry runs, to learn who owns a field. */
function migrationGrants(kind: DeclaredResource): Grant[] {
  const crd = { group: 'apiextensions.k8s.io', name: `${kind.plural}.${kind.group}` };
  return [
    grant(kind, ['get', 'list', 'patch']),
    ...(kind.hasStatus ? [grant(kind, ['patch'], 'status')] : []),
    { ...crd, resource: 'customresourcedefinitions', verbs: ['get'] },
    { ...crd, resource: 'customresourcedefinitions/status', verbs: ['patch'] },
  ].map((each) => ({ ...each, neededIn: 'cluster' }));
}

export function grantsOf(controller: DeclaredController): Grant[] {
  if (controller.isMigration) return migrationGrants(controller.for);
  const grants = [
    grant(controller.for, READ),
    ...controller.owns.map((owned) => grant(owned, [...READ, ...WRITE])),
    ...controller.watches.map((watched) => grant(watched, READ)),
    ...controller.uses.map(grantFor),
  ];
  if (controller.for.hasStatus) grants.push(grant(controller.for, ['get', 'update', 'patch'], 'status'));
  if (controller.hasFinalizer) grants.push(grant(controller.for, ['patch']));
  // Some clusters demand this of whoever sets `blockOwnerDeletion` on a child.
  if (controller.owns.length > 0) grants.push(grant(controller.for, ['update'], 'finalizers'));
  if (controller.recordsEvents) {
    const neededIn = controller.for.scope === 'Cluster' ? 'default' : 'watched-namespaces';
    grants.push({ group: '', resource: 'events', verbs: ['create', 'patch'], neededIn });
  }
  return grants;
}

/** One rule for each resource, in a fixed order, so that a new permission is a small diff. */
export function rulesOf(grants: readonly Grant[]): PolicyRule[] {
  const keyOf = ({ group, resource, name = '' }: Grant): string => `${group} ${resource} ${name}`;
  return [...groupBy(sortedBy(grants, keyOf), keyOf).values()].flatMap((same) => {
    const verbs = [...new Set(same.flatMap(({ verbs }) => verbs))];
    if (verbs.length === 0) return [];
    const inOrder = sortedBy(verbs, (verb) => `${VERBS.indexOf(verb)}${verb}`);
    const { group, resource, name } = same[0]!;
    return { apiGroups: [group], resources: [resource], ...(name && { resourceNames: [name] }), verbs: inOrder };
  });
}

export function leaseRules(name: string): PolicyRule[] {
  const leases = { apiGroups: ['coordination.k8s.io'], resources: ['leases'] };
  // RBAC cannot limit a create by name.
  return [
    { ...leases, verbs: ['create'] },
    { ...leases, resourceNames: [name], verbs: ['get', 'update'] },
  ];
}
