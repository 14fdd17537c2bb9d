// The children of one reconcile's object: who may be applied, and who is deleted.
import { hasCode } from '../../client/errors.js';
import { MAX_CONFLICT_ATTEMPTS, ResourceClient } from '../../client/resource-client.js';
import type { Session } from '../../client/resource-reader.js';
import { keyText, type KubeObject, type ObjectKey } from '../../meta.js';
import { apiVersionOf, qualifiedName, type Resource } from '../../resource.js';
import { controllerOf, ownedMetadata, refersTo } from '../owners.js';
import { Applier } from './applier.js';
import type { Child, ChildrenOptions, NoChild } from './child.js';

/** What children need of a reconcile. */
export interface Family {
  /** Any object that lives as long as the controller runs. What was applied is remembered under it. */
  controller: object;
  session: Session;
  owner: KubeObject;
  ownerKind: Resource;
  owns: readonly Resource[];
  /** True for an optional kind that the server does not have. */
  isAbsent(resource: Resource): boolean;
  /** `undefined` also for a kind that is not cached. */
  cached(resource: Resource, key: ObjectKey): KubeObject | undefined;
  owned(resource: Resource): KubeObject[];
}

interface Listed {
  resource: Resource;
  manifest: Child & { metadata: ObjectKey };
}

const appliers = new WeakMap<object, Applier>();

export class Children {
  readonly #family: Family;
  readonly #applier: Applier;
  /** The kind of each child that an earlier `applyAll` of this reconcile listed, by its id. */
  readonly #listedBefore = new Map<string, Resource>();

  constructor(family: Family) {
    this.#family = family;
    this.#applier = appliers.get(family.controller) ?? new Applier(family.session.fieldManager);
    appliers.set(family.controller, this.#applier);
  }

  async applyOne(resource: Resource, fields: Pick<Child, 'metadata'>, adopts = false): Promise<KubeObject> {
    return this.#apply(this.#listed(resource, fields), adopts, false);
  }

  async applyAll(
    children: readonly (Child<unknown> | NoChild)[],
    { adopt = false, prune = this.#family.owns }: ChildrenOptions = {},
  ): Promise<(KubeObject | undefined)[]> {
    const family = this.#family;
    const list = children.map((item) => (item ? this.#listed(this.#kindOf(item), item) : undefined));
    const ids = this.#checkedIds(list, prune);

    const stored: (KubeObject | undefined)[] = [];
    for (const item of list) {
      stored.push(item && !family.isAbsent(item.resource) ? await this.#apply(item, adopt, true) : undefined);
    }
    // Last, so that a child whose replacement was refused stays.
    for (const resource of prune) {
      for (const object of family.isAbsent(resource) ? [] : family.owned(resource)) {
        if (!ids.has(idOf(resource, object.metadata))) await this.#delete(resource, object);
      }
    }
    return stored;
  }

  #kindOf({ apiVersion, kind }: Child<unknown>): Resource {
    if (!apiVersion || !kind) {
      throw new TypeError('Each child needs "apiVersion" and "kind". child(Kind, { … }) fills them in.');
    }
    const resource = this.#family.owns.find((owned) => owned.kind === kind && apiVersionOf(owned) === apiVersion);
    if (resource) return resource;
    throw new Error(`${kind} of ${apiVersion} is not in this controller's "owns".`);
  }

  #listed(resource: Resource, fields: Pick<Child, 'metadata'>): Listed {
    const { owner, session } = this.#family;
    const name = fields.metadata?.name;
    if (!name) throw new TypeError(`A ${resource.kind} that is applied needs "metadata.name".`);
    const metadata = ownedMetadata(owner, resource, { ...fields.metadata, name });
    metadata.namespace = resource.scope === 'Cluster' ? undefined : (metadata.namespace ?? session.namespace);
    return { resource, manifest: { ...fields, apiVersion: apiVersionOf(resource), kind: resource.kind, metadata } };
  }

  /** Either mistake would make each reconcile undo its own work, without end. */
  #checkedIds(list: readonly (Listed | undefined)[], prune: readonly Resource[]): Map<string, Resource> {
    const ids = new Map<string, Resource>();
    for (const { resource, manifest } of list.filter((item) => item !== undefined)) {
      const id = idOf(resource, manifest.metadata);
      if (ids.has(id)) throw new Error(`${resource.kind} "${manifest.metadata.name}" is listed twice.`);
      ids.set(id, resource);
    }
    for (const [id, resource] of this.#listedBefore) {
      if (ids.has(id) || !prune.includes(resource)) continue;
      throw new Error(`A second applyChildren would delete ${id}. List all children in one call, or give "prune".`);
    }
    for (const [id, resource] of ids) this.#listedBefore.set(id, resource);
    return ids;
  }

  #apply({ resource, manifest }: Listed, adopts: boolean, inherits: boolean): Promise<KubeObject> {
    return this.#applier.apply({
      client: new ResourceClient(this.#family.session, resource),
      manifest,
      cached: this.#family.cached(resource, manifest.metadata),
      inherits,
      check: (existing) => this.#checkMayControl(existing, adopts),
    });
  }

  /** By name and not by uid: an owner that was deleted and made again takes over what is left of its children. */
  #checkMayControl(existing: KubeObject, adopts: boolean): void {
    const { owner, ownerKind } = this.#family;
    const controller = controllerOf(existing);
    const exists = `${existing.kind} "${existing.metadata.name}" already exists`;
    if (!controller) {
      if (!adopts) throw new Error(`${exists} without an owner. Delete it, or apply it with "adopt".`);
    } else if (!refersTo(controller, ownerKind) || controller.name !== owner.metadata.name) {
      throw new Error(`${exists}, and belongs to ${controller.kind} "${controller.name}".`);
    }
  }

  /** Only the version that was seen to be ours. A Job would leave its Pods behind without the policy. */
  async #delete(resource: Resource, object: KubeObject | undefined): Promise<void> {
    const client = new ResourceClient(this.#family.session, resource);
    const ownerUid = this.#family.owner.metadata.uid;
    for (let attempt = 1; object && !object.metadata.deletionTimestamp; attempt++) {
      if (controllerOf(object)?.uid !== ownerUid) return;
      const { uid, resourceVersion } = object.metadata;
      try {
        await client.delete(object.metadata, {
          propagationPolicy: 'Background',
          preconditions: { uid, resourceVersion },
        });
        return this.#applier.forget(uid);
      } catch (error) {
        if (hasCode(error, 404)) return;
        if (!hasCode(error, 409) || attempt === MAX_CONFLICT_ATTEMPTS) throw error;
        object = await client.find(object.metadata);
      }
    }
  }
}

function idOf(resource: Resource, key: ObjectKey): string {
  return `${qualifiedName(resource)} ${keyText(key)}`;
}
