// The server's verdict on a CRD.
import { isJsonObject } from '../../core/json.js';
import { received, withApplyErrors } from '../apply/index.js';
import { DEFINITION_TYPE } from '../apply/merge-type.js';
import type { WriteMode } from '../apply/mode.js';
import { checkLimits } from '../limits.js';
import { minorVersion } from '../versions.js';
import { invalid, notSupported, required, type FieldError } from '../field-error.js';
import { checkConversion } from './conversion.js';
import { decodeDefinition, type DecodedCrd, type DecodedVersion } from './decode.js';
import { checkNames } from './names.js';
import { checkSchema } from './schema.js';
import { sharedParts, withServerSpelling, type SharedPart } from './spelling.js';
import { checkUpdate } from './update.js';
import {
  checkColumn,
  checkScale,
  checkSelectableFields,
  checkSharing,
  checkVersionList,
  checkWarning,
} from './versions.js';

/** Which server `validateDefinition` speaks for, and what is installed there. */
export interface DefinitionOptions {
  /** The oldest server that the CRD must work on, such as `1.30`. The default is 1.34. */
  kubernetesVersion?: string | undefined;
  /** The installed CRD, which makes this an update. */
  old?: unknown;
  /** How the CRD is sent. The default is `create`. */
  as?: WriteMode | undefined;
}

const TYPE_FIELDS = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' } as const;

function* checkTypeFields(crd: DecodedCrd): Generator<FieldError> {
  for (const field of ['apiVersion', 'kind'] as const) {
    if (crd[field] !== TYPE_FIELDS[field]) yield notSupported([field], crd[field], [TYPE_FIELDS[field]]);
  }
}

/** A part that all versions share is checked once, in the first. */
function* checkVersions(
  versions: DecodedVersion[],
  shared: ReadonlySet<SharedPart>,
  { kubernetesVersion }: DefinitionOptions,
): Generator<FieldError> {
  yield* checkVersionList(versions);
  for (const [i, version] of versions.entries()) {
    const at = ['spec', 'versions', i];
    const isOwn = (part: SharedPart): boolean => i === 0 || !shared.has(part);
    const { schema, subresources, additionalPrinterColumns: columns = [] } = version;
    yield* checkWarning(version, [...at, 'deprecationWarning']);
    if (schema?.openAPIV3Schema && isOwn('schema')) {
      const hasStatus = (shared.has('schema') ? versions : [version]).some((user) => user.subresources?.status);
      yield* checkSchema(schema.openAPIV3Schema, [...at, 'schema', 'openAPIV3Schema'], {
        hasStatus,
        kubernetesVersion,
      });
    }
    if (subresources?.scale && isOwn('subresources')) {
      yield* checkScale(subresources.scale, [...at, 'subresources', 'scale']);
    }
    if (isOwn('additionalPrinterColumns')) {
      for (const [j, column] of columns.entries()) yield* checkColumn(column, [...at, 'additionalPrinterColumns', j]);
    }
    if (isOwn('selectableFields') && version.selectableFields) yield* checkSharing(shared, [...at, 'selectableFields']);
    if (isOwn('selectableFields') || isOwn('schema')) {
      yield* checkSelectableFields(version, [...at, 'selectableFields'], kubernetesVersion);
    }
  }
}

function* checkDecoded(crd: DecodedCrd, options: DefinitionOptions): Generator<FieldError> {
  const { versions = [], conversion, preserveUnknownFields } = crd.spec ?? {};
  const shared = sharedParts(versions);
  yield* checkNames(crd);
  if (preserveUnknownFields) {
    const hint = "Set x-kubernetes-preserve-unknown-fields: true in each version's schema instead.";
    yield invalid(['spec', 'preserveUnknownFields'], 'preserveUnknownFields cannot be true', hint);
  }
  for (const [i, { schema }] of versions.entries()) {
    if (schema?.openAPIV3Schema) continue;
    yield required(['spec', 'versions', i, 'schema', 'openAPIV3Schema'], 'each version needs a schema');
  }
  for (const error of checkVersions(versions, shared, options)) yield withServerSpelling(error, shared);
  for (const error of conversion ? checkConversion(conversion) : []) yield withServerSpelling(error, shared);
  if (options.old !== undefined) yield* checkUpdate(crd, decodeDefinition(options.old).crd);
}

function errorsOf(crd: unknown, options: DefinitionOptions): FieldError[] {
  const { crd: decoded, errors } = decodeDefinition(crd);
  const isUnreadable = errors.some(({ type }) => type !== 'UnknownField');
  if (isUnreadable && Object.keys(decoded).length === 0) return errors;
  const typeErrors = [...checkTypeFields(decoded)];
  if (typeErrors.length > 0) return typeErrors;
  if (!isUnreadable) return errors.concat([...checkDecoded(decoded, options)]);
  const shared = sharedParts(decoded.spec?.versions ?? []);
  return errors.map((error) => (error.type === 'FieldValueForbidden' ? withServerSpelling(error, shared) : error));
}

/** A CRD's messages are shown without their long paths, so each must say what it is about. */
function withSubject(error: FieldError): FieldError {
  if (!/^(?:must|is|cannot) /.test(error.message)) return error;
  const subject = error.segments.findLast((step) => typeof step === 'string') ?? 'a CRD';
  return { ...error, message: `${subject} ${error.message}` };
}

/**
 * Why the server would refuse `crd`, under kubectl's strict field validation. It takes any value, and gives an empty
 * list for a CRD that the server accepts.
 */
export function validateDefinition(crd: unknown, options: DefinitionOptions = {}): FieldError[] {
  const { as, old, kubernetesVersion } = options;
  if (!as || !isJsonObject(crd) || checkLimits(crd)) return errorsOf(crd, options).map(withSubject);
  const applying = {
    as,
    type: () => DEFINITION_TYPE,
    isBuiltIn: true,
    isNamespaced: false,
    minor: minorVersion(kubernetesVersion),
  };
  // Nothing of the installed CRD is merged in, so it matters only whether there is one.
  const sent = received(crd, { ...applying, old: old === undefined ? undefined : {} });
  return withApplyErrors(errorsOf(sent.object, options), sent.errors).map(withSubject);
}
