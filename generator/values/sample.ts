// A whole resource to show to a reader, which the validator has accepted.
import type { CrdVersion, CustomResourceDefinition, Schema } from '../../lib/validator/crd.js';
import type { FieldError } from '../../lib/validator/field-error.js';
import {
  equalJson,
  isJsonObject,
  setOwn,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from '../../lib/core/json.js';
import { create, type Resource } from '../../lib/validator/resource/write.js';
import { decodeValue } from '../../lib/validator/schema/index.js';
import { problemsOf } from './judge.js';
import { draftOf, smallestValue } from './make.js';
import { resourceSchema } from './resource-schema.js';
import { childOf, isComposite, leastCount, requiredOf } from './schema-parts.js';
import { depthToShow, extended, inSchemaOrder, showcase } from './showcase.js';

/** `path` leads to the part for which no value was found. */
export type Sample = { object: JsonObject } | { object?: undefined; path: JsonPath; cause: string | undefined };

const NOT_SHOWN = ['apiVersion', 'kind', 'metadata', 'status'];

export function makeSample(crd: CustomResourceDefinition, given: CrdVersion): Sample {
  // Work is cached by a schema's identity, and versions often have equal ones.
  const { schema } = crd.spec.versions.find((other) => equalJson(other.schema, given.schema))!;
  const version = { ...given, schema };
  const root = withSpec(resourceSchema(crd, version, 'sample'));
  let cause: string | undefined;
  for (const candidate of candidates(root, version.schema.openAPIV3Schema.example)) {
    const object = inSchemaOrder(root, candidate);
    const [problem] = errorsOnCreate(object, version);
    if (!problem) return { object };
    cause = `${problem.path}: ${problem.message}`;
  }
  return cause === undefined ? obstacleIn(root, []) : { path: [], cause };
}

/** A sample without its spec might be valid, and would be of no use. */
function withSpec(root: Schema): Schema {
  return root.properties!.spec ? { ...root, required: [...root.required!, 'spec'] } : root;
}

/** As `createValidator` would say, which works on a copy of the CRD and so would compile every rule again. */
function errorsOnCreate(
  object: JsonObject,
  { schema: { openAPIV3Schema: schema }, subresources = {} }: CrdVersion,
): FieldError[] {
  const { value, errors } = decodeValue(schema, object, true);
  return errors.length > 0 ? errors : create(value as Resource, { schema, subresources }).errors;
}

/** The most useful first. */
function* candidates(root: Schema, example: JsonValue | undefined): Generator<JsonObject> {
  if (isJsonObject(example)) {
    const { apiVersion, kind, metadata } = root.properties!;
    const header = { apiVersion: apiVersion!.enum![0]!, kind: kind!.enum![0]! };
    const named = {
      ...(smallestValue(metadata!, 'metadata') as JsonObject),
      ...(isJsonObject(example.metadata) && example.metadata),
    };
    yield { ...example, ...header, metadata: named };
  }
  const smallest = smallestValue(root, '');
  if (!isJsonObject(smallest)) return;
  const fields = Object.entries(root.properties!).filter(([name]) => !NOT_SHOWN.includes(name));
  const depth = depthToShow({ properties: Object.fromEntries(fields) });
  const additions: JsonObject = {};
  for (const [name, field] of fields) {
    const value = showcase(field, name, depth - 1);
    if (value !== undefined) setOwn(additions, name, value);
  }
  yield extended(root, smallest, additions);
  yield smallest;
}

/** The innermost part that is needed and has no value. */
function obstacleIn(schema: Schema, path: JsonPath): Sample {
  const needed = schema.type === 'array' ? (leastCount(schema) > 0 ? [0] : []) : requiredOf(schema);
  for (const step of needed) {
    const child = childOf(schema, step);
    if (child && smallestValue(child, String(step)) === undefined) return obstacleIn(child, [...path, step]);
  }
  const draft = isComposite(schema) ? draftOf(schema, '', leastCount(schema)) : undefined;
  return { path, cause: draft === undefined ? undefined : problemsOf(schema, draft)[0]?.message };
}
