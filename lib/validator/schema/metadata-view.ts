import type { Schema } from '../crd.js';
import { getOwn } from '../../core/json.js';

const RULES = 'x-kubernetes-validations';

/**
 * The schema that rules in a resource's `metadata` are compiled against. Unless the resource declares all four of
 * `apiVersion`, `kind`, `name` and `generateName`, the server puts two unbounded names in place of what it declares.
 */
export function metadataView(resource: Schema): Schema | undefined {
  const metadata = getOwn(resource.properties, 'metadata');
  const [name, generateName] = [getOwn(metadata?.properties, 'name'), getOwn(metadata?.properties, 'generateName')];
  const four = [getOwn(resource.properties, 'apiVersion'), getOwn(resource.properties, 'kind'), name, generateName];
  if (!metadata || four.every((field) => field?.type === 'string')) return metadata;
  const asText = (field: Schema | undefined): Schema => ({ type: 'string', [RULES]: field?.[RULES] });
  const properties = { name: asText(name), generateName: asText(generateName) };
  return { type: 'object', properties, [RULES]: metadata[RULES] };
}
