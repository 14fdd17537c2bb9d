// What the server would refuse, at the source's line.
import { valueAt } from '../../lib/core/path.js';
import { siteAt } from '../../lib/core/walk.js';
import { dottedPath, type FieldError } from '../../lib/validator/field-error.js';
import { validateDefinition } from '../../lib/validator/index.js';
import { isJsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { onEachServer, type Servers } from '../config/versions.js';
import { error, type Diagnostic, type SourceLocation } from '../model/diagnostic.js';
import type { LoweredSchema } from '../model/schema.js';
import { fieldPathOf } from '../model/walk.js';

/** `crd` may be anything that calls itself a CRD. */
export function serverRefusals(
  crd: unknown,
  locate: (path: JsonPath) => SourceLocation,
  servers: Servers,
): Diagnostic[] {
  const { errors } = onEachServer(servers, (kubernetesVersion) => ({
    errors: validateDefinition(crd, { kubernetesVersion }),
  }));
  return errors.map((refusal) => described(refusal, crd, locate(refusal.segments)));
}

function described({ segments, message, hint }: FieldError, crd: unknown, at: SourceLocation): Diagnostic {
  const root = segments[4] === 'openAPIV3Schema' ? valueAt(crd as JsonValue, segments.slice(0, 5)) : undefined;
  if (!isJsonObject(root)) return error('invalid-crd', at, `${dottedPath(segments)}: ${message}`, hint);

  const { site, rest } = siteAt(root as LoweredSchema, segments.slice(5));
  const cause = `${fieldPathOf(site)}: ${message}`;
  if (rest[0] === 'x-kubernetes-validations') return error('invalid-rule', at, cause, hint);
  if (rest[0] === 'pattern') return error('invalid-pattern', at, cause, hint);
  if (rest[0] !== 'default') return error('invalid-crd', at, cause, hint);
  const placed = rest.length > 1 ? `${cause} (at ${dottedPath(rest.slice(1))})` : cause;
  return error('invalid-default', at, placed, hint ?? 'Change the default, or the limit that it breaks.');
}
