// Passes what reconciles write on to the cache, so that later ones see it however far the watch lags.
import { cloneJson } from '../../core/json.js';
import { ResourceReader, type Session, type WriteObserver } from '../client/resource-reader.js';
import { keyText, type KubeObject, type ObjectKey, type ObjectMetaInput } from '../meta.js';
import { isSameResource, type Resource } from '../resource.js';
import type { CachedKind } from './cache.js';
import { withoutManagedFields } from './forms.js';

type Identity = ObjectKey & { uid: string };

export class CacheWrites {
  readonly #kinds: readonly CachedKind[];
  /** The creates whose outcome is unknown, by the uid of the object whose reconcile sent them. */
  readonly #doubts = new Map<string, { resource: Resource; metadata: ObjectMetaInput }[]>();

  /** `kinds` are those of all the manager's controllers. */
  constructor(kinds: readonly CachedKind[]) {
    this.#kinds = kinds;
  }

  /** For one reconcile of the object with that uid. `onStored` gets a copy of each answer. */
  observer(
    uid: string,
    session: () => Session,
    onStored: (resource: Resource, copy: KubeObject) => void,
  ): WriteObserver {
    return {
      stored: (resource, answer) => {
        // A copy, since the writer may edit the answer.
        const copy = cloneJson(withoutManagedFields(answer));
        onStored(resource, copy);
        const kinds = this.#kindsOf(resource);
        for (const kind of kinds) if (kind.resource.version === resource.version) kind.noteWritten(copy);
        const inOtherVersions = kinds.filter((kind) => !isSameResource(kind.resource, resource));
        return inOtherVersions.length > 0 ? reread(inOtherVersions, copy.metadata, session()) : undefined;
      },
      deleted: (resource, identity) => this.#kindsOf(resource).forEach((kind) => hide(kind, identity)),
      changed: (resource, identity) => reread(this.#kindsOf(resource), identity, session()),
      uncertain: (resource, metadata) =>
        this.#doubts.set(uid, [...(this.#doubts.get(uid) ?? []), { resource, metadata }]),
    };
  }

  hasDoubts(uid: string): boolean {
    return this.#doubts.has(uid);
  }

  /** Looks for what those creates may have made. If that fails, so does the reconcile, which would make it twice. */
  async settleDoubts(uid: string, session: Session): Promise<void> {
    for (const { resource, metadata } of this.#doubts.get(uid) ?? []) {
      for (const kind of this.#kindsOf(resource).filter(({ isAbsent }) => !isAbsent)) {
        const note = (object: KubeObject): void => {
          if (object.metadata.generateName === metadata.generateName) kind.noteWritten(withoutManagedFields(object));
        };
        await new ResourceReader(session, kind.resource).scan({ namespace: metadata.namespace }, note, () => {});
      }
    }
    this.forgetDoubts(uid);
  }

  forgetDoubts(uid: string): void {
    this.#doubts.delete(uid);
  }

  #kindsOf({ group, plural }: Resource): CachedKind[] {
    return this.#kinds.filter(({ resource }) => resource.plural === plural && resource.group === group);
  }
}

function hide({ resource, store }: CachedKind, identity: Identity): void {
  store.assumeDeleted(resource.scope === 'Cluster' ? identity.name : keyText(identity), identity.uid);
}

async function reread(kinds: readonly CachedKind[], identity: Identity, session: Session): Promise<void> {
  for (const kind of kinds) {
    try {
      const found = await new ResourceReader(session, kind.resource).find(identity);
      if (found) kind.noteWritten(withoutManagedFields(found));
      else hide(kind, identity);
    } catch {
      // The write itself succeeded, and the watch will bring it.
    }
  }
}
