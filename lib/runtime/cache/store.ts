// The cached objects of one kind, with their indexes. No I/O.
import { keyText, type KubeObject } from '../meta.js';

/** `previous` is absent for a new object, and `current` for a deleted one. */
export type Listener = (previous: KubeObject | undefined, current: KubeObject | undefined) => void;
export type Indexer = (object: KubeObject) => readonly string[];

interface IndexTable {
  keysByValue: Map<string, Set<string>>;
  valuesByKey: Map<string, readonly string[]>;
}

export class Store {
  readonly #objects = new Map<string, KubeObject>();
  readonly #indexes = new Map<Indexer, IndexTable>();
  readonly #listeners = new Set<Listener>();
  readonly #onError: (error: unknown, key: string) => void;

  /** `onError` gets what listeners and indexers throw, so that one bad object cannot stop the others. */
  constructor(onError: (error: unknown, key: string) => void) {
    this.#onError = onError;
  }

  /** Every object is deeply frozen. */
  get objects(): ReadonlyMap<string, KubeObject> {
    return this.#objects;
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  put(received: KubeObject): void {
    const key = keyText(received.metadata);
    let previous = this.#objects.get(key);
    if (previous && previous.metadata.uid !== received.metadata.uid) {
      this.delete(key);
      previous = undefined;
    }
    if (previous?.metadata.resourceVersion === received.metadata.resourceVersion) return;
    const object = deepFreeze(withoutManagedFields(received));
    this.#objects.set(key, object);
    this.#announce(key, previous, object);
  }

  delete(key: string): void {
    const previous = this.#objects.get(key);
    if (!previous) return;
    this.#objects.delete(key);
    this.#announce(key, previous, undefined);
  }

  /** An index is built at its first use, and kept up to date from then on. */
  lookUp(indexer: Indexer, value: string): KubeObject[] {
    let table = this.#indexes.get(indexer);
    if (!table) {
      table = { keysByValue: new Map(), valuesByKey: new Map() };
      this.#indexes.set(indexer, table);
      for (const [key, object] of this.#objects) this.#reindex(indexer, table, key, object);
    }
    return [...(table.keysByValue.get(value) ?? [])].map((key) => this.#objects.get(key)!);
  }

  #announce(key: string, previous: KubeObject | undefined, current: KubeObject | undefined): void {
    for (const [indexer, table] of this.#indexes) this.#reindex(indexer, table, key, current);
    for (const listener of this.#listeners) {
      try {
        listener(previous, current);
      } catch (error) {
        this.#onError(error, key);
      }
    }
  }

  #reindex(indexer: Indexer, { keysByValue, valuesByKey }: IndexTable, key: string, object?: KubeObject): void {
    for (const value of valuesByKey.get(key) ?? []) {
      const keys = keysByValue.get(value);
      if (keys?.delete(key) && keys.size === 0) keysByValue.delete(value);
    }
    valuesByKey.delete(key);
    if (!object) return;
    try {
      const values = [...indexer(object)];
      valuesByKey.set(key, values);
      for (const value of values) keysByValue.set(value, (keysByValue.get(value) ?? new Set<string>()).add(key));
    } catch (error) {
      this.#onError(error, key);
    }
  }
}

/** `managedFields` is often half of an object, and the server keeps it when a write leaves it out. */
export function withoutManagedFields(object: KubeObject): KubeObject {
  const { managedFields, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** Without recursion: the server stores objects deeper than the stack, and one of them would stop its whole kind. */
function deepFreeze<T extends object>(root: T): T {
  const pending: object[] = [root];
  for (let value = pending.pop(); value; value = pending.pop()) {
    for (const item of Object.values(value)) if (typeof item === 'object' && item !== null) pending.push(item);
    Object.freeze(value);
  }
  return root;
}
