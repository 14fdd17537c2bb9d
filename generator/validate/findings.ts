// The validator's errors, placed in their files.
import { valueAt } from '../../lib/core/path.js';
import { dottedPath, NO_PATH, type FieldError } from '../../lib/validator/field-error.js';
import type { Document } from '../files/documents.js';
import { isCrd } from '../files/manifests.js';
import { error, type Diagnostic } from '../model/diagnostic.js';
import { booleanWordHint } from './boolean-words.js';
import { qualifiedKind, type Identity } from './identity.js';

export interface Finding extends Diagnostic {
  /** The field as the server spells it, which is `<nil>` where it names none. */
  path: string;
  /** The server's reason, and the way to the value. Absent where the fault is not in a field. */
  cause?: Pick<FieldError, 'type' | 'segments'>;
}

/** An unknown kind that is spelled nearly as a known one. */
export interface NearMiss {
  finding: Finding;
  /** Whether no cluster can serve the kind as it is written. */
  isCertain: boolean;
}

export function unknownKind(document: Document, identity: Identity, hint: string | undefined): Finding {
  const message = `no CRD is known for ${qualifiedKind(identity)}`;
  return { ...error('unknown-kind', document.locate(['kind']), message, hint), path: 'kind' };
}

export function withoutField(diagnostic: Diagnostic): Finding {
  return { ...diagnostic, path: NO_PATH };
}

/** A resource's messages follow the field's name. A CRD's stand alone, as its paths are too long to read. */
export function findingOf({ path, segments, type, message, hint }: FieldError, document: Document): Finding {
  const isUnknown = type === 'UnknownField';
  const value = valueAt(document.value, segments);
  const isScalar = value !== undefined && typeof value !== 'object';
  const at = document.locate(segments, !isUnknown && isScalar ? 'value' : 'key');
  const fix = booleanWordHint(document, segments) ?? hint;
  const named = segments.length === 0 ? message : `${dottedPath(segments)}: ${message}`;
  const cause = { type, segments };
  if (isUnknown) return { ...error('unknown-field', at, named, fix), path, cause };
  if (!isCrd(document.value)) return { ...error('invalid-resource', at, named, fix), path, cause };
  return { ...error('invalid-definition', at, message, fix), path, cause };
}
