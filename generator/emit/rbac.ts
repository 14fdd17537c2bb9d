// Roles for the people who use each kind, and the operator's own permissions.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { Config } from '../config/config.js';
import type { Api } from '../model/api.js';
import type { DeclaredController } from '../model/controller.js';
import type { DeclaredHandlers } from '../model/handlers.js';
import { compareText } from '../model/order.js';
import type { Emitted } from '../model/output.js';
import { kustomization } from './operator-objects.js';
import { operatorRoles, RBAC_GROUP } from './rbac/operator-roles.js';
import { READ, VERBS, WRITE } from './rbac/rules.js';
import { generatedYaml } from './yaml.js';

const CHANGE = ['get', 'update', 'patch'];

const USER_ROLES = {
  viewer: { object: READ, status: ['get'], scale: ['get'] },
  editor: { object: [...READ, ...WRITE], status: ['get'], scale: CHANGE },
  admin: { object: VERBS, status: CHANGE, scale: CHANGE },
};

export function emitRbac(
  apis: readonly Api[],
  controllers: readonly DeclaredController[],
  config: Config,
  handlers?: DeclaredHandlers,
): Emitted {
  const manifests = config.operator.name ? operatorRoles(controllers, config, handlers) : new Map<string, object[]>();
  for (const { crd, ours } of apis) {
    if (ours) manifests.set(`${crd.spec.group}_${crd.spec.names.plural}.yaml`, userRoles(crd));
  }
  if (manifests.size > 0) manifests.set('kustomization.yaml', [kustomization([...manifests.keys()].sort(compareText))]);
  return {
    files: [...manifests].map(([file, objects]) => ({ path: `rbac/${file}`, text: generatedYaml(...objects) })),
  };
}

/** Bound to nobody, and not aggregated: installing a CRD gives no one new rights. */
export function userRoles({ spec: { group, names, versions } }: CustomResourceDefinition): object[] {
  const subresources = (['status', 'scale'] as const).filter((name) =>
    versions.some((version) => version.subresources?.[name]),
  );
  return Object.entries(USER_ROLES).map(([role, verbs]) => ({
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'ClusterRole',
    metadata: { name: `${names.plural}.${group}-${role}` },
    rules: [
      { apiGroups: [group], resources: [names.plural], verbs: verbs.object },
      ...subresources.map((name) => ({
        apiGroups: [group],
        resources: [`${names.plural}/${name}`],
        verbs: verbs[name],
      })),
    ],
  }));
}
