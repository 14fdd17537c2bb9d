// The object of one reconcile, and the writes that the runtime makes to it.
import { cloneJson } from '../../core/json.js';
import { hasCode, isMissingObject } from '../client/errors.js';
import { isStoredAs } from '../client/json.js';
import { CONFLICT_BACKOFF, MAX_CONFLICT_ATTEMPTS, type ResourceClient } from '../client/resource-client.js';
import type { JsonPatchOperation } from '../client/types.js';
import type { Condition, KubeObject } from '../meta.js';
import { backoffDelay, pause } from '../timing.js';
import { conditionShapeOf, type ConditionInput } from './conditions.js';

/** Ends a reconcile whose object was deleted. It counts as a success. */
export class ObjectGoneError extends Error {
  override readonly name = 'ObjectGoneError';

  constructor() {
    super('The object was deleted.');
  }
}

type WithStatus = KubeObject & { status?: { conditions?: Condition[] } };

export class Subject {
  /** The newest version known, which the client's session updates after each write. */
  current: WithStatus;
  readonly #client: ResourceClient;

  constructor(object: KubeObject, client: ResourceClient) {
    this.current = object;
    this.#client = client;
  }

  /** `generation` is the one that the reconciler was given, which may be older than the current one. */
  async setStatus(
    fields: object,
    conditions: readonly ConditionInput[],
    generation: number | undefined,
  ): Promise<void> {
    const { resource } = this.#client;
    if (!resource.subresources.includes('status')) throw new Error(`${resource.kind} has no status subresource.`);
    const shape = conditionShapeOf(resource);
    const statusFor = ({ status: previous = {} }: WithStatus): unknown => {
      // Without a prototype, V8 makes no hidden class for each status.
      const status = cloneJson({ __proto__: null, ...previous, ...fields });
      for (const condition of conditions) {
        status.conditions = shape.set(status.conditions ?? [], condition, generation);
      }
      return isStoredAs(status, previous) ? undefined : status;
    };
    const write = (): Promise<void> => this.#edit('/status', statusFor);
    await (conditions.length > 0 ? shape.learning(write) : write());
  }

  /** The server lets nobody add a finalizer once deletion has begun. */
  addFinalizer(name: string): Promise<void> {
    return this.#edit('/metadata/finalizers', ({ metadata: { finalizers = [], deletionTimestamp } }) =>
      deletionTimestamp || finalizers.includes(name) ? undefined : [...finalizers, name],
    );
  }

  removeFinalizer(name: string): Promise<void> {
    return this.#edit('/metadata/finalizers', ({ metadata: { finalizers = [] } }) =>
      finalizers.includes(name) ? finalizers.filter((other) => other !== name) : undefined,
    );
  }

  /**
   * Sets one field, if `valueFor` gives a value. The write holds only for the version that the value was made
   * from, so it never undoes another writer's change or reaches a new object of the same name.
   */
  async #edit(path: '/status' | '/metadata/finalizers', valueFor: (object: WithStatus) => unknown): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const { metadata } = this.current;
      const value = valueFor(this.current);
      if (value === undefined) return;
      const patch: JsonPatchOperation[] = [
        { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
        { op: 'add', path, value },
      ];
      try {
        const client = this.#client;
        await (path === '/status' ? client.jsonPatchStatus(metadata, patch) : client.jsonPatch(metadata, patch));
        return;
      } catch (error) {
        if (isMissingObject(error)) throw new ObjectGoneError();
        if (!hasCode(error, 409) || attempt === MAX_CONFLICT_ATTEMPTS) throw error;
      }
      if (attempt > 1) await pause(backoffDelay(CONFLICT_BACKOFF, attempt));
      const fresh = await this.#client.find(metadata);
      if (fresh?.metadata.uid !== metadata.uid) throw new ObjectGoneError();
      this.current = fresh;
    }
  }
}
