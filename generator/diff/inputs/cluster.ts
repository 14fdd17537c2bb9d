// Reads CRDs and their objects from a cluster. Every request is a GET.
import { valueAt } from '../../../lib/core/path.js';
import { connect } from '../../../lib/runtime/client/connect.js';
import { ApiError, ConfigError, ConnectionError } from '../../../lib/runtime/client/errors.js';
import type { Connection } from '../../../lib/runtime/client/types.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { JsonObject } from '../../../lib/core/json.js';
import { error, UsageError, type Diagnostic } from '../../model/diagnostic.js';
import { definitionOf, type Definition } from './definitions.js';

const CRDS = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  scope: 'Cluster',
  subresources: [],
} as const;
/** CRDs are large. */
const CRDS_PER_PAGE = 50;

export interface ClusterAddress {
  kubeconfig?: string | undefined;
  context?: string | undefined;
}

async function reading<T>(
  address: ClusterAddress,
  what: string,
  read: (connection: Connection) => Promise<T>,
): Promise<T> {
  let connection: Connection | undefined;
  try {
    connection = await connect(address);
    return await read(connection);
  } catch (thrown) {
    if (!(thrown instanceof ApiError || thrown instanceof ConnectionError || thrown instanceof ConfigError))
      throw thrown;
    throw new UsageError(
      error('cluster-unreadable', undefined, `cannot list ${what} in the cluster: ${thrown.message}`),
    );
  } finally {
    connection?.close();
  }
}

export function installedDefinitions(
  address: ClusterAddress,
  isWanted: (crd: CustomResourceDefinition) => boolean,
): Promise<Definition[]> {
  return reading(address, 'the CRDs', async (connection) => {
    const definitions: Definition[] = [];
    const faults: Diagnostic[] = [];
    for await (const page of connection.client(CRDS).pages({ pageSize: CRDS_PER_PAGE })) {
      for (const item of page.items as unknown as CustomResourceDefinition[]) {
        if (!isWanted(item)) continue;
        const value = { ...(item as unknown as JsonObject), apiVersion: `${CRDS.group}/v1`, kind: CRDS.kind };
        const definition = definitionOf({ value }, faults);
        if (definition)
          definitions.push({
            ...definition,
            storedVersions: (valueAt(value, ['status', 'storedVersions']) ?? []) as string[],
          });
      }
    }
    if (faults.length > 0) throw new UsageError(...faults);
    return definitions;
  });
}

/** Hands each object of one version to `visit`, a page at a time. */
export function eachInstalledObject(
  address: ClusterAddress,
  { metadata, spec }: CustomResourceDefinition,
  version: string,
  visit: (object: JsonObject) => void,
): Promise<void> {
  const { group, names, scope } = spec;
  return reading(address, metadata.name, async (connection) => {
    const client = connection.client({
      group,
      version,
      kind: names.kind,
      plural: names.plural,
      scope,
      subresources: [],
    });
    for await (const page of client.pages({ allNamespaces: true })) {
      for (const object of page.items) visit(object as unknown as JsonObject);
    }
  });
}
