// Somebody else's CRD as a source.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { isJsonObject, setOwn, type JsonObject } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import type { Api } from '../../model/api.js';

/** Keys whose values are users' data, in which a null means something. */
const HOLDS_DATA = new Set(['default', 'example', 'enum']);

/** `manifest` must be a CRD that the server accepts. */
export function apiOfManifest(manifest: Document): Api {
  const crd = withoutNulls(manifest.value, false) as CustomResourceDefinition;
  const { names } = crd.spec;
  names.singular ||= names.kind.toLowerCase();
  names.listKind ||= `${names.kind}List`;
  return { crd, ours: false, locate: (path) => manifest.locate(path, 'key') };
}

/** The server reads a null keyword, such as a bare `required:` in YAML, as an absent one. */
function withoutNulls(value: unknown, isFieldMap: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item ?? {}, false));
  if (!isJsonObject(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const child = value[key];
    if (isFieldMap) setOwn<unknown>(copy, key, withoutNulls(child ?? {}, false));
    else if (child !== null)
      setOwn<unknown>(copy, key, HOLDS_DATA.has(key) ? child : withoutNulls(child, key === 'properties'));
  }
  return copy;
}
