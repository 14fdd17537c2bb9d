// Installs an operator's roles, and signs in as its ServiceAccount.
import { stringifyJson } from '../core/json.js';
import type { PlaneAccess } from './access.js';
import { eventually } from './eventually.js';
import { manifestFiles, objectsIn } from './manifests.js';

/** Where the operator's permissions are, and the connection's default namespace. */
export interface OperatorOptions {
  /** A file or folder with one ServiceAccount and its roles. Default: `generated/rbac`. */
  rbac?: string | URL;
  /** For calls that name none. Default: `default`. */
  namespace?: string;
}

interface RbacObject {
  kind: string;
  metadata: { name: string; namespace?: string };
  rules?: { apiGroups?: string[]; resources?: string[]; resourceNames?: string[]; verbs: string[] }[];
  roleRef?: { kind: string; name: string };
  subjects?: { name: string }[];
}

export async function operatorToken(plane: PlaneAccess, rbac: string | URL = 'generated/rbac'): Promise<string> {
  const objects = (await objectsIn(manifestFiles(rbac, 'roles'))) as unknown as RbacObject[];
  const accounts = objects.filter(({ kind }) => kind === 'ServiceAccount');
  if (accounts.length !== 1) {
    const advice = accounts.length === 0 ? ' Set operator.name in the config, and run `crdgen build`.' : '';
    throw new Error(`${String(rbac)} must hold one ServiceAccount, and has ${accounts.length}.${advice}`);
  }
  const { name, namespace = 'default' } = accounts[0]!.metadata;
  const namespaces = [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))];
  const items = [
    ...namespaces.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
    ...objects,
  ];
  await plane.kubectl(['apply', '--server-side', '--force-conflicts', '--filename=-'], {
    input: stringifyJson({ apiVersion: 'v1', kind: 'List', items }),
  });
  for (const binding of objects.filter(({ subjects }) => subjects?.some((subject) => subject.name === name))) {
    await waitUntilBound(plane, `system:serviceaccount:${namespace}:${name}`, binding, objects);
  }
  return (await plane.kubectl(['create', 'token', name, `--namespace=${namespace}`, '--duration=24h'])).trim();
}

/** The authorizer hears of a role a moment after it is stored. */
async function waitUntilBound(
  plane: PlaneAccess,
  user: string,
  { roleRef, metadata: { name, namespace } }: RbacObject,
  objects: RbacObject[],
): Promise<void> {
  const role = objects.find(
    ({ kind, metadata }) =>
      kind === roleRef?.kind && metadata.name === roleRef.name && (metadata.namespace ?? namespace) === namespace,
  );
  const rule = role?.rules?.find(({ resources }) => resources?.length);
  if (!rule) return;
  const [resource, subresource] = rule.resources![0]!.split('/');
  const target = { namespace, group: rule.apiGroups?.[0], resource, subresource, name: rule.resourceNames?.[0] };
  const review = { spec: { user, resourceAttributes: { ...target, verb: rule.verbs[0] } } };
  await eventually(async () => {
    const url = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    const { body } = await plane.request<{ status?: { allowed?: boolean } }>('POST', url, review);
    if (!body.status?.allowed) throw new Error(`The binding ${name} gives ${user} no rights.`);
  });
}
