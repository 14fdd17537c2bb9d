// What the server would refuse, at the source's line.
import type { FieldError } from '../../validator/field-error.js';
import { validateDefinition } from '../../validator/index.js';
import { isJsonObject, type JsonPath } from '../../validator/json.js';
import { error, type Diagnostic, type SourceLocation } from '../model/diagnostic.js';
import type { LoweredSchema } from '../model/schema.js';
import { fieldPathOf, siteAt } from '../model/walk.js';

/** `crd` may be anything that calls itself a CRD. */
export function serverRefusals(
  crd: unknown,
  locate: (path: JsonPath) => SourceLocation,
  kubernetesVersion: string,
): Diagnostic[] {
  return validateDefinition(crd, { kubernetesVersion }).map((refusal) =>
    described(refusal, crd, locate(refusal.segments)),
  );
}

function described({ segments, path, message, hint }: FieldError, crd: unknown, at: SourceLocation): Diagnostic {
  const root = segments[4] === 'openAPIV3Schema' ? valueAt(crd, segments.slice(0, 5)) : undefined;
  if (!isJsonObject(root)) return error('invalid-crd', at, `the server refuses ${path}: ${message}`, hint);

  const { site, rest } = siteAt(root as LoweredSchema, segments.slice(5));
  const field = fieldPathOf(site);
  switch (rest[0]) {
    case 'x-kubernetes-validations':
      return error('invalid-rule', at, `the server refuses a rule on ${field}: ${message}`, hint);
    case 'default':
      return error(
        'invalid-default',
        at,
        `the server refuses the default of ${[field, ...rest.slice(1)].join('.')}: ${message}`,
        hint,
      );
    case 'pattern':
      return error('invalid-pattern', at, `the server refuses the pattern of ${field}: ${message}`, hint);
    default:
      return error(
        'invalid-crd',
        at,
        `the server refuses ${rest.join('.') || 'the schema'} of ${field}: ${message}`,
        hint,
      );
  }
}

function valueAt(value: unknown, path: JsonPath): unknown {
  return path.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], value);
}
