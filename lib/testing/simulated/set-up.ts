// Fills a simulated server with a test's kinds and objects.
import fs from 'node:fs';
import type { Session } from '../../runtime/client/resource-reader.js';
import type { Transport } from '../../runtime/client/transport.js';
import type { CustomResourceDefinition } from '../../validator/crd.js';
import { isPath, type CrdSource } from '../crds.js';
import { manifestFiles, objectsIn } from '../manifests.js';
import { builtInKinds, kindsOf, type Kind } from './kinds.js';
import { SimulatedServer } from './server.js';
import { Storage, withoutUndefined, type Stored } from './storage.js';

const USUAL_CRDS = 'generated/crds';
export const CRD_ADVICE = `Run \`crdgen build\`, or give "crds" if its CRD is not in ${USUAL_CRDS}.`;

export async function crdsIn(
  sources: readonly CrdSource[] = fs.existsSync(USUAL_CRDS) ? [USUAL_CRDS] : [],
): Promise<CustomResourceDefinition[]> {
  const read = await objectsIn(sources.filter(isPath).flatMap((source) => manifestFiles(source, 'CRDs')));
  const objects = [...read, ...sources.filter((source) => !isPath(source))] as CustomResourceDefinition[];
  return objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
}

export function seed(storage: Storage, kinds: readonly Kind[], object: Stored, home: string): Stored {
  if (!object?.apiVersion || !object.kind) {
    throw new TypeError('Each of "objects" needs "apiVersion" and "kind". child(Kind, { … }) fills them in.');
  }
  const kind = kinds.find(({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind);
  if (!kind) throw new Error(`The server does not have ${object.kind} of ${object.apiVersion}. ${CRD_ADVICE}`);
  const namespace = kind.isNamespaced ? (object.metadata?.namespace ?? home) : undefined;
  return storage.seed(kind, { ...object, metadata: withoutUndefined({ ...object.metadata, namespace }) } as Stored);
}

export function sessionOn(server: SimulatedServer, namespace: string, fieldManager: string): Session {
  return { transport: server as unknown as Transport, namespace, timeoutMs: 30_000, fieldManager };
}

/** A session on a server that holds just `objects`. */
export async function sessionWith(
  objects: readonly object[],
  crds: readonly CrdSource[] | undefined,
): Promise<Session> {
  const kinds = [...(await builtInKinds(undefined)), ...(await crdsIn(crds)).flatMap(kindsOf)];
  const storage = new Storage(undefined);
  for (const object of objects) seed(storage, kinds, object as Stored, 'default');
  return sessionOn(new SimulatedServer(kinds, storage, undefined), 'default', 'crdgen');
}
