// What `--crds` and `--old` name: files, folders, `REF:PATH` or a cluster, as in `diff`.
import path from 'node:path';
import type { JsonObject, JsonValue } from '../../lib/core/json.js';
import { builtInKind } from '../../lib/validator/built-in/apis.js';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { ClusterAddress } from '../diff/inputs/cluster.js';
import type { Surroundings } from '../diff/inputs/sides.js';
import type { Document } from '../files/documents.js';
import { DATA_EXTENSIONS, findFiles } from '../files/find.js';
import { manifestsIn, readManifests } from '../files/manifests.js';
import { groupBy } from '../model/order.js';
import { hasErrors, UsageError } from '../model/diagnostic.js';
import { apiVersionOf, identityOf, qualifiedKind, type Identity } from './identity.js';

export class References {
  private readonly installed = new Map<string, Promise<CustomResourceDefinition[]>>();

  constructor(private readonly surroundings: Surroundings) {}

  crds(entries: readonly string[]): Promise<Document[]> {
    return this.read(entries, async (address) => (await this.crdsIn(address)) as unknown as JsonValue[]);
  }

  /** Of a cluster, only the objects with the kinds and names of `wanted`. */
  objects(entries: readonly string[], wanted: () => Identity[]): Promise<Document[]> {
    return this.read(entries, (address) => this.objectsIn(address, wanted()));
  }

  /** Verdicts depend on these documents, so a broken one stops the command. */
  private async read(
    entries: readonly string[],
    fromCluster: (address: ClusterAddress) => Promise<JsonValue[]>,
  ): Promise<Document[]> {
    const { cwd } = this.surroundings;
    const parts: Document[][] = [];
    for (const entry of entries) {
      const sides = entry === 'cluster' || entry.includes(':') ? await import('../diff/inputs/sides.js') : undefined;
      const address = sides?.clusterIn(entry, this.surroundings);
      if (address) parts.push((await fromCluster(address)).map((value) => documentFrom(entry, value)));
      else if (sides) parts.push(sides.documentsOf(entry, this.surroundings));
      else parts.push(findFiles([path.resolve(cwd, entry)], DATA_EXTENSIONS).flatMap(readManifests));
    }
    const documents = manifestsIn(parts.flat());
    const broken = documents.find(({ diagnostics }) => hasErrors(diagnostics));
    if (broken) throw new UsageError(...broken.diagnostics);
    return documents;
  }

  private crdsIn(address: ClusterAddress): Promise<CustomResourceDefinition[]> {
    const context = address.context ?? '';
    const read = async (): Promise<CustomResourceDefinition[]> => {
      const { installedDefinitions } = await import('../diff/inputs/cluster.js');
      const crds: CustomResourceDefinition[] = [];
      // They are taken as they are: `diff` would refuse some that a cluster can hold.
      await installedDefinitions(address, (crd) => !crds.push(crd));
      return crds.map((crd) => ({ ...crd, apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' }));
    };
    if (!this.installed.has(context)) this.installed.set(context, read());
    return this.installed.get(context)!;
  }

  private async objectsIn(address: ClusterAddress, wanted: Identity[]): Promise<JsonValue[]> {
    const { eachInstalledObject } = await import('../diff/inputs/cluster.js');
    const objects: JsonObject[] = [];
    for (const [, identities] of groupBy(wanted, (identity) => `${apiVersionOf(identity)}/${identity.kind}`)) {
      const identity = identities[0]!;
      const resource = builtInResource(identity) ?? (await this.crdsIn(address)).find((crd) => serves(crd, identity));
      if (!resource) continue;
      const names = new Set(identities.map(({ name }) => name));
      await eachInstalledObject(address, resource, identity.version, (object) => {
        // The items of a built-in list do not say what they are.
        if (names.has(identityOf(object).name))
          objects.push({ apiVersion: apiVersionOf(identity), kind: identity.kind, ...object });
      });
    }
    return objects;
  }
}

export function documentFrom(file: string, value: JsonValue): Document {
  return { file, value, diagnostics: [], locate: () => ({ file, line: 1, column: 1 }), booleanWordAt: () => undefined };
}

function serves({ spec }: CustomResourceDefinition, identity: Identity): boolean {
  const isKind = qualifiedKind({ group: spec.group, kind: spec.names.kind }) === qualifiedKind(identity);
  return isKind && spec.versions.some(({ name, served }) => served && name === identity.version);
}

/** As much of a CRD as it takes to list a built-in kind. */
function builtInResource(identity: Identity): CustomResourceDefinition | undefined {
  const builtIn = builtInKind(apiVersionOf(identity), identity.kind);
  if (!builtIn) return undefined;
  const { kind, plural, isNamespaced } = builtIn;
  const scope = isNamespaced ? 'Namespaced' : 'Cluster';
  const spec = { group: identity.group, names: { kind, plural }, scope, versions: [] };
  return { metadata: { name: plural }, spec } as unknown as CustomResourceDefinition;
}
