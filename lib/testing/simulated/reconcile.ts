// Sets the runtime's own `Attempt` up with a simulated server and a cache of it.
import { cloneJson } from '../../core/json.js';
import type { CachedKind } from '../../runtime/cache/cache.js';
import { isWhole, metadataOf, transformed, withoutManagedFields, type CacheForm } from '../../runtime/cache/forms.js';
import { Store } from '../../runtime/cache/store.js';
import { CacheWrites } from '../../runtime/cache/writes.js';
import { Attempt } from '../../runtime/controller/attempt.js';
import { definitionOf, ownedKinds, type AnyDefinition, type Controller } from '../../runtime/controller/define.js';
import { EventRecorder, type EventType } from '../../runtime/controller/events.js';
import { createLogger } from '../../runtime/log.js';
import { keyText, type KubeObject, type ObjectKey } from '../../runtime/meta.js';
import { apiVersionOf, isSameResource, qualifiedName, type Resource } from '../../runtime/resource.js';
import type { Reconciled, ReconcileOnceOptions } from '../reconcile-types.js';
import { builtInKinds, isKindOf, kindsOf, uncheckedKind, type Kind } from './kinds.js';
import { SimulatedServer } from './server.js';
import { CRD_ADVICE, crdsIn, seed, sessionOn } from './set-up.js';
import { Storage, withoutUndefined, type Stored } from './storage.js';

class EventList extends EventRecorder {
  readonly list: Reconciled['events'] = [];

  override record(_object: KubeObject, type: EventType, reason: string, message: string): void {
    this.list.push({ type, reason, message });
  }
}

export async function reconcile(
  controller: Controller,
  given: object,
  options: ReconcileOnceOptions,
): Promise<Reconciled> {
  const definition = definitionOf(controller);
  const kinds = await servedKinds(definition, options);
  const kindOf = (resource: Resource): Kind | undefined => kinds.find((kind) => isKindOf(kind, resource));
  const storage = new Storage(options.kubernetesVersion);
  const subject = { apiVersion: apiVersionOf(definition.for), kind: definition.for.kind, ...given } as Stored;
  if (subject.kind !== definition.for.kind || subject.apiVersion !== apiVersionOf(definition.for)) {
    throw new TypeError(`The controller "${definition.name}" is not for ${subject.kind} of ${subject.apiVersion}.`);
  }
  const namespace = subject.metadata?.namespace ?? 'default';
  for (const object of options.objects ?? []) seed(storage, kinds, object as Stored, namespace);
  const { metadata } = seed(storage, kinds, subject, namespace);

  const others = [...ownedKinds(definition), ...(definition.watches ?? [])];
  const informers = [{ resource: definition.for }, ...others.filter(isWhole), ...others].map((form) => {
    const kind = kindOf(form.resource);
    return cacheOf(form, kind && storage.list(kind));
  });
  const server = new SimulatedServer(kinds, storage, options.fail);
  const session = sessionOn(server, namespace, definition.name);
  const log = options.log ?? (await createLogger({ level: 'silent' }));
  const events = new EventList(session, definition.name, log);
  const surroundings = { definition, session, informers, writes: new CacheWrites(informers), events, log };
  const verdict = await new Attempt(surroundings, informers[0]!.store.objects.get(keyText(metadata))!).run();
  server.close();

  const find = (resource: Resource, target: string | ObjectKey): Stored | undefined => {
    const kind = kindOf(resource);
    const key = typeof target === 'string' ? { name: target } : target;
    return kind && cloneJson(storage.find(kind, { name: key.name, namespace: key.namespace ?? namespace }));
  };
  const object = find(definition.for, metadata);
  return {
    result: withoutUndefined(verdict),
    writes: server.writes,
    events: events.list,
    status: object?.status,
    object,
    objects: cloneJson(storage.all),
    find,
  };
}

async function servedKinds(definition: AnyDefinition, options: ReconcileOnceOptions): Promise<Kind[]> {
  const { crds, absent = [] } = options;
  const kinds = [...(await builtInKinds(options.kubernetesVersion)), ...(await crdsIn(crds)).flatMap(kindsOf)];
  const isKnown = (resource: Resource): boolean => kinds.some((kind) => isKindOf(kind, resource));
  if (!isKnown(definition.for)) {
    throw new Error(`There is no schema for ${definition.for.kind} of ${apiVersionOf(definition.for)}. ${CRD_ADVICE}`);
  }
  const watched = [...ownedKinds(definition), ...(definition.watches ?? [])];
  const needed = [definition.for, ...watched.filter(({ optional }) => !optional).map(({ resource }) => resource)];
  const missed = needed.find((resource) => absent.some((other) => isSameResource(resource, other)));
  if (missed)
    throw new Error(`The controller would not start without ${qualifiedName(missed)}, which is not optional.`);
  for (const { resource } of [...watched, ...(definition.uses ?? [])]) {
    if (!isKnown(resource)) kinds.push(uncheckedKind(resource));
  }
  return kinds.filter((kind) => !absent.some((resource) => isKindOf(kind, resource)));
}

/** Without `objects`, the kind is absent. */
function cacheOf({ resource, metadataOnly, transform }: CacheForm, objects: KubeObject[] | undefined): CachedKind {
  const store = new Store((error) => {
    throw error;
  });
  const kept = (whole: KubeObject): KubeObject => {
    const object = cloneJson(metadataOnly ? metadataOf(whole, resource) : whole);
    return transform ? transformed(object, transform) : object;
  };
  for (const object of objects ?? []) store.put(kept(withoutManagedFields(object)));
  return {
    resource,
    store,
    isAbsent: !objects,
    noteWritten: (written) => store.assume(keyText(written.metadata), written.metadata.resourceVersion, kept(written)),
  };
}
