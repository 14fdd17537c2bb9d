import { received, withApplyErrors } from '../apply/index.js';
import { customResourceType, type MergeType } from '../apply/merge-type.js';
import type { WriteMode } from '../apply/mode.js';
import { checkApplied } from '../apply/server-side.js';
import { unpruned } from '../apply/unpruned.js';
import type { CustomResourceDefinition, Schema } from '../crd.js';
import { decodeDefinition } from '../definition/decode.js';
import { described } from '../../core/words.js';
import { fieldError, invalid, notSupported, required, type FieldError } from '../field-error.js';
import { cloneJson, hasNull, isJsonObject, type JsonObject } from '../../core/json.js';
import { checkLimits } from '../limits.js';
import { addMissing, fillDefaults } from '../schema/defaults.js';
import { decodeValue } from '../schema/index.js';
import { nodeOf } from '../schema/node.js';
import { prune } from '../schema/prune.js';
import { minorVersion } from '../versions.js';
import { checkReadableAsScale, withReplicas } from './scale.js';
import { create, update, updateStatus, type Resource, type Target, type Write } from './write.js';

/** Which write is judged. Without options, it is a create as kubectl sends it. */
export interface ValidateOptions {
  /** The stored object, which makes this an update: transition rules run, and unchanged values are spared. */
  old?: unknown;
  /** A write to this subresource of `old`. For `scale`, the object is a Scale: `{spec: {replicas: 3}}`. */
  subresource?: 'status' | 'scale' | undefined;
  /** `Strict`, the default as in kubectl, refuses unknown fields. The others drop them. */
  fieldValidation?: 'Strict' | 'Warn' | 'Ignore' | undefined;
  /** How the object is sent. The default is `create`, which with `old` is a replace. A Scale is always replaced. */
  as?: WriteMode | undefined;
  /** The server whose verdict is wanted, such as `1.31`. The default is 1.34. */
  kubernetesVersion?: string | undefined;
}

/** The server's verdict on one write. A refusal is reported in `errors`, and is not thrown. */
export interface ValidationResult {
  valid: boolean;
  errors: FieldError[];
  /** A valid object as it would be read back, without the metadata that the server adds. */
  stored?: JsonObject;
}

/** Judges the resources of one CRD without a cluster. It knows nothing of admission webhooks and policies. */
export interface Validator {
  /** The server's verdict on a write of `object`, which is left as it is. */
  validate(object: unknown, options?: ValidateOptions): ValidationResult;
  /** A copy of `object` with the defaults of its version filled in. Nothing is checked or dropped. */
  applyDefaults<T>(object: T): T;
}

/** Metadata that the server keeps up itself, whatever a request says. */
export const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'selfLink', 'managedFields'];
export const DELETION_FIELDS = ['deletionTimestamp', 'deletionGracePeriodSeconds'];
const ANY_OBJECT: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

const refused = (...errors: FieldError[]): ValidationResult => ({ valid: false, errors });

export function dropMetadata({ metadata }: Resource, fields: string[]): void {
  for (const field of fields) if (field in metadata) delete (metadata as JsonObject)[field];
}

export class CrdValidator implements Validator {
  private readonly kind: string | undefined;
  private readonly isNamespaced: boolean;
  /** The served versions, by `apiVersion`. */
  private readonly targets = new Map<string, Target>();
  /** Unknown where a webhook converts. */
  private readonly storageSchema: Schema | undefined;

  constructor(crd: unknown) {
    const { group, names, scope, conversion, versions = [] } = decodeDefinition(crd).crd.spec ?? {};
    this.kind = names?.kind;
    this.isNamespaced = scope !== 'Cluster';
    const storage = conversion?.strategy === 'Webhook' ? undefined : versions.find((version) => version.storage);
    this.storageSchema = storage?.schema?.openAPIV3Schema;
    for (const { name, served, schema, subresources = {} } of versions) {
      if (served) this.targets.set(`${group}/${name}`, { schema: schema?.openAPIV3Schema ?? ANY_OBJECT, subresources });
    }
  }

  validate(object: unknown, options: ValidateOptions = {}): ValidationResult {
    const { old, subresource, fieldValidation = 'Strict', as } = options;
    const minor = minorVersion(options.kubernetesVersion);
    const unreadable = checkDocument(object) ?? (old === undefined ? undefined : checkDocument(old));
    if (unreadable) return refused(unreadable);
    const given = object as JsonObject;
    const before = old as JsonObject | undefined;
    if (subresource && !before) throw new TypeError(`A write to ${subresource} needs the stored object as "old".`);

    const typed = subresource === 'scale' ? before! : given;
    const served = this.targets.get(typed.apiVersion as string);
    if (!served || typed.kind === undefined || typed.kind !== this.kind) {
      const versions = [...this.targets.keys()];
      return refused(...checkChoice(typed, 'apiVersion', versions), ...checkChoice(typed, 'kind', [this.kind]));
    }
    const target = { schema: served.schema, subresources: served.subresources, minor };
    if (subresource && !target.subresources[subresource]) {
      return refused(invalid([], `${typed.apiVersion as string} ${this.kind} has no ${subresource} subresource`));
    }

    const stored = before && this.decode({ ...before, apiVersion: typed.apiVersion!, kind: typed.kind! }, target).value;
    if (subresource === 'scale') return this.scale(given, stored!, target);
    const type = (): MergeType => customResourceType(target.schema);
    const sent = received(given, { as, type, isBuiltIn: false, isNamespaced: this.isNamespaced, old: before, minor });
    if (sent.isSkipped) return this.result({ errors: sent.errors, object: stored! }, target, true);
    const isMerged = as === 'server-side-apply';
    const decoded = this.decode(sent.object, target);
    const value = isMerged ? unpruned(target.schema, sent.object, decoded.value) : decoded.value;
    const refusesUnknown = fieldValidation === 'Strict' && !isMerged;
    const faults = decoded.errors.filter(({ type }) => refusesUnknown || type !== 'UnknownField');
    if (faults.some(({ type }) => type === 'Malformed')) return refused(...withApplyErrors(faults, sent.errors));
    if (!stored) dropMetadata(value, DELETION_FIELDS);
    else faults.push(...checkUid(given, before));
    const write = !stored ? create(value, target) : (subresource ? updateStatus : update)(value, stored, target);
    // The server stops at unknown fields. We go on, so that one run shows all that is wrong.
    const errors = withApplyErrors(faults.concat(write.errors), sent.errors);
    return this.result({ errors, object: write.object }, target, !isMerged);
  }

