// The cached objects of one kind, with their indexes, and with our own writes that the watch has yet to bring. No I/O.
import { equalJson } from '../../core/json.js';
import { isNewerVersion, keyText, type KubeObject } from '../meta.js';

/** A deletion that the watch told of before its answer came is never crossed off. */
const MAX_REMEMBERED_DELETIONS = 5000;

/** Hears only of the watch's changes. `previous` is absent for a new object, and `current` for a deleted one. */
export type Listener = (previous: KubeObject | undefined, current: KubeObject | undefined) => void;
export type Indexer = (object: KubeObject) => readonly string[];

interface IndexTable {
  keysByValue: Map<string, Set<string>>;
  valuesByKey: Map<string, readonly string[]>;
}

export class Store {
  readonly #objects = new Map<string, KubeObject>();
  readonly #watched = new Map<string, KubeObject>();
  readonly #written = new Map<string, { version: string; object: KubeObject | undefined; at: number }>();
  /** By uid, the oldest first. */
  readonly #deleted = new Map<string, { key: string; at: number }>();
  readonly #indexes = new Map<Indexer, IndexTable>();
  readonly #listeners = new Set<Listener>();
  readonly #onError: (error: unknown, key: string) => void;

  /** `onError` gets what listeners and indexers throw, so that one bad object cannot stop the others. */
  constructor(onError: (error: unknown, key: string) => void) {
    this.#onError = onError;
  }

  /** The newest that is known of each object. Copy one before it reaches a user's code. */
  get objects(): ReadonlyMap<string, KubeObject> {
    return this.#objects;
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** As the watch last told of it, without our own later writes. */
  watched(key: string): KubeObject | undefined {
    return this.#watched.get(key);
  }

  /** Takes an object from a list or a watch. */
  put(object: KubeObject): void {
    const key = keyText(object.metadata);
    const { uid, resourceVersion } = object.metadata;
    let previous = this.#watched.get(key);
    if (previous && previous.metadata.uid !== uid) {
      this.delete(key);
      previous = undefined;
    }
    // A CRD that gains a default changes its objects, and not their versions.
    if (previous?.metadata.resourceVersion === resourceVersion && isUnchanged(previous, object)) return;
    this.#watched.set(key, deepFreeze(object));
    this.#announce(key, resourceVersion, previous, object);
  }

  delete(key: string, resourceVersion = ''): void {
    const previous = this.#watched.get(key);
    if (!previous) return;
    this.#watched.delete(key);
    this.#deleted.delete(previous.metadata.uid);
    this.#announce(key, resourceVersion, previous, undefined);
  }

  /** Drops what a list did not have, and our writes that it covers. `namespace` is absent for all of them. */
  endList(namespace: string | undefined, listed: ReadonlySet<string>, version: string, startedAt: number): void {
    const isCovered = (key: string): boolean => namespace === undefined || key.startsWith(`${namespace}/`);
    for (const key of this.#watched.keys()) if (isCovered(key) && !listed.has(key)) this.delete(key);
    // By time too, since versions go back when the server is restored from a backup.
    for (const [key, write] of this.#written) {
      if (!isCovered(key) || (write.at > startedAt && isNewerVersion(write.version, version))) continue;
      this.#written.delete(key);
      this.#show(key);
    }
    for (const [uid, { key, at }] of this.#deleted) {
      if (!isCovered(key) || at > startedAt) continue;
      this.#deleted.delete(uid);
      this.#show(key);
    }
  }

  /** Shows our own write until the watch brings it. Without `object`, the write took it out of the watch's sight. */
  assume(key: string, version: string, object: KubeObject | undefined): void {
    const known = this.#written.get(key)?.version ?? this.#watched.get(key)?.metadata.resourceVersion;
    if (known === undefined ? !object : !isNewerVersion(version, known)) return;
    this.#written.set(key, { version, object, at: performance.now() });
    this.#show(key);
  }

  /** Hides an object that we deleted, even if the watch has yet to tell of its creation. */
  assumeDeleted(key: string, uid: string): void {
    this.#deleted.set(uid, { key, at: performance.now() });
    if (this.#deleted.size > MAX_REMEMBERED_DELETIONS) this.#deleted.delete(this.#deleted.keys().next().value!);
    this.#show(key);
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

  #show(key: string): void {
    const write = this.#written.get(key);
    let object = write ? write.object : this.#watched.get(key);
    if (object && this.#deleted.has(object.metadata.uid)) object = undefined;
    if (object === this.#objects.get(key)) return;
    if (object) this.#objects.set(key, object);
    else this.#objects.delete(key);
    for (const [indexer, table] of this.#indexes) this.#reindex(indexer, table, key, object);
  }

  #announce(key: string, version: string, previous: KubeObject | undefined, current: KubeObject | undefined): void {
    const write = this.#written.get(key);
    if (write && !isNewerVersion(write.version, version)) {
      this.#written.delete(key);
      // V8 keeps what a busy Map has held until a full collection.
      write.object = undefined;
    }
    this.#show(key);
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
      const values = [...indexer(Object.isFrozen(object) ? object : deepFreeze(object))];
      valuesByKey.set(key, values);
      for (const value of values) keysByValue.set(value, (keysByValue.get(value) ?? new Set<string>()).add(key));
    } catch (error) {
      this.#onError(error, key);
    }
  }
}

/** An object that is deeper than the stack counts as changed. */
function isUnchanged(previous: KubeObject, current: KubeObject): boolean {
  try {
    return equalJson(previous, current);
  } catch {
    return false;
  }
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
