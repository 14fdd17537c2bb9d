import { inspect } from 'node:util';
import { Pointer } from 'rfc6902';
import { getOwn, isJsonObject, parseJson, type JsonObject, type JsonPath, type JsonValue } from '../core/json.js';
import { valueAt } from '../core/path.js';
import { encodeJson } from '../runtime/client/json.js';
import type { KubeObject } from '../runtime/meta.js';
import type { Outline } from '../runtime/outline.js';
import { apiVersionOf, type InputOf, type Resource } from '../runtime/resource.js';
import { convertOnce, outlineOf, type Direction } from '../runtime/webhook/conversion-step.js';
import { fieldsOf } from '../runtime/webhook/conversion-stand-ins.js';
import type { Conversion } from '../runtime/webhook/define.js';
import { patchBetween } from '../runtime/webhook/patch.js';
import { causeOf } from '../runtime/webhook/review.js';

/**
 * Converts each object to the conversion's other version and back, and throws, naming each field, unless it is
 * as it was. Objects may be in either version. Give them with their defaults, as the API server would.
 *
 * Each object is then tried without each of its fields in turn, as server-side apply sends it. That must convert, and
 * an optional field must not come back, or no field manager could remove it.
 */
export async function assertRoundTrip<R extends Resource, Storage extends Resource>(
  conversion: Conversion<R, Storage>,
  ...objects: [InputOf<R> | InputOf<Storage>, ...(InputOf<R> | InputOf<Storage>)[]]
): Promise<void> {
  for (const object of objects) {
    const before = asSent(object);
    const after = await thereAndBack(conversion, before);
    const differences = patchBetween(before, after).map(({ path }) => {
      const [was, is] = [before, after].map((side) => inspect(Pointer.fromJSON(path).get(side), { depth: 8 }));
      return `  ${path}: ${was} became ${is}`;
    });
    if (differences.length > 0) {
      throw new Error(`A ${before.kind} of ${before.apiVersion} changed on a round trip:\n${differences.join('\n')}`);
    }
    // Clients that the first release generated do not say which fields their types promise.
    if (conversion.for.outline && conversion.storage.outline) await assertPrunable(conversion, before);
  }
}

async function thereAndBack(conversion: Conversion, object: KubeObject): Promise<KubeObject> {
  let converted = asSent(object);
  for (const direction of directionsFor(conversion, object)) {
    converted = asSent(await convertOnce(conversion, direction, converted));
  }
  return converted;
}

async function assertPrunable(conversion: Conversion, object: KubeObject): Promise<void> {
  const faults: string[] = [];
  const outline = await outlineOf(
    object.apiVersion === apiVersionOf(conversion.for) ? conversion.for : conversion.storage,
  );
  for (const path of fieldPaths(fieldsOf(object), [])) {
    const pruned = asSent(object);
    delete (valueAt(pruned as unknown as JsonObject, path.slice(0, -1)) as JsonObject)[path.at(-1)!];
    const pointer = new Pointer(['', ...path.map(String)]).toString();
    try {
      const value = valueAt((await thereAndBack(conversion, pruned)) as unknown as JsonObject, path);
      if (holdsData(value) && !isPromised(outline, path))
        faults.push(`  without ${pointer}: it came back as ${inspect(value, { depth: 8 })}`);
    } catch (error) {
      faults.push(`  without ${pointer}: ${causeOf(error)}`);
    }
  }
  if (faults.length === 0) return;
  const subject = `A ${object.kind} of ${object.apiVersion}`;
  throw new Error(`${subject} failed a round trip when pruned, as by server-side apply:\n${faults.join('\n')}`);
}

/** Of a list, only the last item is looked into: if that is dropped, no other takes its place. */
function fieldPaths(value: JsonValue | undefined, at: JsonPath): JsonPath[] {
  if (Array.isArray(value)) return fieldPaths(value.at(-1), [...at, value.length - 1]);
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => [[...at, key], ...fieldPaths(field, [...at, key])]);
}

function isPromised(root: Outline, path: JsonPath): boolean {
  const below = (outline: Outline | undefined, step: string | number): Outline | undefined =>
    typeof step === 'number' ? outline?.items : (getOwn(outline?.fields, step) ?? outline?.members);
  return path.reduce(below, root)?.promised !== undefined;
}

function holdsData(value: JsonValue | undefined): boolean {
  return isJsonObject(value) ? Object.values(value).some(holdsData) : value !== undefined && value !== null;
}

function directionsFor(conversion: Conversion, { apiVersion }: KubeObject): Direction[] {
  const [own, storage] = [conversion.for, conversion.storage].map(apiVersionOf);
  if (apiVersion === own) return ['toStorage', 'fromStorage'];
  if (apiVersion === storage) return ['fromStorage', 'toStorage'];
  throw new Error(`This conversion is between ${own} and ${storage}, but the object's apiVersion is ${apiVersion}.`);
}

/** A copy as it would cross the wire. The API server drops empty labels and annotations. */
function asSent(object: unknown): KubeObject {
  const copy = parseJson(encodeJson(object)) as KubeObject;
  const metadata = { ...copy.metadata };
  for (const key of ['labels', 'annotations'] as const) {
    if (Object.keys(metadata[key] ?? {}).length === 0) delete metadata[key];
  }
  return { ...copy, metadata };
}
