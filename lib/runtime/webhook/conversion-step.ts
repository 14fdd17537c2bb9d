// Runs one direction of one conversion on one object.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { KubeObject } from '../meta.js';
import type { Outline } from '../outline.js';
import { apiVersionOf, type Resource } from '../resource.js';
import { convertPruned } from './conversion-pruned.js';
import type { Conversion } from './define.js';
import { causeOf } from './review.js';

export type Direction = 'toStorage' | 'fromStorage';

/** For a descriptor without an outline: a `spec` stands in only if the handler trips on the lack of one. */
const UNKNOWN_OUTLINE: Outline = { hasArms: true, fields: { spec: { nullable: true, fields: {} } } };

const outlines = new WeakMap<Resource, Outline>();

export async function outlineOf(resource: Resource): Promise<Outline> {
  if (!outlines.has(resource)) outlines.set(resource, (await resource.outline?.())?.outline ?? UNKNOWN_OUTLINE);
  return outlines.get(resource)!;
}

/** May edit `object`. */
export async function convertOnce(
  conversion: Conversion,
  direction: Direction,
  object: KubeObject,
): Promise<KubeObject> {
  const [source, target] =
    direction === 'toStorage' ? [conversion.for, conversion.storage] : [conversion.storage, conversion.for];
  const handler = async (input: JsonObject): Promise<JsonObject> => {
    const result: unknown = await conversion[direction](input as unknown as KubeObject);
    if (!isJsonObject(result)) throw new Error(`${direction} must return an object.`);
    const { labels, annotations } = { ...(input.metadata as JsonObject), ...(result.metadata as JsonObject) };
    return { ...result, metadata: { labels, annotations } as JsonObject };
  };
  const identity = { ...object.metadata, labels: undefined, annotations: undefined };
  try {
    const from = outlines.get(source) ?? (await outlineOf(source));
    const to = outlines.get(target) ?? (await outlineOf(target));
    const result = await convertPruned(object as unknown as JsonObject, from, to, handler);
    const metadata = { ...identity, ...(result.metadata as object) };
    return { ...result, apiVersion: apiVersionOf(target), kind: target.kind, metadata } as unknown as KubeObject;
  } catch (cause) {
    const name = [identity.namespace, identity.name].filter(Boolean).join('/');
    throw new Error(`${target.kind} "${name}" could not become ${target.version}: ${causeOf(cause)}`, { cause });
  }
}
