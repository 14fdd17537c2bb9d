// The writing half of a client. `types.ts` gives both halves their per-kind types.
import { cloneJson } from '../../core/json.js';
import type { KubeObject, ObjectList, ObjectMetaInput, Scale } from '../meta.js';
import type { Subresource } from '../resource.js';
import { backoffDelay, pause } from '../timing.js';
import { hasCode, mayHaveHappened, type Status } from './errors.js';
import { encodeJson, isStoredAs } from './json.js';
import { collectionPath, selectorQuery, withQuery } from './paths.js';
import {
  ResourceReader,
  type AnyTarget,
  type Namespaces,
  type Session,
  type WriteObserver,
} from './resource-reader.js';
import { withSecretData } from './secret-data.js';
import type {
  ApplyOptions,
  CallOptions,
  DeleteOptions,
  JsonPatchOperation,
  Mutation,
  Selectors,
  WriteOptions,
} from './types.js';

const MERGE_PATCH = 'application/merge-patch+json';
const JSON_PATCH = 'application/json-patch+json';
const APPLY_PATCH = 'application/apply-patch+yaml';

export const MAX_CONFLICT_ATTEMPTS = 20;
export const CONFLICT_BACKOFF = { initialMs: 10, maxMs: 500 };

/** The server reads an apply as YAML, which refuses or folds these characters unless they are escaped. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

interface Input {
  metadata?: ObjectMetaInput | undefined;
}

export class ResourceClient extends ResourceReader {
  async create(object: Input, options: WriteOptions = {}): Promise<KubeObject> {
    const path = collectionPath(this.resource, object.metadata?.namespace ?? this.session.namespace);
    // The server refuses the version that a copy of another object has.
    const metadata = object.metadata && { ...object.metadata, resourceVersion: undefined };
    const body = encodeJson(this.withTypeMeta({ ...object, metadata }));
    const writes = this.#observer(options);
    const created = await this.call<KubeObject>('POST', path + this.#writeQuery(options), options, { body }).catch(
      (error: unknown) => {
        if (metadata && !metadata.name && mayHaveHappened(error)) writes?.uncertain(this.resource, metadata);
        throw error;
      },
    );
    await writes?.stored(this.resource, created);
    return created;
  }

  replace(object: Input, options?: WriteOptions): Promise<KubeObject> {
    return this.#replace(object, undefined, options);
  }

  update(target: AnyTarget, mutate: Mutation<KubeObject>, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#update(target, undefined, mutate, options);
  }

  patch(target: AnyTarget, patch: object, options?: WriteOptions): Promise<KubeObject> {
    return this.#write(target, undefined, patch, MERGE_PATCH, options);
  }

  jsonPatch(target: AnyTarget, patch: readonly JsonPatchOperation[], options?: WriteOptions): Promise<KubeObject> {
    return this.#write(target, undefined, patch, JSON_PATCH, options);
  }

  apply(object: Input, options?: ApplyOptions): Promise<KubeObject> {
    const metadata = { ...object.metadata, managedFields: undefined };
    const content = withSecretData(this.withTypeMeta<object>({ ...object, metadata }));
    return this.#write(metadata, undefined, content, APPLY_PATCH, options);
  }

  async delete(target: AnyTarget, options: DeleteOptions = {}): Promise<KubeObject | undefined> {
    const answer = await this.callObject('DELETE', target, undefined, '', options, {
      body: deleteBody(options, this.session),
    });
    const writes = this.#observer(options);
    if (isHeld(answer)) {
      await writes?.stored(this.resource, answer);
      return answer;
    }
    const { name = '', namespace = this.session.namespace } = typeof target === 'string' ? { name: target } : target;
    const uid = answer.metadata?.uid ?? (answer as Partial<Status>).details?.uid;
    if (uid) writes?.deleted(this.resource, { name, namespace, uid });
    return undefined;
  }

  async deleteCollection(options: DeleteOptions & Selectors & Namespaces = {}): Promise<void> {
    const path = collectionPath(this.resource, options.namespace ?? this.session.namespace);
    const { items } = await this.call<Partial<ObjectList<KubeObject>>>(
      'DELETE',
      withQuery(path, selectorQuery(options)),
      options,
      { body: deleteBody(options, this.session) },
    );
    const writes = this.#observer(options);
    // The answer has the objects as they were before.
    const mayStay = this.resource.plural === 'pods' || (options.propagationPolicy ?? 'Background') !== 'Background';
    for (const { metadata } of items ?? []) {
      if (mayStay || metadata.finalizers?.length) await writes?.changed(this.resource, metadata);
      else writes?.deleted(this.resource, metadata);
    }
  }

  getStatus(target: AnyTarget, options: CallOptions = {}): Promise<KubeObject> {
    return this.callObject('GET', target, 'status', '', options);
  }

  replaceStatus(object: Input, options?: WriteOptions): Promise<KubeObject> {
    return this.#replace(object, 'status', options);
  }

  updateStatus(target: AnyTarget, mutate: Mutation<KubeObject>, options: WriteOptions = {}): Promise<KubeObject> {
    return this.#update(target, 'status', mutate, options);
  }

  patchStatus(target: AnyTarget, status: unknown, options?: WriteOptions): Promise<KubeObject> {
    return this.#write(target, 'status', { status }, MERGE_PATCH, options);
  }

  jsonPatchStatus(
    target: AnyTarget,
    patch: readonly JsonPatchOperation[],
    options?: WriteOptions,
  ): Promise<KubeObject> {
    return this.#write(target, 'status', patch, JSON_PATCH, options);
  }

  applyStatus(target: AnyTarget, status: unknown, options?: ApplyOptions): Promise<KubeObject> {
    const metadata = { name: typeof target === 'string' ? target : target.name };
    return this.#write(target, 'status', this.withTypeMeta({ metadata, status }), APPLY_PATCH, options);
  }

  getScale(target: AnyTarget, options: CallOptions = {}): Promise<Scale> {
    return this.callObject('GET', target, 'scale', '', options);
  }

  replaceScale(scale: Scale, options?: WriteOptions): Promise<Scale> {
    return this.#write(scale.metadata, 'scale', scale, undefined, options);
  }

  scale(target: AnyTarget, replicas: number, options?: WriteOptions): Promise<Scale> {
    return this.#write(target, 'scale', { spec: { replicas } }, MERGE_PATCH, options);
  }

  /** Patches, or without a patch type replaces. */
  async #write<T extends KubeObject>(
    target: AnyTarget,
    subresource: Subresource | undefined,
    content: object,
    patchType: string | undefined,
    options: ApplyOptions = {},
  ): Promise<T> {
    const isApply = patchType === APPLY_PATCH;
    const json = encodeJson(content);
    const payload = { body: isApply ? json.replace(UNSAFE_IN_YAML, unicodeEscape) : json, contentType: patchType };
    const query = this.#writeQuery(options, isApply ? options.force : undefined);
    const answer = await this.callObject<T>(patchType ? 'PATCH' : 'PUT', target, subresource, query, options, payload);
    const writes = this.#observer(options);
    if (!writes) return answer;
    if (subresource === 'scale') await writes.changed(this.resource, answer.metadata);
    else if (answer.metadata.deletionTimestamp && !isHeld(answer)) writes.deleted(this.resource, answer.metadata);
    else await writes.stored(this.resource, answer);
    return answer;
  }

  #observer({ dryRun }: Pick<WriteOptions, 'dryRun'>): WriteObserver | undefined {
    return dryRun ? undefined : this.session.writes;
  }

  /** Most built-in kinds take a write that names no version, and custom ones need to be told the present one. */
  async #replace(object: Input, subresource: Subresource | undefined, options: WriteOptions = {}): Promise<KubeObject> {
    const remaining = this.sharingDeadline(options);
    const given = object.metadata ?? {};
    for (let attempt = 1, metadata = given; ; attempt++) {
      try {
        const content = this.withTypeMeta({ ...object, metadata });
        return await this.#write(metadata, subresource, content, undefined, remaining());
      } catch (error) {
        const needsVersion =
          (hasCode(error, 422) && error.causes.some(({ field }) => field === 'metadata.resourceVersion')) ||
          (hasCode(error, 409) && attempt > 1);
        if (!needsVersion || given.resourceVersion || attempt === MAX_CONFLICT_ATTEMPTS) throw error;
        const current = await this.callObject('GET', given, subresource, '', remaining());
        metadata = { ...given, resourceVersion: current.metadata.resourceVersion };
      }
    }
  }

  async #update(
    target: AnyTarget,
    subresource: Subresource | undefined,
    mutate: Mutation<KubeObject>,
    options: WriteOptions,
  ): Promise<KubeObject> {
    const remaining = this.sharingDeadline(options);
    for (let attempt = 1; ; attempt++) {
      const current = await this.get(target, remaining());
      const edited = cloneJson(current);
      await mutate(edited);
      if (isStoredAs(edited, current)) return current;
      try {
        return await this.#write(target, subresource, edited, undefined, remaining());
      } catch (error) {
        if (!hasCode(error, 409) || attempt === MAX_CONFLICT_ATTEMPTS) throw error;
        await pause(backoffDelay(CONFLICT_BACKOFF, attempt));
      }
    }
  }

  #writeQuery(options: WriteOptions, force?: boolean): string {
    return withQuery('', {
      fieldManager: options.fieldManager ?? this.session.fieldManager,
      fieldValidation: options.fieldValidation ?? 'Strict',
      dryRun: options.dryRun || this.session.dryRun ? 'All' : undefined,
      force,
    });
  }
}

/** For some kinds, the server answers a delete with the object's last state, though it is gone. */
function isHeld({ apiVersion, kind, metadata, spec }: KubeObject & { spec?: { finalizers?: string[] } }): boolean {
  if (!metadata?.deletionTimestamp) return false;
  if (apiVersion === 'v1' && kind === 'Namespace' && spec?.finalizers?.length) return true;
  return Boolean(metadata.finalizers?.length || metadata.deletionGracePeriodSeconds);
}

function deleteBody(
  { dryRun, gracePeriodSeconds, propagationPolicy, preconditions }: DeleteOptions,
  session: Session,
): string {
  return encodeJson({
    dryRun: dryRun || session.dryRun ? ['All'] : undefined,
    gracePeriodSeconds,
    propagationPolicy,
    preconditions,
  });
}

function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
