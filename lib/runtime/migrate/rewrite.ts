// Writes one object again, which stores it in the storage version, with its `managedFields` moved to that version.
import type { JsonObject } from '../../core/json.js';
import type { CrdVersion, CustomResourceDefinition } from '../../validator/crd.js';
import { hasCode, isMissingObject, messageOf } from '../client/errors.js';
import type { Client, Connection, StatusCalls } from '../client/types.js';
import type { KubeObject, ManagedFieldsEntry } from '../meta.js';
import type { Resource } from '../resource.js';
import { backoffDelay, pause } from '../timing.js';
import { fieldsIn, fieldsV1Of, type Field, type FieldPath } from './field-set.js';
import { claimsOf, merged, movedPaths } from './ownership.js';
import { ownersOf } from './probe.js';

const FIELD_MANAGER = 'crdgen-migrate';
const MAX_ATTEMPTS = 40;
const BACKOFF = { initialMs: 10, maxMs: 250 };
const MAX_REMEMBERED_SHAPES = 1000;

type AnyClient = Client<Resource> & StatusCalls<Resource>;

export interface RewriteOptions {
  dryRun?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** What was read in two versions is of two moments, with a write between them. */
class Overtaken extends Error {}

/** What the attempts at one object have worked out. A busy object is then only read and patched, which is quick. */
interface Learnt {
  pathsByClaims: Map<string, FieldPath[][]>;
  ownersByShape: Map<string, number[][]>;
}

/** In an order that does not depend on who wrote last. */
function entriesIn({ metadata }: KubeObject, apiVersion: string | undefined): ManagedFieldsEntry[] {
  const nameOf = ({ manager, operation, subresource }: ManagedFieldsEntry): string =>
    [manager, operation, subresource].join(' ');
  const entries = (metadata.managedFields ?? []).filter((entry) => entry.apiVersion === apiVersion);
  return entries.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

export function resourceOf({ spec }: CustomResourceDefinition, version: string): Resource {
  const { group, names, scope } = spec;
  return { group, version, kind: names.kind, plural: names.plural, scope, subresources: [] };
}

export class Rewriter {
  readonly apiVersion: string;
  private readonly client: AnyClient;
  /** Most objects of a kind are owned alike, so what the server said of one holds for many. */
  private readonly ownersByShape = new Map<string, number[][]>();

  constructor(
    private readonly connection: Connection,
    private readonly crd: CustomResourceDefinition,
    private readonly storage: CrdVersion,
    private readonly options: RewriteOptions,
  ) {
    this.apiVersion = `${crd.spec.group}/${storage.name}`;
    this.client = connection.client(resourceOf(crd, storage.name)) as AnyClient;
  }

  oldEntries({ metadata }: KubeObject): ManagedFieldsEntry[] {
    return (metadata.managedFields ?? []).filter(({ apiVersion }) => apiVersion !== this.apiVersion);
  }

  /** `listed` is in any version, and may be out of date. An object that has been deleted needs nothing. */
  async rewrite(listed: KubeObject): Promise<void> {
    const { signal } = this.options;
    const read = (): Promise<KubeObject> => this.client.get(listed.metadata, { signal });
    try {
      let object = listed.apiVersion === this.apiVersion ? listed : await read();
      const learnt: Learnt = { pathsByClaims: new Map(), ownersByShape: new Map() };
      for (let attempt = 1; ; attempt++) {
        try {
          return await this.write(object, learnt);
        } catch (error) {
          // A patch whose test fails is a 422, like an invalid object. Reading again tells them apart.
          const mayBeStale = error instanceof Overtaken || hasCode(error, 409) || hasCode(error, 422);
          if (!mayBeStale) throw error;
          if (attempt === MAX_ATTEMPTS) {
            throw new Error(`it changed during each of ${attempt} attempts: ${messageOf(error)}`, { cause: error });
          }
          if (attempt > 1) await pause(backoffDelay(BACKOFF, attempt - 1));
          const { resourceVersion } = object.metadata;
          object = await read();
          if (object.metadata.resourceVersion === resourceVersion) throw error;
        }
      }
    } catch (error) {
      if (!isMissingObject(error)) throw error;
    }
  }

  /** No field is sent, so no writer's change can be undone. */
  private async write(object: KubeObject, learnt: Learnt): Promise<void> {
    const options = { ...this.options, fieldManager: FIELD_MANAGER, fieldValidation: 'Ignore' } as const;
    const { managedFields = [], uid } = object.metadata;
    const old = this.oldEntries(object);
    if (old.length === 0) return void (await this.client.patch(object.metadata, {}, options));

    const entries = managedFields.filter((entry) => !old.includes(entry));
    for (const apiVersion of new Set(old.map((entry) => entry.apiVersion))) {
      const moved = await this.moved(object, entriesIn(object, apiVersion), learnt);
      entries.push(...moved.map((entry) => ({ ...entry, apiVersion: this.apiVersion })));
    }
    const value = merged(entries);
    const patch = [
      { op: 'test', path: '/metadata/uid', value: uid },
      { op: 'test', path: '/metadata/managedFields', value: managedFields },
      // The server reads an empty list as "leave them as they are".
      { op: 'replace', path: '/metadata/managedFields', value: value.length > 0 ? value : [{}] },
    ] as const;
    await this.client.jsonPatch(object.metadata, patch, options);

    // Only now is it known that the owners did not change while the server was being asked.
    if (learnt.pathsByClaims.size > new Set(old.map((entry) => entry.apiVersion)).size) return;
    if (this.ownersByShape.size > MAX_REMEMBERED_SHAPES) this.ownersByShape.clear();
    for (const [shape, owners] of learnt.ownersByShape) this.ownersByShape.set(shape, owners);
  }

  private async moved(
    object: KubeObject,
    entries: ManagedFieldsEntry[],
    learnt: Learnt,
  ): Promise<ManagedFieldsEntry[]> {
    const { group, versions, conversion } = this.crd.spec;
    const version = versions.find(({ name }) => `${group}/${name}` === entries[0]!.apiVersion);
    // Without a webhook, a field has one name in every version. Of a version that is gone, no more can be learnt.
    if (!version || conversion?.strategy !== 'Webhook') return entries;

    const claims = claimsOf(entries);
    const paths =
      learnt.pathsByClaims.get(claims) ??
      (await movedPaths({
        entries,
        before: version.served ? await this.fieldsAs(version, object, claims) : undefined,
        after: fieldsIn(object as unknown as JsonObject, this.storage.schema.openAPIV3Schema),
        probe: async (fields, shape) => {
          const known = this.ownersByShape.get(shape);
          if (known) return known;
          const answers: number[][] = [];
          for (const field of fields) {
            const owners = await ownersOf(field, entries, (part) => this.tryApply(object, part));
            answers.push(owners.map((owner) => entries.indexOf(owner)));
          }
          learnt.ownersByShape.set(shape, answers);
          return answers;
        },
      }));
    learnt.pathsByClaims.set(claims, paths);
    return entries.map((entry, index) => ({ ...entry, fieldsV1: fieldsV1Of(paths[index]!) }));
  }

  private async fieldsAs(version: CrdVersion, { metadata }: KubeObject, claims: string): Promise<Map<string, Field>> {
    const client = this.connection.client(resourceOf(this.crd, version.name));
    const object = await client.get(metadata, { signal: this.options.signal });
    if (claimsOf(entriesIn(object, object.apiVersion)) !== claims) {
      throw new Overtaken('it changed too often to be read in both versions');
    }
    return fieldsIn(object as unknown as JsonObject, version.schema.openAPIV3Schema);
  }

  private tryApply({ metadata: { name, namespace } }: KubeObject, part: JsonObject): Promise<unknown> {
    const options = { signal: this.options.signal, dryRun: true, fieldManager: FIELD_MANAGER };
    return 'status' in part && this.storage.subresources?.status
      ? this.client.applyStatus({ name, namespace }, part.status as never, options)
      : this.client.apply({ ...part, metadata: { name, namespace } } as never, options);
  }
}
