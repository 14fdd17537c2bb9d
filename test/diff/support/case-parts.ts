// What the tables of edits are written with.
import { freeForm, integer, object, rules, text } from './crds.js';

export type Case = [title: string, old: object, next: object, ...wanted: string[]];

/** An edit to the field `spec.a`. */
export const field = (title: string, old: object, next: object, ...wanted: string[]): Case => [
  title,
  object({ a: old }),
  object({ a: next }),
  ...wanted,
];
/** The keywords `old` of `base` replaced by `next`. */
export const keywords = (title: string, base: object, old: object, next: object, ...wanted: string[]) =>
  field(title, { ...base, ...old }, { ...base, ...next }, ...wanted);

export const number = { type: 'number' };
export const intOrString = { 'x-kubernetes-int-or-string': true };
export const label = { ...text, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$' };
export const pair = object({ x: text, y: text });
export const triple = object({ x: text, y: text, z: text });
export const port = object({ name: text, port: integer }, { required: ['name', 'port'] });
export const set = { 'x-kubernetes-list-type': 'set' };
export const keyedBy = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
export const needs = (...names) => names.map((name) => ({ required: [name] }));
export const open = { type: 'object', ...freeForm };
export const embedded = { 'x-kubernetes-embedded-resource': true };
export const mode = (...values) => ({ ...text, enum: values });
export const union = object(
  { type: mode('Disk', 'Cloud'), disk: object({}), cloud: object({ region: label }) },
  {
    required: ['type'],
    ...rules("has(self.disk) == (self.type == 'Disk')", "has(self.cloud) == (self.type == 'Cloud')"),
  },
);
export const range = object({ min: integer, max: integer }, { required: ['min', 'max'] });
