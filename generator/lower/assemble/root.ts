// The root of a version's schema: the implied fields, and a status that is never required.
import { METADATA_FIELDS } from '../../model/metadata.js';
import { uncorrected } from '../../model/corrections.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import type { ResourceHeader } from '../../model/resource.js';
import { locationOf, NOTES, type LoweredSchema } from '../../model/schema.js';
import { allows, fieldPathOf, sitesOf } from '../../model/walk.js';

/** The server takes constraints on these fields of the root's metadata, and on no others. */
const CONSTRAINABLE = ['name', 'generateName'];
/** Every stored object has these, so requiring one asks for nothing. */
const ALWAYS_SET = ['name', 'uid', 'resourceVersion', 'generation', 'creationTimestamp'];
const DESCRIBES_ONLY = new Set([
  ...['type', 'format', 'nullable', 'title', 'description', 'example', 'properties', 'additionalProperties', 'items'],
  ...[
    'x-kubernetes-preserve-unknown-fields',
    'x-kubernetes-list-type',
    'x-kubernetes-list-map-keys',
    'x-kubernetes-map-type',
  ],
]);

export function completeRoot(root: LoweredSchema, header: ResourceHeader, diagnostics: Diagnostic[]): LoweredSchema {
  const { apiVersion, kind, metadata, ...fields } = root.properties ?? {};
  const required = root.required?.filter((name) => name !== 'status' || allows(root, 'required-status'));
  const implied = {
    apiVersion: typeField('apiVersion', apiVersion, header, diagnostics),
    kind: typeField('kind', kind, header, diagnostics),
    metadata: rootMetadata(metadata, header, diagnostics),
  };
  // A root that is a map cannot declare fields; the server knows the implied ones anyway.
  const properties = root.additionalProperties === undefined ? { ...implied, ...fields } : root.properties;
  return { ...root, type: root.type ?? 'object', properties, required: required?.length ? required : undefined };
}

/** The server checks `apiVersion` and `kind` itself, so a literal type for one only has to agree with the header. */
function typeField(
  name: 'apiVersion' | 'kind',
  declared: LoweredSchema | undefined,
  header: ResourceHeader,
  diagnostics: Diagnostic[],
): LoweredSchema {
  if (declared && ((declared.type ?? 'string') !== 'string' || declared.enum?.includes(header[name]) === false)) {
    const message = `the type of the ${name} field does not allow "${header[name]}"`;
    diagnostics.push(error('implied-field', locationOf(declared), message, 'Remove the field: it is implied.'));
  }
  return { type: 'string' };
}

function rootMetadata(
  declared: LoweredSchema | undefined,
  header: ResourceHeader,
  diagnostics: Diagnostic[],
): LoweredSchema {
  if (!declared || declared[NOTES]?.builtIn) return { type: 'object' };
  const fields = Object.entries(declared.properties ?? {});
  const others = fields.filter(([name]) => !CONSTRAINABLE.includes(name));
  const hint = 'Constrain only name and generateName here, and check the rest in a validating webhook.';

  for (const [name, field] of others.filter(([name]) => !Object.hasOwn(METADATA_FIELDS, name))) {
    const message = `metadata.${name} is no field of Kubernetes' metadata, and the server would drop it`;
    diagnostics.push(error('root-metadata', locationOf(field), message, 'Move it to spec, or use an annotation.'));
  }
  const given = header.scope === 'Cluster' ? ALWAYS_SET : [...ALWAYS_SET, 'namespace'];
  const required = declared.required?.filter((name) => !given.includes(name));
  const rest = {
    ...declared,
    required: required?.length ? required : undefined,
    properties: Object.fromEntries(others),
  };
  for (const site of sitesOf({ properties: { metadata: rest } }).slice(1)) {
    // The server checks its own types, such as an owner reference, by itself.
    if (site.schema[NOTES]?.builtIn?.module === 'meta/v1') continue;
    const [keyword] =
      Object.entries(uncorrected(site.schema)).find(
        ([key, value]) => value !== undefined && !DESCRIBES_ONLY.has(key),
      ) ?? [];
    if (keyword === undefined) continue;
    const message = `the server cannot enforce ${keyword} on ${fieldPathOf(site)}`;
    diagnostics.push(error('root-metadata', locationOf(site.schema, keyword), message, hint));
  }

  const kept = fields.filter(([name]) => CONSTRAINABLE.includes(name));
  return {
    type: 'object',
    ...(kept.length > 0 && { properties: Object.fromEntries(kept) }),
    [NOTES]: { at: locationOf(declared), allow: declared[NOTES]?.allow },
  };
}
