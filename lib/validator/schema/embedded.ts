// Values under `x-kubernetes-embedded-resource`, which are resources of their own.
import { shown } from '../../core/words.js';
import { invalid, required, type FieldError } from '../field-error.js';
import { isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../core/json.js';
import { checkMetadata, metadataShape, pathNames } from '../metadata.js';
import { kindProblem } from '../names.js';
import { malformed } from '../shape.js';
import { visitValues, type SchemaNode } from './node.js';

function eachEmbedded(root: SchemaNode, value: JsonValue, visit: (resource: JsonObject, at: JsonPath) => void): void {
  const visitResource = (node: SchemaNode, item: JsonValue, at: JsonPath): void => {
    if (node.isEmbedded && isJsonObject(item)) visit(item, at);
  };
  visitValues(root, value, (node) => node.hasEmbedded, visitResource);
}

/** Reduces a resource's metadata, in place, to what the server keeps of it. */
export function decodeResourceFields(resource: JsonObject, at: JsonPath, errors: FieldError[]): void {
  for (const field of ['apiVersion', 'kind']) {
    const value = resource[field];
    if (value !== undefined && typeof value !== 'string') {
      malformed(value, 'a string', { at: [...at, field], errors, strict: true });
    }
  }
  if (resource.metadata === undefined) return;
  const decoding = { at: [...at, 'metadata'], errors, strict: true };
  resource.metadata = metadataShape.decode(resource.metadata ?? {}, decoding) ?? {};
}

export function decodeEmbedded(root: SchemaNode, value: JsonValue): FieldError[] {
  const errors: FieldError[] = [];
  eachEmbedded(root, value, (resource, at) => decodeResourceFields(resource, at, errors));
  return errors.map((error) => ({ ...error, path: root.keyedPath(error.segments) }));
}

function* checkResourceFields(resource: JsonObject, at: JsonPath): Generator<FieldError> {
  const { apiVersion, kind, metadata } = resource;
  for (const field of ['apiVersion', 'kind']) {
    if (resource[field] === undefined) yield required([...at, field], 'is required in an embedded resource');
  }
  if (typeof apiVersion === 'string' && (apiVersion === '' || apiVersion.split('/').length > 2)) {
    yield invalid([...at, 'apiVersion'], `must be a version, or a group and a version, not ${shown(apiVersion)}`);
  }
  const problem = typeof kind === 'string' && kindProblem(kind);
  if (problem) yield invalid([...at, 'kind'], `${shown(kind)} ${problem}`);
  // Defaults may have added to the metadata since it was decoded.
  const decoded = metadataShape.decode(metadata ?? {}, { at: [], errors: [], strict: false });
  if (isJsonObject(decoded)) yield* checkMetadata(decoded, [...at, 'metadata'], pathNames);
}

export function checkEmbedded(root: SchemaNode, value: JsonValue): FieldError[] {
  const errors: FieldError[] = [];
  eachEmbedded(root, value, (resource, at) => {
    const prefix = at.length === 0 ? '' : `${root.keyedPath(at)}.`;
    for (const error of checkResourceFields(resource, [])) {
      errors.push({ ...error, path: prefix + error.path, segments: [...at, ...error.segments] });
    }
  });
  return errors;
}
