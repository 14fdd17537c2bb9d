// Puts in a throwaway control plane what the deployment would, with webhooks on loopback in place of a Service.
import path from 'node:path';
import type { Resource } from '../../lib/runtime/resource.js';
import { CRDS_PATH } from '../../lib/testing/crds.js';
import type { ControlPlane, WebhookTarget } from '../../lib/testing/index.js';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { operatorNames } from '../config/operator.js';
import { deployedWebhooks, type PlannedWebhook } from '../emit/webhooks/plan.js';
import type { Project } from '../scaffold/project.js';

const TOKEN_LIFE = '8760h';

/** Gives the operator's environment, but for `KUBECONFIG`. */
export async function installApis(plane: ControlPlane, project: Project): Promise<NodeJS.ProcessEnv> {
  const { apis, config } = project;
  await plane.installCrds(...apis.map(({ crd }) => withoutConversion(crd)));
  for (const { crd } of apis) {
    // An earlier round may have routed a conversion that is gone now.
    await plane.request('PATCH', `${CRDS_PATH}/${crd.metadata.name}`, { spec: { conversion: null } });
  }
  const webhooks = deployedWebhooks(apis, config).map(targetOf);
  const serving = await plane.routeWebhooks(webhooks);

  const { namespace } = operatorNames(config.operator);
  const watched = config.operator.watchNamespaces ?? [];
  for (const name of [namespace, ...watched]) await plane.request('POST', '/api/v1/namespaces', { metadata: { name } });
  return {
    ...(webhooks.length > 0 ? serving : { CRDGEN_BIND_ADDRESS: serving.CRDGEN_BIND_ADDRESS }),
    CRDGEN_NAMESPACES: watched.join(','),
  };
}

/** Gives a kubeconfig with the deployed permissions, so that a missing one shows now and not in a cluster. */
export async function replacePermissions(plane: ControlPlane, { config }: Project): Promise<string> {
  if (!config.outputs.rbac) return plane.kubeconfig;
  const { name, namespace } = operatorNames(config.operator);
  await plane.kubectl([
    'delete',
    'clusterroles,roles',
    '--all-namespaces',
    `--selector=app.kubernetes.io/name=${name}`,
  ]);
  await plane.kubectl(['apply', '--server-side', '--kustomize', path.join(config.out, 'rbac')]);
  const token = await plane.kubectl(['create', 'token', name, `--namespace=${namespace}`, `--duration=${TOKEN_LIFE}`]);
  return plane.writeKubeconfig({ token: token.trim(), namespace });
}

function withoutConversion({ apiVersion, kind, metadata, spec }: CustomResourceDefinition): object {
  const { name, labels, annotations } = metadata;
  return { apiVersion, kind, metadata: { name, labels, annotations }, spec: { ...spec, conversion: undefined } };
}

function targetOf({ type, crd, version, settings }: PlannedWebhook): WebhookTarget {
  const { group, names, scope } = crd.spec;
  const resource: Resource = { group, version, kind: names.kind, plural: names.plural, scope, subresources: [] };
  return type === 'conversion' ? { type, for: resource } : { type, for: resource, settings };
}
