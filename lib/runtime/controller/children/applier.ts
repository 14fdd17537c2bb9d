// Makes one child what its manifest says, with as few requests as that takes.
import { createHash } from 'node:crypto';
import { cloneJson, getOwn, type JsonObject, type JsonPath } from '../../../core/json.js';
import { valueAt } from '../../../core/path.js';
import { hasCode } from '../../client/errors.js';
import { encodeJson } from '../../client/json.js';
import { CONFLICT_BACKOFF, MAX_CONFLICT_ATTEMPTS, type ResourceClient } from '../../client/resource-client.js';
import { encodeSecretValue, withSecretData } from '../../client/secret-data.js';
import type { JsonPatchOperation } from '../../client/types.js';
import type { KubeObject } from '../../meta.js';
import { backoffDelay, pause } from '../../timing.js';
import { converted, settle, type Child } from './child.js';
import { fieldsOf, hasField, isApplied } from './field-sets.js';
import { CLASH_MANAGER, clashPatch, entryOf, explained, reassigned } from './traps.js';

/** Forgetting a child costs one GET. */
const MAX_REMEMBERED = 100_000;

interface Outcome {
  resourceVersion: string;
  wanted: string;
  stored: string;
}

export interface Application {
  client: ResourceClient;
  manifest: Child;
  cached: KubeObject | undefined;
  /** Whether the first apply takes over all that the object was made with. */
  inherits: boolean;
  /** Throws if the object is not ours to change. */
  check(existing: KubeObject): void;
}

/** Remembers what each apply led to, since defaults and webhooks make the stored object differ from the manifest. */
export class Applier {
  readonly #manager: string;
  /** By uid, the oldest first. */
  readonly #outcomes = new Map<string, Outcome>();

  constructor(manager: string) {
    this.#manager = manager;
  }

