// The operator's ServiceAccount, and the roles that are bound to it.
import type { Config } from '../../config/config.js';
import { operatorNames, type PolicyRule } from '../../config/operator.js';
import type { DeclaredController } from '../../model/controller.js';
import { UNREAD_HANDLERS } from '../../model/handlers.js';
import { operatorLabels, operatorMetadata } from '../operator-objects.js';
import { grantFor, grantsOf, leaseRules, rulesOf, type Grant } from './rules.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** By file name. A file that would grant nothing is left out. */
export function operatorRoles(
  controllers: readonly DeclaredController[],
  config: Config,
  handlers = UNREAD_HANDLERS,
): Map<string, object[]> {
  const { name, namespace } = operatorNames(config.operator);
  const leases = controllers.length > 0 ? leaseRules(name) : [];
  const files: [string, object[]][] = [
    ['service-account.yaml', [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: operatorMetadata(name, config) }]],
    ['role.yaml', controllerRoles([...controllers.flatMap(grantsOf), ...handlers.uses.map(grantFor)], config)],
    ['leader-election.yaml', boundRole(`${name}-leader-election`, namespace, leases, config)],
  ];
  return new Map(files.filter(([, objects]) => objects.length > 0));
}

function controllerRoles(grants: Grant[], config: Config): object[] {
  const { watchNamespaces, rules: extraRules = [] } = config.operator;
  const name = `${operatorNames(config.operator).name}-controller`;
  const rulesIn = (...places: Grant['neededIn'][]): PolicyRule[] =>
    rulesOf(grants.filter(({ neededIn }) => places.includes(neededIn)));

  const watched = watchNamespaces ?? [];
  const clusterRules = watchNamespaces
    ? rulesIn('cluster')
    : [...rulesIn('cluster', 'watched-namespaces'), ...extraRules];
  return [
    ...boundRole(name, undefined, clusterRules, config),
    ...watched.flatMap((namespace) =>
      boundRole(name, namespace, [...rulesIn('watched-namespaces'), ...extraRules], config),
    ),
    ...boundRole(`${name}-events`, 'default', rulesIn('default'), config),
  ];
}

/** A role and its binding: cluster-wide without a namespace. */
export function boundRole(name: string, namespace: string | undefined, rules: PolicyRule[], config: Config): object[] {
  if (rules.length === 0) return [];
  const operator = operatorNames(config.operator);
  const kind = namespace === undefined ? 'ClusterRole' : 'Role';
  const apiVersion = `${RBAC_GROUP}/v1`;
  const metadata = { name, namespace, labels: operatorLabels(config) };
  const subjects = [{ kind: 'ServiceAccount', name: operator.name, namespace: operator.namespace }];
  return [
    { apiVersion, kind, metadata, rules },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef: { apiGroup: RBAC_GROUP, kind, name }, subjects },
  ];
}
