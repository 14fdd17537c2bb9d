// Objects in memory. The validator judges each write, and this adds what the server's storage does.
import { randomUUID } from 'node:crypto';
import { cloneJson, equalExcept, equalJson, type JsonObject } from '../../core/json.js';
import { ApiError } from '../../runtime/client/errors.js';
import { withSecretData } from '../../runtime/client/secret-data.js';
import type { DeleteOptions } from '../../runtime/client/types.js';
import { wholeSeconds } from '../../runtime/controller/conditions.js';
import { keyText, type KubeObject, type ObjectKey } from '../../runtime/meta.js';
import type { ValidateOptions } from '../../validator/resource/validator.js';
import { storageName, type Kind } from './kinds.js';
import { isEntryOf, ownersAfter, type Writer } from './ownership.js';

export type Stored = KubeObject & JsonObject;
export type WriteSettings = Writer & Pick<ValidateOptions, 'fieldValidation'> & { dryRun?: boolean };

const NOT_SPEC = new Set(['metadata', 'status']);
const ONLY_METADATA = new Set(['metadata']);

function refusal(code: number, reason: string, kind: Kind, name: string, problem: string): ApiError {
  const message = `${storageName(kind)} "${name}" ${problem}`;
  return new ApiError({ code, reason, message, details: { name, kind: kind.plural } });
}

export class Storage {
  readonly #collections = new Map<string, Map<string, Stored>>();
  readonly #kubernetesVersion: string | undefined;
  #version = 0;

  constructor(kubernetesVersion: string | undefined) {
    this.#kubernetesVersion = kubernetesVersion;
  }

  get version(): string {
    return String(this.#version);
  }

  get all(): Stored[] {
    return [...this.#collections.values()].flatMap((collection) => [...collection.values()]);
  }

  list(kind: Kind): Stored[] {
    const collection = this.#collection(kind);
    return [...collection.keys()].sort().map((key) => collection.get(key)!);
  }

  find(kind: Kind, key: ObjectKey): Stored | undefined {
    return this.#collection(kind).get(keyText(kind.isNamespaced ? key : { name: key.name }));
  }

  get(kind: Kind, key: ObjectKey): Stored {
    const found = this.find(kind, key);
    if (found) return found;
    throw refusal(404, 'NotFound', kind, key.name, 'not found');
  }

  /** Stores an object that was there before the test, with its status and whatever it has of the server's metadata. */
  seed(kind: Kind, given: Stored): Stored {
    let object = this.#judge(kind, given, {});
    if (kind.hasStatus && given.status) object = this.#judge(kind, given, { old: object, subresource: 'status' });
    const creator = { manager: 'kubectl-create' };
    const { uid, generation, creationTimestamp, deletionTimestamp, managedFields } = given.metadata;
    const history = { uid, generation, creationTimestamp, deletionTimestamp, managedFields };
    object.metadata.managedFields = ownersAfter(kind.mergeType(), [undefined, object], [], creator);
    Object.assign(object.metadata, newMetadata(kind, object), withoutUndefined(cloneJson(history)));
    return this.#put(kind, object);
  }

  /** Creates the object, or with `old` updates it. */
  write(kind: Kind, sent: Stored, old: Stored | undefined, settings: WriteSettings): Stored {
    const { manifest, subresource, fieldValidation, dryRun } = settings;
    if (old) checkPreconditions(kind, old, { resourceVersion: sent.metadata.resourceVersion });
    const entries = (old && sent.metadata.managedFields) || (old?.metadata.managedFields ?? []);
    // The validator takes every Apply entry for the writer's own.
    const managedFields = entries.map((entry) => ({
      operation: isEntryOf(entry, settings) ? 'Apply' : 'Update',
      fieldsV1: entry.fieldsV1,
    }));
    const object = this.#judge(kind, sent, {
      old: old && { ...old, metadata: { ...old.metadata, managedFields } },
      subresource: subresource === 'status' ? subresource : undefined,
      as: manifest && 'server-side-apply',
      fieldValidation,
    });
    const owners = ownersAfter(kind.mergeType(), [old, object], entries, settings);
    Object.assign(object.metadata, old ? keptMetadata(kind, old, object) : newMetadata(kind, object));
    object.metadata.managedFields = owners;

    const { name, deletionTimestamp, finalizers } = object.metadata;
    if (!old && this.find(kind, object.metadata)) throw refusal(409, 'AlreadyExists', kind, name, 'already exists');
    if (dryRun || equalJson(object, old)) return object;
    if (!deletionTimestamp || finalizers?.length) return this.#put(kind, object);
    this.#collection(kind).delete(keyText(object.metadata));
    return object;
  }

