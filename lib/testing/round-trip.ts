import { inspect } from 'node:util';
import { Pointer } from 'rfc6902';
import { parseJson } from '../core/json.js';
import { encodeJson } from '../runtime/client/json.js';
import type { KubeObject } from '../runtime/meta.js';
import { apiVersionOf, type InputOf, type Resource } from '../runtime/resource.js';
import { convertOnce, type Direction } from '../runtime/webhook/conversion.js';
import type { Conversion } from '../runtime/webhook/define.js';
import { patchBetween } from '../runtime/webhook/patch.js';

/**
 * Converts each object to the conversion's other version and back, and throws, naming each field, unless it is
 * as it was. Objects may be in either version. Give them with their defaults, as the API server would.
 */
export async function assertRoundTrip<R extends Resource, Storage extends Resource>(
  conversion: Conversion<R, Storage>,
  ...objects: [InputOf<R> | InputOf<Storage>, ...(InputOf<R> | InputOf<Storage>)[]]
): Promise<void> {
  for (const object of objects) {
    const before = asSent(object);
    let after = asSent(object);
    for (const direction of directionsFor(conversion, before)) {
      after = asSent(await convertOnce(conversion, direction, after));
    }
    const differences = patchBetween(before, after).map(({ path }) => {
      const [was, is] = [before, after].map((side) => inspect(Pointer.fromJSON(path).get(side), { depth: 8 }));
      return `  ${path}: ${was} became ${is}`;
    });
    if (differences.length > 0) {
      throw new Error(`A ${before.kind} of ${before.apiVersion} changed on a round trip:\n${differences.join('\n')}`);
    }
  }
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
