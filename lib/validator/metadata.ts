// Object metadata, on resources, embedded resources and CRDs alike.
import { shown } from '../core/words.js';
import { fieldError, invalid, required, type FieldError } from './field-error.js';
import type { JsonPath } from '../core/json.js';
import {
  dnsLabelProblem,
  dnsSubdomainProblem,
  labelValueProblem,
  pathSegmentProblem,
  qualifiedNameProblem,
  type NameCheck,
  prefixAsName,
} from './names.js';
import { isDate } from './formats/index.js';
import { anything, explicit, flag, int64, listOf, mapOf, scalar, struct, text } from './shape.js';

export const MAX_ANNOTATION_BYTES = 256 * 1024;
const GENERATED_SUFFIX = 'x7k2p';
const MAX_GENERATED_PREFIX = 63 - GENERATED_SUFFIX.length;

type OwnerReference = { apiVersion?: string; kind?: string; name?: string; uid?: string; controller?: boolean };

export type Metadata = {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  generation?: number;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
};

const TIME = /^(\d{4}-\d\d-\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;

export const time = scalar('a time such as "2024-01-02T03:04:05Z"', null, (value) => {
  const date = typeof value === 'string' ? TIME.exec(value)?.[1] : undefined;
  return date !== undefined && isDate(date);
});

export const metadataShape = struct({
  name: text,
  generateName: text,
  namespace: text,
  selfLink: text,
  uid: text,
  resourceVersion: text,
  generation: int64,
  creationTimestamp: time,
  deletionTimestamp: time,
  deletionGracePeriodSeconds: explicit(int64),
  labels: mapOf(text),
  annotations: mapOf(text),
  ownerReferences: listOf(
    struct({
      apiVersion: text,
      kind: text,
      name: text,
      uid: text,
      controller: explicit(flag),
      blockOwnerDeletion: explicit(flag),
    }),
  ),
  finalizers: listOf(text),
  managedFields: listOf(
    struct({
      manager: text,
      operation: text,
      apiVersion: text,
      time,
      fieldsType: text,
      fieldsV1: anything,
      subresource: text,
    }),
  ),
});

/** A name that the server could make from `generateName`. */
export function generatedName(prefix: string): string {
  return prefix.slice(0, MAX_GENERATED_PREFIX) + GENERATED_SUFFIX;
}

export interface NameRules {
  name: NameCheck;
  prefix: NameCheck;
}

export const subdomainNames: NameRules = {
  name: dnsSubdomainProblem,
  prefix: (prefix) => dnsSubdomainProblem(prefixAsName(prefix)),
};

export const pathNames: NameRules = { name: pathSegmentProblem, prefix: (prefix) => pathSegmentProblem(`${prefix}x`) };

/** The server names the list or map that a bad entry is in, while the segments lead to the entry. */
function entryError(at: JsonPath, step: string | number, message: string): FieldError {
  return { ...invalid(at, message), segments: [...at, step] };
}

export function checkLabels(labels: Record<string, string>, at: JsonPath): FieldError[] {
  const errors: FieldError[] = [];
  for (const key in labels) {
    const keyProblem = qualifiedNameProblem(key);
    if (keyProblem) errors.push(entryError(at, key, `the key ${shown(key)} ${keyProblem}`));
    const valueProblem = labelValueProblem(labels[key]!);
    if (valueProblem) errors.push(entryError(at, key, `the value ${shown(labels[key])} ${valueProblem}`));
  }
  return errors;
}

export function checkAnnotations(annotations: Record<string, string>, at: JsonPath): FieldError[] {
  const errors: FieldError[] = [];
  let bytes = 0;
  for (const key in annotations) {
    const problem = qualifiedNameProblem(key.toLowerCase());
    if (problem) errors.push(entryError(at, key, `the key ${shown(key)} ${problem}`));
    bytes += Buffer.byteLength(key) + Buffer.byteLength(annotations[key]!);
  }
  if (bytes > MAX_ANNOTATION_BYTES) {
    errors.push(
      fieldError('FieldValueTooLong', at, `must have at most ${MAX_ANNOTATION_BYTES} bytes in all, not ${bytes}`),
    );
  }
  return errors;
}

function* checkOwners(owners: OwnerReference[], at: JsonPath): Generator<FieldError> {
  const firstController = owners.findIndex(({ controller }) => controller);
  for (const [i, owner] of owners.entries()) {
    const fieldProblem = (field: string, message: string): FieldError => ({
      ...invalid([...at, field], message),
      segments: [...at, i, field],
    });
    if (!/^(?:[^/]*\/)?[^/]+$/.test(owner.apiVersion ?? '')) {
      yield fieldProblem('apiVersion', 'must be a version, or a group and a version such as "apps/v1"');
    }
    for (const field of ['kind', 'name', 'uid'] as const) {
      if (!owner[field]) yield fieldProblem(field, 'must not be empty');
    }
    if (owner.kind === 'Event' && /^\/?v1$/.test(owner.apiVersion ?? '')) {
      yield entryError(at, i, 'an Event cannot be an owner');
    }
    if (owner.controller && i > firstController) yield entryError(at, i, 'only one owner can be the controller');
  }
}

function* checkFinalizers(finalizers: string[], at: JsonPath): Generator<FieldError> {
  for (const [i, finalizer] of finalizers.entries()) {
    const problem = qualifiedNameProblem(finalizer);
    if (problem) yield entryError(at, i, `${shown(finalizer)} ${problem}`);
  }
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')) {
    yield invalid(at, 'cannot have both "orphan" and "foregroundDeletion"');
  }
}

function checkName(name: string | undefined, check: NameCheck, at: JsonPath, field: string): FieldError[] {
  const problem = name && check(name);
  return problem ? [invalid([...at, field], `${shown(name)} ${problem}`)] : [];
}

/** Checks decoded metadata. An absent name is left to the caller, since an embedded resource needs none. */
export function checkMetadata(metadata: Metadata, at: JsonPath, names: NameRules): FieldError[] {
  const { generation = 0, labels, annotations, ownerReferences, finalizers } = metadata;
  return checkName(metadata.generateName, names.prefix, at, 'generateName').concat(
    checkName(metadata.name, names.name, at, 'name'),
    checkName(metadata.namespace, dnsLabelProblem, at, 'namespace'),
    generation < 0 ? [invalid([...at, 'generation'], 'must not be negative')] : [],
    labels ? checkLabels(labels, [...at, 'labels']) : [],
    annotations ? checkAnnotations(annotations, [...at, 'annotations']) : [],
    ownerReferences ? [...checkOwners(ownerReferences, [...at, 'ownerReferences'])] : [],
    finalizers ? [...checkFinalizers(finalizers, [...at, 'finalizers'])] : [],
  );
}

export function missingName(): FieldError {
  return required(['metadata', 'name'], 'a name or a generateName is required');
}
