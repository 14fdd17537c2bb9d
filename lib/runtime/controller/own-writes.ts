// What a controller wrote to its objects and has not yet seen come back on the watch.
import { isNewerVersion, type KubeObject } from '../meta.js';

interface Writes {
  versions: Set<string>;
  latest: KubeObject;
}

export class OwnWrites {
  readonly #byKey = new Map<string, Writes>();

  record(key: string, object: KubeObject): void {
    const versions = this.#byKey.get(key)?.versions ?? new Set<string>();
    this.#byKey.set(key, { versions: versions.add(object.metadata.resourceVersion), latest: object });
  }

  includes(key: string, resourceVersion: string): boolean {
    return this.#byKey.get(key)?.versions.has(resourceVersion) ?? false;
  }

  /** So that a reconcile never sees an object as it was before the last reconcile's write. */
  newest(key: string, cached: KubeObject): KubeObject {
    const latest = this.#byKey.get(key)?.latest;
    return latest && isAhead(latest, cached) ? latest : cached;
  }

  forgetIfSeen(key: string, cached: KubeObject | undefined): void {
    const latest = this.#byKey.get(key)?.latest;
    if (latest && !(cached && isAhead(latest, cached))) this.#byKey.delete(key);
  }
}

function isAhead({ metadata: written }: KubeObject, { metadata: cached }: KubeObject): boolean {
  return written.uid === cached.uid && isNewerVersion(written.resourceVersion, cached.resourceVersion);
}
