// The fields that every resource has without declaring them.
import type { Schema } from '../../lib/validator/crd.js';

const text: Schema = { type: 'string' };
const integer: Schema = { type: 'integer' };
const time: Schema = { type: 'string', format: 'date-time' };
const textMap: Schema = { type: 'object', additionalProperties: text };
const objects: Schema = { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

export const METADATA_FIELDS: Record<string, Schema> = {
  ...{ name: text, generateName: text, namespace: text, uid: text, resourceVersion: text, selfLink: text },
  ...{ generation: integer, creationTimestamp: time, deletionTimestamp: time, deletionGracePeriodSeconds: integer },
  ...{ labels: textMap, annotations: textMap, ownerReferences: objects, managedFields: objects },
  finalizers: { type: 'array', items: text },
};

export const IMPLIED_FIELDS: Record<string, Schema> = {
  apiVersion: text,
  kind: text,
  metadata: { type: 'object', properties: METADATA_FIELDS },
};

export function isImpliedField(name: string): boolean {
  return Object.hasOwn(IMPLIED_FIELDS, name);
}