  /** Why server-side apply would refuse an object that is valid with these options. Mostly it need not run the rules. */
  serverSideRefusals(object: JsonObject, options: ValidateOptions): FieldError[] {
    const { schema } = this.targets.get(object.apiVersion as string)!;
    let metNull = false;
    const errors = checkApplied(customResourceType(schema), object, options.old !== undefined, () => (metNull = true));
    const mayKeepNull = metNull || (errors.length > 0 && hasNull(object));
    return mayKeepNull ? this.validate(object, { ...options, as: 'server-side-apply' }).errors : errors;
  }

  applyDefaults<T>(object: T): T {
    const unreadable = checkDocument(object);
    if (unreadable) throw new TypeError(`Cannot apply defaults: ${unreadable.message}.`);
    const copy = cloneJson(object as JsonObject);
    const [wrongVersion] = checkChoice(copy, 'apiVersion', [...this.targets.keys()]);
    if (wrongVersion) throw new TypeError(`Cannot apply defaults: apiVersion ${wrongVersion.message}.`);
    return fillDefaults(nodeOf(this.targets.get(copy.apiVersion as string)!.schema), copy) as T;
  }

  private decode(given: JsonObject, { schema }: Target): { value: Resource; errors: FieldError[] } {
    const hasMetadata = given.metadata !== undefined && given.metadata !== null;
    const { value, errors } = decodeValue(schema, hasMetadata ? given : { ...given, metadata: {} }, true);
    if (!this.isNamespaced) dropMetadata(value as Resource, ['namespace']);
    dropMetadata(value as Resource, SERVER_FIELDS);
    return { value: value as Resource, errors };
  }

  private scale({ spec }: JsonObject, old: Resource, target: Target): ValidationResult {
    const replicas = (isJsonObject(spec) ? spec.replicas : undefined) ?? 0;
    const scale = target.subresources.scale!;
    const scaled = withReplicas(old, scale, replicas);
    const errors = checkReadableAsScale(old, scale);
    if (errors.length > 0) return { valid: false, errors };
    if (!scaled) return refused(invalid(['spec', 'replicas'], 'has no place in the stored object'));
    return this.result(update(scaled as Resource, old, target), target, false);
  }

  private result({ errors, object }: Write, { schema }: Target, isDecoded: boolean): ValidationResult {
    return errors.length > 0
      ? { valid: false, errors }
      : { valid: true, errors, stored: this.readBack(object, schema, isDecoded) };
  }

  /** Reading prunes and defaults again, as the storage version. That brings back a default status, for one. */
  private readBack(object: JsonObject, schema: Schema, isDecoded: boolean): JsonObject {
    const storage = this.storageSchema ?? schema;
    const node = nodeOf(schema);
    // Since it was decoded by this schema, the object has at most lost its status.
    if (isDecoded && storage === schema && !node.hasEmbedded && !node.hasNullInDefault) return addMissing(node, object);
    const { value } = decodeValue(storage, object, true);
    return (storage === schema ? value : prune(node, value, true).value) as JsonObject;
  }
}

export function checkDocument(value: unknown): FieldError | undefined {
  if (isJsonObject(value)) return checkLimits(value);
  return fieldError('Malformed', [], `a resource must be an object, not ${described(value)}`);
}

export function checkUid(given: JsonObject, old: JsonObject): FieldError[] {
  const [uid, oldUid] = [given, old].map(({ metadata }) => isJsonObject(metadata) && metadata.uid);
  return uid && oldUid && uid !== oldUid ? [invalid(['metadata', 'uid'], "differs from the stored object's")] : [];
}

function checkChoice(object: JsonObject, field: string, choices: unknown[]): FieldError[] {
  if (object[field] === undefined) return [required([field], 'is required')];
  if (choices.length === 0) return [invalid([field], 'the CRD serves no version')];
  return choices.includes(object[field]) ? [] : [notSupported([field], object[field], choices)];
}

const validators = new WeakMap<object, CrdValidator>();

export function validatorOf(crd: object): CrdValidator {
  let validator = validators.get(crd);
  if (!validator) validators.set(crd, (validator = new CrdValidator(crd)));
  return validator;
}

/**
 * A validator for the resources of `crd`, which must not change afterwards. Schemas and rules are compiled as values
 * reach them, once per CRD. The CRD itself is not checked: `validateDefinition` does that.
 *
 * @example
 * ```ts
 * import { createValidator, type CustomResourceDefinition } from 'crdgen/validator';
 *
 * function report(crd: CustomResourceDefinition, object: unknown): void {
 *   for (const { path, message } of createValidator(crd).validate(object).errors) console.error(path, message);
 * }
 * ```
 */
export function createValidator(crd: CustomResourceDefinition | object): Validator {
  return validatorOf(crd);
}
