// A version's schema with the parts that the server implies written out, so that a search can treat it as any other.
import type { CrdVersion, CustomResourceDefinition, Schema } from '../../lib/validator/crd.js';
import { singularOf } from '../model/api.js';

const NAME_PATTERN = '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$';
const MAX_NAME_LENGTH = 253;
const HEADER = ['apiVersion', 'kind', 'metadata'];

/** The resource is named `<singular>-<suffix>` where its schema allows that. */
export function resourceSchema(crd: CustomResourceDefinition, version: CrdVersion, suffix: string): Schema {
  const { example: _example, default: _default, ...root } = version.schema.openAPIV3Schema;
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...fields } = root.properties ?? {};
  const declaredName = metadata?.properties?.name;
  const name: Schema = {
    example: `${singularOf(crd)}-${suffix}`,
    ...declaredName,
    type: 'string',
    allOf: [...(declaredName?.allOf ?? []), { pattern: NAME_PATTERN, maxLength: MAX_NAME_LENGTH }],
  };
  return {
    ...root,
    type: 'object',
    required: [...HEADER, ...(root.required ?? []).filter((key) => !HEADER.includes(key))],
    properties: {
      apiVersion: { type: 'string', enum: [`${crd.spec.group}/${version.name}`] },
      kind: { type: 'string', enum: [crd.spec.names.kind] },
      metadata: {
        type: 'object',
        required: ['name'],
        properties: { name, generateName: metadata?.properties?.generateName ?? { type: 'string' } },
      },
      ...fields,
    },
  };
}
