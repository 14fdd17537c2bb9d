// Answers ConversionReviews.
import { setImmediate } from 'node:timers/promises';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { KubeObject } from '../meta.js';
import { apiVersionOf } from '../resource.js';
import { decode, decodeBatch, encode, encodeBatch } from './conversion-codec.js';
import { convertOnce, type Direction } from './conversion-step.js';
import type { Conversion } from './define.js';
import { BadRequestError, causeOf, type Call, type Route } from './review.js';

/** The API server sends a whole list in one review. */
const MAX_CONVERSION_BYTES = 128 * 1024 * 1024;
const CONVERSION_TIMEOUT_SECONDS = 30;
const MALFORMED = 'The request must have a desiredAPIVersion, and objects with metadata.';

interface Step {
  conversion: Conversion;
  direction: Direction;
}

/** `conversions` are all of one kind. */
export function conversionRoute(conversions: Conversion[]): Route {
  conversions.forEach((conversion, index) => refuseSecondWay(conversion, conversions.slice(0, index)));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'ConversionReview',
    maxBodyBytes: MAX_CONVERSION_BYTES,
    timeoutSeconds: CONVERSION_TIMEOUT_SECONDS,
    codec: { decode, encode },
    answer: (request, call) => answer(conversions, request, call),
  };
}

/** Two ways between a pair of versions could give two answers. */
function refuseSecondWay(conversion: Conversion, others: Conversion[]): void {
  const [from, to] = [apiVersionOf(conversion.for), apiVersionOf(conversion.storage)];
  const way = wayBetween(others, from, to);
  if (!way) return;
  const { kind } = conversion.for;
  if (way.length === 1 && way[0]!.direction === 'toStorage') {
    throw new Error(`There are two conversions for ${kind} ${from}.`);
  }
  throw new Error(`The conversions of ${kind} go in a circle: ${from} and ${to} are linked already.`);
}

function wayBetween(conversions: Conversion[], from: string, to: string): Step[] | undefined {
  const ways = new Map<string, Step[]>([[from, []]]);
  for (const [version, way] of ways) {
    for (const conversion of conversions) {
      const [own, storage] = [apiVersionOf(conversion.for), apiVersionOf(conversion.storage)];
      if (version === own && !ways.has(storage)) ways.set(storage, [...way, { conversion, direction: 'toStorage' }]);
      if (version === storage && !ways.has(own)) ways.set(own, [...way, { conversion, direction: 'fromStorage' }]);
    }
  }
  return ways.get(to);
}

async function answer(conversions: Conversion[], review: JsonObject, call: Call): Promise<object> {
  const { objects, desiredAPIVersion: desired } = review;
  if (typeof desired !== 'string' || !Array.isArray(objects)) throw new BadRequestError(400, MALFORMED);
  const ways = new Map<string, Step[]>();
  const wayFrom = (version: string): Step[] => {
    const way = ways.get(version) ?? wayBetween(conversions, version, desired);
    if (!way) throw new Error(`No conversion leads from ${version} to ${desired}.`);
    ways.set(version, way);
    return way;
  };
  try {
    const convertedObjects: Buffer[] = [];
    await call.withinDeadline(async () => {
      for (const [index, batch] of (objects as unknown as Buffer[]).entries()) {
        // A long review makes way for probes, leases and other reviews.
        if (index > 0) await setImmediate();
        const converted = objectsIn(batch);
        for (const [position, object] of converted.entries()) {
          call.signal.throwIfAborted();
          for (const { conversion, direction } of wayFrom(object.apiVersion)) {
            converted[position] = await convertOnce(conversion, direction, converted[position]!);
          }
        }
        convertedObjects.push(encodeBatch(converted, index));
      }
    });
    return { result: { status: 'Success' }, convertedObjects };
  } catch (error) {
    if (error instanceof BadRequestError) throw error;
    call.log.error('The conversion failed', { error, desired });
    return { result: { status: 'Failure', message: causeOf(error) } };
  }
}

function objectsIn(batch: Buffer): KubeObject[] {
  let values: unknown[];
  try {
    values = decodeBatch(batch);
  } catch {
    // The parser's message would quote the body, which may hold a secret.
    throw new BadRequestError(400, 'The body is not JSON.');
  }
  if (values.every(isKubeObject)) return values;
  throw new BadRequestError(400, MALFORMED);
}

function isKubeObject(value: unknown): value is KubeObject {
  return isJsonObject(value) && typeof value.apiVersion === 'string' && isJsonObject(value.metadata);
}
