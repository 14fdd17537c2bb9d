import { isJsonObject } from '../../core/json.js';

interface MaybeSecret {
  apiVersion?: unknown;
  kind?: unknown;
  data?: object;
  stringData?: unknown;
}

/**
 * A Secret with its `stringData` moved into `data`. The server would do that only after noting who owns what, so that
 * no later apply could remove a key. `encode` gives a value's stored form.
 */
export function withSecretData<T extends MaybeSecret>(object: T, encode = encodeSecretValue): T {
  const { stringData, ...rest } = object;
  if (object.apiVersion !== 'v1' || object.kind !== 'Secret' || !isJsonObject(stringData)) return object;
  const entries = Object.entries(stringData).filter(([, value]) => value !== undefined);
  const data = { ...object.data, ...Object.fromEntries(entries.map(([key, value]) => [key, encode(value)])) };
  return { ...rest, data } as T;
}

/** What is not text is left for the server to refuse. */
export function encodeSecretValue(value: unknown): unknown {
  return typeof value === 'string' ? Buffer.from(value).toString('base64') : value;
}
