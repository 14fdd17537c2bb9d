// Answers ConversionReviews.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { KubeObject } from '../meta.js';
import { apiVersionOf } from '../resource.js';
import type { Conversion } from './define.js';
import { BadRequestError, causeOf, type Call, type Route } from './review.js';

/** The API server sends a whole list in one review. */
const MAX_CONVERSION_BYTES = 128 * 1024 * 1024;
const CONVERSION_TIMEOUT_SECONDS = 30;

export type Direction = 'toStorage' | 'fromStorage';

/** `conversions` are all of one kind. */
export function conversionRoute(conversions: Conversion[]): Route {
  for (const conversion of conversions) wayToStorage(conversions, apiVersionOf(conversion.for));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'ConversionReview',
    maxBodyBytes: MAX_CONVERSION_BYTES,
    timeoutSeconds: CONVERSION_TIMEOUT_SECONDS,
    answer: (request, call) => answer(conversions, request, call),
  };
}

async function answer(conversions: Conversion[], review: JsonObject, call: Call): Promise<object> {
  const { objects, desiredAPIVersion: desired } = review;
  if (typeof desired !== 'string' || !Array.isArray(objects) || !objects.every(isKubeObject)) {
    throw new BadRequestError(400, 'The request must have a desiredAPIVersion, and objects with metadata.');
  }
  try {
    const convertedObjects: KubeObject[] = [];
    await call.withinDeadline(async () => {
      for (const object of objects as unknown as KubeObject[]) {
        call.signal.throwIfAborted();
        convertedObjects.push(await convert(conversions, object, desired));
      }
    });
    return { result: { status: 'Success' }, convertedObjects };
  } catch (error) {
    call.log.error('The conversion failed', { error, desired });
    return { result: { status: 'Failure', message: causeOf(error) } };
  }
}

function isKubeObject(value: unknown): boolean {
  return isJsonObject(value) && typeof value.apiVersion === 'string' && isJsonObject(value.metadata);
}

/** One step, or several where the storage version has moved and older conversions still name the former one. */
function wayToStorage(conversions: Conversion[], apiVersion: string): { steps: Conversion[]; end: string } {
  const steps: Conversion[] = [];
  for (let end = apiVersion; ;) {
    const [step, second] = conversions.filter((conversion) => apiVersionOf(conversion.for) === end);
    if (!step) return { steps, end };
    if (second) throw new Error(`There are two conversions for ${step.for.kind} ${end}.`);
    if (steps.includes(step)) {
      throw new Error(`The conversions of ${step.for.kind} go in a circle at ${end}. The storage version needs none.`);
    }
    steps.push(step);
    end = apiVersionOf(step.storage);
  }
}

async function convert(conversions: Conversion[], object: KubeObject, desired: string): Promise<KubeObject> {
  const up = wayToStorage(conversions, object.apiVersion);
  const down = wayToStorage(conversions, desired);
  if (up.end !== down.end) throw new Error(`No conversion leads from ${object.apiVersion} to ${desired}.`);

  let converted = object;
  for (const step of up.steps) {
    if (!down.steps.includes(step)) converted = await convertOnce(step, 'toStorage', converted);
  }
  for (const step of down.steps.toReversed()) {
    if (!up.steps.includes(step)) converted = await convertOnce(step, 'fromStorage', converted);
  }
  return converted;
}

/** The handler may edit `object`. */
export async function convertOnce(
  conversion: Conversion,
  direction: Direction,
  object: KubeObject,
): Promise<KubeObject> {
  const target = direction === 'toStorage' ? conversion.storage : conversion.for;
  const identity = { ...object.metadata };
  try {
    const result: unknown = await conversion[direction](object);
    if (!isJsonObject(result)) throw new Error(`${direction} must return an object.`);
    const { labels, annotations } = { ...object.metadata, ...(result.metadata as object | undefined) };
    const metadata = { ...identity, labels, annotations };
    return { ...result, apiVersion: apiVersionOf(target), kind: target.kind, metadata };
  } catch (cause) {
    const name = [identity.namespace, identity.name].filter(Boolean).join('/');
    throw new Error(`${target.kind} "${name}" could not become ${target.version}: ${causeOf(cause)}`, { cause });
  }
}
