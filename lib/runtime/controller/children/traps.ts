// Where a plain server-side apply would leave something behind, or be refused for what was left behind.
import { equalJson, isJsonObject, type JsonObject, type JsonPath } from '../../../core/json.js';
import { valueAt } from '../../../core/path.js';
import { ApiError, hasCode } from '../../client/errors.js';
import type { JsonPatchOperation } from '../../client/types.js';
import type { KubeObject, ManagedFieldsEntry } from '../../meta.js';
import { positionIn } from './child.js';
import { difference, fieldsOf, hasField, isEmpty, setOf, union, type FieldSet } from './field-sets.js';

/** Tools that make whole objects. The last stands for whoever wrote before any manager was recorded. */
const CREATORS = /^(kubectl(-create|-client-side-apply|-last-applied)?|helm|before-first-apply)$/;
/** Writes the patch that ends a clash. It must not keep what it wrote, or no apply could remove that. */
export const CLASH_MANAGER = 'crdgen-clash';
const POD_SPECS = [
  ['spec', 'template', 'spec'],
  ['spec', 'jobTemplate', 'spec', 'template', 'spec'],
];

export function entryOf(stored: KubeObject, manager: string): ManagedFieldsEntry | undefined {
  return stored.metadata.managedFields?.find(
    (entry) => entry.manager === manager && entry.operation === 'Apply' && !entry.subresource,
  );
}

/**
 * An apply removes a field only if its manager is the sole owner. These are the records under which it removes all
 * that it should, or `undefined` if the present ones will do. `inherits` takes all that the object was made with.
 */
export function reassigned(
  stored: KubeObject,
  wanted: JsonObject,
  manager: string,
  inherits: boolean,
): ManagedFieldsEntry[] | undefined {
  const { managedFields = [], ownerReferences = [] } = stored.metadata;
  const own = entryOf(stored, manager);
  const ownerPath = ['metadata', 'ownerReferences', ownerReferences.findIndex(({ controller }) => controller)];
  const isPredecessor = (entry: ManagedFieldsEntry): boolean =>
    entry !== own &&
    !entry.subresource &&
    (entry.manager === manager ||
      CREATORS.test(entry.manager ?? '') ||
      (entry.operation === 'Update' && hasField(fieldsOf(entry), stored, ownerPath)));

  if (!own) {
    const predecessors = inherits ? managedFields.filter(isPredecessor) : [];
    if (predecessors.length === 0) return undefined;
    const { apiVersion } = predecessors[0]!;
    const fieldsV1 = predecessors.map(fieldsOf).reduce(union);
    const entry = { manager, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
    return [...managedFields.filter((other) => !isPredecessor(other)), entry];
  }
  const ours = strays(stored, wanted, own).reduce(union, fieldsOf(own));
  const entries = managedFields.flatMap((entry) => {
    if (entry === own) return { ...entry, fieldsV1: ours };
    if (entry.manager === CLASH_MANAGER) return [];
    const fieldsV1 = isPredecessor(entry) ? difference(fieldsOf(entry), ours) : fieldsOf(entry);
    return isEmpty(fieldsV1) ? [] : { ...entry, fieldsV1 };
  });
  return equalJson(entries, managedFields) ? undefined : entries;
}

/** Fields that the server derived from ours, and that belong to nobody. */
function strays(stored: KubeObject, wanted: JsonObject, own: ManagedFieldsEntry): FieldSet[] {
  const owns = (entry: ManagedFieldsEntry, ...path: string[]): boolean => hasField(fieldsOf(entry), stored, path);
  if (stored.apiVersion === 'v1' && stored.kind === 'Secret' && owns(own, 'stringData')) {
    const others = stored.metadata.managedFields!.filter((entry) => entry !== own);
    return Object.keys((stored as { data?: object }).data ?? {})
      .filter((key) => !others.some((entry) => owns(entry, 'data', key) || owns(entry, 'stringData', key)))
      .map((key) => setOf(['data', key]));
  }
  // The server copies `serviceAccountName` to its old name, and back again once it is dropped.
  return POD_SPECS.filter(
    (path) => owns(own, ...path, 'serviceAccountName') && !valueAt(wanted, [...path, 'serviceAccountName']),
  ).map((path) => setOf([...path, 'serviceAccount']));
}

const CLASH = /may not (be )?specif|may not be used|only allowed|may only be|must not be set|^Duplicate|^Required/i;

/**
 * A default or another writer's entry can clash with what is applied, as `rollingUpdate` does with `Recreate`. This
 * patch sets the part around each clash to exactly what is wanted. If the fault is in `wanted`, it is refused too.
 */
export function clashPatch(error: unknown, stored: KubeObject, wanted: JsonObject): JsonPatchOperation[] {
  const operations = new Map<string, JsonPatchOperation>();
  const current = stored as unknown as JsonObject;
  for (const { field = '', message = '' } of hasCode(error, 422) ? error.causes : []) {
    if (!field.startsWith('spec.')) continue;
    const steps = (field.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
    // Never all of `spec`, which holds what the server allocated.
    if (steps.length > 2) steps.pop();
    // What is left of a part that was dropped is at fault whatever the message says.
    const dropped = steps.findIndex((_, depth) => valueAt(wanted, steps.slice(0, depth + 1)) === undefined);
    if (dropped > 0) steps.length = dropped + 1;
    else if (!CLASH.test(message)) continue;
    if (typeof steps.at(-1) === 'number') steps.pop();
    const at = steps.reduce<JsonPath>((done, step, depth) => {
      const item = valueAt(wanted, steps.slice(0, depth + 1));
      return [...done, typeof step === 'number' ? positionIn(valueAt(current, done), item, step) : step];
    }, []);
    const [value, previous, path] = [valueAt(wanted, steps), valueAt(current, at), `/${at.join('/')}`];
    if (previous === undefined || equalJson(value, previous)) continue;
    if (value === undefined || isJsonObject(value) || Array.isArray(value)) {
      operations.set(path, value === undefined ? { op: 'remove', path } : { op: 'replace', path, value });
    }
  }
  return [...operations.values()];
}

const HINTS: [RegExp, string][] = [
  [
    /immutable|may not change|cannot change|updates to statefulset spec|pod updates may not/i,
    'This cannot change once the object exists. Keep the old value, give the child a new name, or delete it first.',
  ],
  [
    /duplicate entries for key/,
    'Server-side apply takes each key of a list once: an env name, a mount path, or a port with its protocol.',
  ],
  [/field not declared in schema/, 'This server does not know the field. Is it misspelt, or newer than the server?'],
];

export function explained(error: unknown): unknown {
  if (error instanceof ApiError) {
    const hint = HINTS.find(([pattern]) => pattern.test(error.message))?.[1];
    if (hint) error.message = `${error.message.replace(/\.$/, '')}. ${hint}`;
  }
  return error;
}
