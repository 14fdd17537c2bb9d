// The server validates a CRD in an internal form, and its errors spell paths in that form.
import type { FieldError } from '../field-error.js';
import { equalJson, type JsonPath } from '../../core/json.js';
import type { DecodedVersion } from './decode.js';

/** The parts of a version that move up to `spec` when all versions agree on them, with their names there. */
const SHARED_NAMES = {
  schema: 'validation',
  subresources: 'subresources',
  additionalPrinterColumns: 'additionalPrinterColumns',
  selectableFields: 'selectableFields',
} as const;

export type SharedPart = keyof typeof SHARED_NAMES;

export function sharedParts(versions: DecodedVersion[]): Set<SharedPart> {
  const parts = Object.keys(SHARED_NAMES) as SharedPart[];
  return new Set(
    parts.filter((part) => versions.slice(1).every((other) => equalJson(other[part], versions[0]![part]))),
  );
}

/** `.properties[spec].items.default.name`, from the steps below `openAPIV3Schema`. */
function schemaSpelling(steps: JsonPath): string {
  let spelling = '';
  let isInDefault = false;
  for (let i = 0; i < steps.length; i++) {
    const step = steps[i]!;
    spelling += typeof step === 'number' ? `[${step}]` : `.${step}`;
    isInDefault ||= step === 'default';
    if (step === 'properties' && !isInDefault && i + 1 < steps.length) spelling += `[${steps[++i]}]`;
  }
  return spelling;
}

export function withServerSpelling(error: FieldError, shared: ReadonlySet<SharedPart>): FieldError {
  let { path } = error;
  const [, , , part, root, ...below] = error.segments;
  if (root === 'openAPIV3Schema' && !path.endsWith(`].schema.${root}`)) {
    path = path.slice(0, path.indexOf(root) + root.length) + schemaSpelling(below);
  }
  if (part === 'additionalPrinterColumns') path = path.replace(/jsonPath$/, 'JSONPath');
  if (shared.has(part as SharedPart)) {
    path = path.replace(/^spec\.versions\[\d+\]\.\w+/, `spec.${SHARED_NAMES[part as SharedPart]}`);
  }
  path = path.replace(/^spec\.conversion\.webhook\.(clientConfig)?/, (_, isClient) =>
    isClient ? 'spec.conversion.webhookClientConfig' : 'spec.conversion.',
  );
  return { ...error, path };
}
