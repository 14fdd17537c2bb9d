// The versions that a controller gave its objects and has not yet seen come back on the watch.
import { isNewerVersion, type KubeObject } from '../meta.js';

export class OwnWrites {
  readonly #byKey = new Map<string, string[]>();

  record(key: string, { metadata }: KubeObject): void {
    this.#byKey.set(key, [...(this.#byKey.get(key) ?? []), metadata.resourceVersion]);
  }

  includes(key: string, resourceVersion: string): boolean {
    return this.#byKey.get(key)?.includes(resourceVersion) ?? false;
  }

  forgetIfSeen(key: string, watched: KubeObject | undefined): void {
    const isAhead = (version: string): boolean =>
      !!watched && isNewerVersion(version, watched.metadata.resourceVersion);
    if (!this.#byKey.get(key)?.some(isAhead)) this.#byKey.delete(key);
  }
}