  async apply(application: Application): Promise<KubeObject> {
    const { client, cached } = application;
    const manifest = applicable(application);
    const wanted = digest(settle(manifest, undefined, (_, initial) => ({ startsEmpty: initial === undefined })));
    const outcomeFor = ({ metadata }: KubeObject): Outcome | undefined => {
      const outcome = this.#outcomes.get(metadata.uid);
      return outcome?.wanted === wanted ? outcome : undefined;
    };
    if (cached && outcomeFor(cached)) {
      const { resourceVersion, stored } = outcomeFor(cached)!;
      // A cache that keeps only a part of each object can tell by the version alone.
      if (resourceVersion === cached.metadata.resourceVersion || stored === essenceOf(cached, manifest)) return cached;
    }
    for (let attempt = 1; ; attempt++) {
      let stored = await client.find(manifest.metadata);
      if (stored) application.check(stored);
      try {
        if (!stored || outcomeFor(stored)?.stored !== essenceOf(stored, manifest)) {
          stored = await this.#write(application, manifest, stored);
        }
      } catch (error) {
        const hasPrecondition = manifest.metadata.resourceVersion ?? manifest.metadata.uid;
        if (!hasCode(error, 409) || hasPrecondition || attempt === MAX_CONFLICT_ATTEMPTS) throw explained(error);
        await pause(backoffDelay(CONFLICT_BACKOFF, attempt));
        continue;
      }
      const { uid, resourceVersion } = stored.metadata;
      this.forget(uid);
      this.#outcomes.set(uid, { resourceVersion, wanted, stored: essenceOf(stored, manifest) });
      if (this.#outcomes.size > MAX_REMEMBERED) this.forget(this.#outcomes.keys().next().value!);
      return stored;
    }
  }

  forget(uid: string): void {
    this.#outcomes.delete(uid);
  }

  async #write({ client, inherits }: Application, manifest: Child, found?: KubeObject): Promise<KubeObject> {
    if (!found) return client.apply(settle(manifest, undefined, (_, initial) => initial) as Child, { force: true });
    let stored = found;
    const patch = async (operations: JsonPatchOperation[], fieldManager?: string): Promise<void> => {
      const { metadata } = stored;
      const unchanged = { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion } as const;
      stored = await client.jsonPatch(metadata, [unchanged, ...operations], { fieldManager });
    };
    const apply = (): Promise<KubeObject> => {
      let keepsValue = false;
      const body = this.#bodyFor(manifest, stored, () => (keepsValue = true));
      // A value that was read must not be written over a newer one.
      if (keepsValue) body.metadata.resourceVersion ??= stored.metadata.resourceVersion;
      return client.apply(body, { force: true });
    };

    const body = this.#bodyFor(manifest, stored);
    const { apiVersion, kind, metadata, ...content } = body;
    const { name, namespace, ...ownedMetadata } = metadata;
    const own = entryOf(stored, this.#manager);
    if (own && isApplied({ ...content, metadata: ownedMetadata }, stored, fieldsOf(own))) return stored;

    const managedFields = reassigned(stored, body, this.#manager, inherits);
    if (managedFields) await patch([{ op: 'add', path: '/metadata/managedFields', value: managedFields }]);
    try {
      return await apply();
    } catch (error) {
      // With every handed-over value, since the patch replaces whole parts.
      const whole = settle(manifest, stored, (current, initial) => current ?? initial) as JsonObject;
      const operations = clashPatch(error, stored, whole);
      if (operations.length === 0) throw error;
      await patch(operations, CLASH_MANAGER).catch((refusal: unknown) =>
        Promise.reject(hasCode(refusal, 422) ? error : refusal),
      );
      return apply();
    }
  }

  /** A handed-over field is left out once someone else owns it. Until then, leaving it out would remove it. */
  #bodyFor(manifest: Child, stored: KubeObject, onKept?: () => void): Child & JsonObject {
    const own = entryOf(stored, this.#manager);
    return settle(manifest, stored, (current, initial, path) => {
      onKept?.();
      const isTaken =
        typeof current !== 'object' &&
        stored.metadata.managedFields?.some((entry) => entry !== own && hasField(fieldsOf(entry), stored, path));
      return isTaken ? undefined : (current ?? initial);
    }) as Child & JsonObject;
  }
}

/** Without what the server or another controller writes, which a manifest that was read or copied may have. */
function applicable({ client: { resource }, manifest }: Application): Child {
  const { managedFields, creationTimestamp, generation, ...metadata } = manifest.metadata;
  const encoded = withSecretData(manifest, (value) => converted(value, encodeSecretValue));
  const fields: Child & Record<string, unknown> = { ...encoded, metadata };
  if (resource.subresources.includes('status')) delete fields.status;
  if (resource.group === 'rbac.authorization.k8s.io' && fields.aggregationRule) delete fields.rules;
  return fields;
}

/** A digest of all that could be drift: not the status, nor handed-over fields, nor what others add to the metadata. */
function essenceOf(stored: KubeObject, manifest: Child): string {
  const { metadata, status, ...content } = stored as KubeObject & { status?: unknown };
  const valuesIn = (field: 'labels' | 'annotations'): unknown =>
    Object.fromEntries(Object.keys(manifest.metadata[field] ?? {}).map((key) => [key, getOwn(metadata[field], key)]));
  const { ownerReferences, finalizers } = metadata;
  const essence = cloneJson({
    ...content,
    status: 'status' in manifest ? status : undefined,
    metadata: { ownerReferences, finalizers, labels: valuesIn('labels'), annotations: valuesIn('annotations') },
  });
  settle(manifest, stored, (current, _, path: JsonPath) => {
    const parent = valueAt(essence as unknown as JsonObject, path.slice(0, -1)) as
      Record<string | number, unknown> | undefined;
    if (current !== undefined && parent) parent[path.at(-1)!] = true;
  });
  // A list's items and a single object have their top fields in different orders.
  return digest(Object.entries(essence).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function digest(value: unknown): string {
  return createHash('sha256').update(encodeJson(value)).digest('base64');
}
