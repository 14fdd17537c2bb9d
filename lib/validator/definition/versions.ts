// A version's name, warning, columns, scale paths and selectable fields.
import type { PrinterColumn, ScaleSubresource, Schema } from '../crd.js';
import { shown } from '../../core/words.js';
import { fieldError, forbidden, invalid, notSupported, required, type FieldError } from '../field-error.js';
import type { JsonPath } from '../../core/json.js';
import { dns1035LabelProblem } from '../names.js';
import { resolveFieldPath } from '../schema/field-path.js';
import type { DecodedVersion } from './decode.js';
import { checkName } from './names.js';
import type { SharedPart } from './spelling.js';
import { FIRST_VERSION, minorVersion } from '../versions.js';

const COLUMN_TYPES = ['boolean', 'date', 'integer', 'number', 'string'];
const COLUMN_FORMATS = ['byte', 'date', 'date-time', 'double', 'float', 'int32', 'int64', 'password'];
const MAX_WARNING_BYTES = 256;
const MAX_SELECTABLE_FIELDS = 8;

export function* checkVersionList(versions: DecodedVersion[]): Generator<FieldError> {
  const at = ['spec', 'versions'];
  const seen = new Set<string>();
  for (const [i, { name = '' }] of versions.entries()) {
    yield* checkName([...at, i, 'name'], 'version', name, dns1035LabelProblem);
    if (seen.has(name)) yield { ...invalid(at, `the version ${name} is listed twice`), segments: [...at, i, 'name'] };
    seen.add(name);
  }
  const stored = versions.filter(({ storage }) => storage).length;
  if (stored !== 1) yield invalid(at, `exactly one version must be the storage version, not ${stored}`);
}

export function* checkWarning({ deprecated, deprecationWarning }: DecodedVersion, at: JsonPath): Generator<FieldError> {
  if (deprecationWarning === undefined) return;
  const bytes = Buffer.byteLength(deprecationWarning);
  if (!deprecated) yield invalid(at, 'only a deprecated version can have a deprecation warning');
  else if (bytes === 0 || bytes > MAX_WARNING_BYTES) {
    yield invalid(at, `the deprecation warning must have from 1 to ${MAX_WARNING_BYTES} bytes, not ${bytes}`);
  } else if (/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(deprecationWarning)) {
    yield invalid(at, 'the deprecation warning must be one line of printable characters');
  }
}

export function* checkColumn(column: Partial<PrinterColumn>, at: JsonPath): Generator<FieldError> {
  const { name, type, format, jsonPath } = column;
  const notOneOf = (field: string, value: string, choices: string[]): FieldError => ({
    ...notSupported([...at, field], value, choices),
    type: 'FieldValueInvalid',
  });
  if (!name) yield required([...at, 'name'], 'a column needs a name');
  if (!type) yield required([...at, 'type'], `a column needs a type: ${COLUMN_TYPES.join(', ')}`);
  else if (!COLUMN_TYPES.includes(type)) yield notOneOf('type', type, COLUMN_TYPES);
  if (format && !COLUMN_FORMATS.includes(format)) yield notOneOf('format', format, COLUMN_FORMATS);
  if (!jsonPath) yield required([...at, 'jsonPath'], 'a column needs a path');
  else if (!jsonPath.startsWith('.')) {
    yield invalid([...at, 'jsonPath'], `the column's path ${shown(jsonPath)} must start with a dot`);
  }
}

export function* checkScale(scale: Partial<ScaleSubresource>, at: JsonPath): Generator<FieldError> {
  const roots = {
    specReplicasPath: ['.spec.'],
    statusReplicasPath: ['.status.'],
    labelSelectorPath: ['.spec.', '.status.'],
  };
  for (const field of Object.keys(roots) as (keyof typeof roots)[]) {
    const path = scale[field];
    if (!path && field !== 'labelSelectorPath') yield required([...at, field], `${field} is required`);
    if (path && !roots[field].some((root) => path.startsWith(root))) {
      yield invalid([...at, field], `${field} must start with ${roots[field].join(' or ')}, unlike ${shown(path)}`);
    }
  }
}

function selectableProblem(path: string, schema: Schema): { problem: string; hint?: string | undefined } | undefined {
  const resolved = resolveFieldPath(path, schema);
  if ('problem' in resolved) return resolved;
  if (resolved.usesBrackets) return { problem: 'cannot have brackets' };
  if (resolved.steps[0] === 'metadata') return { problem: 'cannot be in metadata' };
  const isScalar = ['string', 'boolean', 'integer'].includes(resolved.target?.type ?? '');
  return isScalar ? undefined : { problem: 'must be a string, a boolean or an integer' };
}

/** The server looks for the schema only where it has put the selectable fields: on the version, or on the CRD. */
export function* checkSharing(shared: ReadonlySet<SharedPart>, at: JsonPath): Generator<FieldError> {
  if (shared.has('schema') && !shared.has('selectableFields')) {
    const message = 'the server refuses versions that all have one schema but differ in their selectable fields';
    yield invalid(at, message, 'Make the same fields selectable in each, or let the schemas differ in a description.');
  } else if (!shared.has('schema') && shared.has('selectableFields')) {
    const message = 'the server refuses versions that all have the same selectable fields but differ in their schemas';
    yield invalid(at, message, 'In one version, list the selectable fields in another order, or leave one out.');
  }
}

export function* checkSelectableFields(
  { selectableFields = [], schema }: DecodedVersion,
  at: JsonPath,
  kubernetesVersion: string | undefined,
): Generator<FieldError> {
  if (selectableFields.length === 0 || !schema?.openAPIV3Schema) return;
  if (minorVersion(kubernetesVersion) < FIRST_VERSION.selectableFields) {
    const message = `Kubernetes ${kubernetesVersion} drops selectable fields, which need 1.${FIRST_VERSION.selectableFields}`;
    return yield forbidden(at, message, 'Raise kubernetesVersion, or select by a label.');
  }
  const seen = new Set<string>();
  for (const [i, { jsonPath }] of selectableFields.entries()) {
    const pathAt = [...at, i, 'jsonPath'];
    const found = jsonPath ? selectableProblem(jsonPath, schema.openAPIV3Schema) : undefined;
    if (!jsonPath) yield required(pathAt, 'a selectable field needs a path');
    else if (found) yield invalid(pathAt, `the selectable field ${shown(jsonPath)} ${found.problem}`, found.hint);
    else if (seen.has(jsonPath)) yield fieldError('FieldValueDuplicate', pathAt, `${jsonPath} is selectable already`);
    else seen.add(jsonPath);
  }
  if (seen.size <= MAX_SELECTABLE_FIELDS) return;
  const message = `a version can have at most ${MAX_SELECTABLE_FIELDS} selectable fields, not ${seen.size}`;
  yield fieldError('FieldValueTooMany', at, message);
}