  /** Gives the object if a finalizer holds it. */
  delete(kind: Kind, old: Stored, { preconditions, dryRun }: DeleteOptions): Stored | undefined {
    const { finalizers, deletionTimestamp, generation } = old.metadata;
    checkPreconditions(kind, old, preconditions ?? {});
    if (!finalizers?.length) {
      if (!dryRun) this.#collection(kind).delete(keyText(old.metadata));
      return undefined;
    }
    if (deletionTimestamp) return old;
    const held = cloneJson(old);
    Object.assign(held.metadata, { deletionTimestamp: wholeSeconds(new Date()), deletionGracePeriodSeconds: 0 });
    if (generation) held.metadata.generation = generation + 1;
    return dryRun ? held : this.#put(kind, held);
  }

  #judge(kind: Kind, sent: Stored, options: ValidateOptions): Stored {
    const kubernetesVersion = this.#kubernetesVersion;
    const { valid, errors, stored } = kind.validator().validate(sent, { ...options, kubernetesVersion });
    // A CRD's verdict comes without the object.
    if (valid) return withSecretData(cloneJson(stored ?? sent)) as Stored;
    const { name = '' } = sent.metadata;
    const causes = errors.map(({ path, type, message }) => ({ field: path, reason: type, message }));
    const faults = causes.map(({ field, message }) => `${field}: ${message}`).join('; ');
    const isUnreadable = errors.some(({ type }) => type === 'UnknownField' || type === 'Malformed');
    throw new ApiError({
      ...(isUnreadable ? { code: 400, reason: 'BadRequest' } : { code: 422, reason: 'Invalid' }),
      message: `${kind.kind} "${name}" is invalid: ${faults}`,
      details: { name, kind: kind.kind, causes },
    });
  }

  #put(kind: Kind, object: Stored): Stored {
    object.metadata.resourceVersion = String(++this.#version);
    this.#collection(kind).set(keyText(object.metadata), object);
    return object;
  }

  #collection(kind: Kind): Map<string, Stored> {
    const name = storageName(kind);
    const collection = this.#collections.get(name) ?? new Map<string, Stored>();
    this.#collections.set(name, collection);
    const [first] = collection.values();
    if (!first || first.apiVersion === kind.apiVersion) return collection;
    throw new Error(`reconcileOnce does not convert ${name} from ${first.apiVersion} to ${kind.apiVersion}.`);
  }
}

function checkPreconditions(
  kind: Kind,
  { metadata }: Stored,
  wanted: NonNullable<DeleteOptions['preconditions']>,
): void {
  if ((['uid', 'resourceVersion'] as const).some((field) => wanted[field] && wanted[field] !== metadata[field])) {
    throw refusal(409, 'Conflict', kind, metadata.name, 'has been modified');
  }
}

function newMetadata({ hasGeneration }: Kind, { metadata: { name, generateName = '' } }: Stored): object {
  const uid = randomUUID();
  return {
    name: name || generateName.slice(0, 58) + uid.slice(0, 5),
    uid,
    creationTimestamp: wholeSeconds(new Date()),
    ...(hasGeneration && { generation: 1 }),
  };
}

function keptMetadata({ hasStatus }: Kind, old: Stored, object: Stored): object {
  const { uid, resourceVersion, creationTimestamp, deletionTimestamp, generation } = old.metadata;
  const isSameSpec = equalExcept(hasStatus ? NOT_SPEC : ONLY_METADATA, old, object);
  return withoutUndefined({
    uid,
    resourceVersion,
    creationTimestamp,
    deletionTimestamp,
    generation: generation && generation + (isSameSpec ? 0 : 1),
  });
}

export function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}
