// What the server does with a decoded resource on each kind of write.
import type { CrdVersion, Schema } from '../crd.js';
import { shown } from '../../core/words.js';
import { forbidden, invalid, NO_PATH, type FieldError } from '../field-error.js';
import { getOwn, type JsonObject } from '../../core/json.js';
import { checkMetadata, generatedName, missingName, pathNames, subdomainNames, type Metadata } from '../metadata.js';
import { Change } from '../schema/change.js';
import { checkEmbedded } from '../schema/embedded.js';
import { withExtensionErrors } from '../schema/index.js';
import { checkKeywords } from '../schema/keywords.js';
import { nodeOf } from '../schema/node.js';
import { checkScaleSpec, checkScaleStatus } from './scale.js';
import { DEFAULT_VERSION, FIRST_VERSION } from '../versions.js';

export type Resource = JsonObject & { metadata: Metadata };

export interface Target {
  schema: Schema;
  subresources: NonNullable<CrdVersion['subresources']>;
  /** The server's minor version. */
  minor?: number;
}

export interface Write {
  errors: FieldError[];
  /** What goes to storage. */
  object: Resource;
}

export function withStatusOf(source: JsonObject, resource: Resource): Resource {
  if (source.status === resource.status) return resource;
  const { status: _, ...rest } = resource;
  return source.status === undefined ? rest : { ...rest, status: source.status };
}

function checkWhole(object: Resource, target: Target, metadataErrors: FieldError[], old?: Resource): FieldError[] {
  const { schema, subresources, minor = DEFAULT_VERSION } = target;
  const node = nodeOf(schema);
  const change = old && new Change(node, object, old);
  const errors = metadataErrors.concat(
    checkKeywords(schema, object, change, minor),
    checkScaleSpec(object, subresources.scale),
    checkScaleStatus(object, subresources.scale),
    node.hasEmbedded ? checkEmbedded(node, object) : [],
  );
  return withExtensionErrors(errors, node, object, { isResource: true, change, minor });
}

export function create(given: Resource, target: Target): Write {
  const object = target.subresources.status ? withStatusOf({}, given) : given;
  const { name = '', generateName } = object.metadata;
  const metadata = name
    ? object.metadata
    : { ...object.metadata, name: generateName ? generatedName(generateName) : '' };
  const errors = checkMetadata(metadata, ['metadata'], subdomainNames);
  if (!metadata.name) return { object, errors: checkWhole(object, target, [missingName(), ...errors]) };
  return { object, errors: checkWhole(name ? object : { ...object, metadata }, target, errors) };
}

export function* checkIdentity(metadata: Metadata, old: Metadata): Generator<FieldError> {
  if (!metadata.name) yield missingName();
  for (const field of ['name', 'namespace'] as const) {
    if (metadata[field] && old[field] && metadata[field] !== old[field]) {
      yield invalid(['metadata', field], `cannot change from ${shown(old[field])} to ${shown(metadata[field])}`);
    }
  }
}

export function* checkMetadataUpdate(metadata: Metadata, old: Metadata): Generator<FieldError> {
  yield* checkIdentity(metadata, old);
  yield* checkMetadata(metadata, ['metadata'], pathNames);
  if (!old.deletionTimestamp) {
    if (metadata.deletionTimestamp) yield invalid(['metadata', 'deletionTimestamp'], 'is set only by a deletion');
  } else if (metadata.finalizers?.some((finalizer) => !old.finalizers?.includes(finalizer))) {
    yield forbidden(['metadata', 'finalizers'], 'cannot be added to while the object is being deleted');
  }
}

export function update(given: Resource, old: Resource, target: Target): Write {
  const object = target.subresources.status ? withStatusOf(old, given) : given;
  return { object, errors: checkWhole(object, target, [...checkMetadataUpdate(object.metadata, old.metadata)], old) };
}

function insideStatus(error: FieldError, minor: number): FieldError {
  const fromRoot = error.path === NO_PATH ? 'status' : `status.${error.path}`;
  const path = minor >= FIRST_VERSION.statusInPaths ? fromRoot : error.path;
  return { ...error, path, segments: ['status', ...error.segments] };
}

/** Takes only the status from `given`. Keywords are checked there alone, but rules run on the whole object. */
export function updateStatus(given: Resource, old: Resource, target: Target): Write {
  const { schema, subresources, minor = DEFAULT_VERSION } = target;
  const ratchets = minor >= FIRST_VERSION.statusRatcheting;
  const object = withStatusOf(given, old);
  const node = nodeOf(schema);
  const change = new Change(node, object, old);
  const statusSchema = getOwn(schema.properties, 'status');
  const hasStatus = statusSchema !== undefined && object.status !== undefined;
  const errors = [...checkIdentity(given.metadata, old.metadata)].concat(
    hasStatus
      ? checkKeywords(statusSchema, object.status!, ratchets ? change.child('status') : undefined, minor).map((error) =>
          insideStatus(error, minor),
        )
      : [],
    checkScaleStatus(object, subresources.scale),
  );
  return { object, errors: withExtensionErrors(errors, node, object, { isResource: true, change, ratchets, minor }) };
}
