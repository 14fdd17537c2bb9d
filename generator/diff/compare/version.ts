// Changes within one version that both CRDs have.
import { ANY_MEMBER } from '../../../lib/core/path.js';
import type { CrdVersion, CustomResourceDefinition, Schema } from '../../../lib/validator/crd.js';
import { equalJson, getOwn, type JsonValue } from '../../../lib/core/json.js';
import { replicasProblem } from '../../../lib/validator/resource/scale.js';
import { storageVersionOf } from '../../model/api.js';
import { valueKey } from '../../model/order.js';
import { resourceSchema } from '../../values/resource-schema.js';
import { childOf, FREE_FORM, valuesOf } from '../../values/schema-parts.js';
import { normalized } from '../normalize.js';
import { created } from '../witness/candidates.js';
import { presenceProbe } from '../witness/probes.js';
import {
  below,
  changeText,
  findingAt,
  type Finding,
  type Pair,
  type Place,
  type Probe,
  type Step,
} from '../finding.js';
import { compareSchemas } from './schema.js';

const SCHEMA_PATH = ['schema', 'openAPIV3Schema'];
const BAD_REPLICAS: JsonValue[] = [-1, 2 ** 31, 'example', 0.5];

function plainSchema({ schema }: CrdVersion): Schema {
  return normalized(schema.openAPIV3Schema);
}

/** Each finding's `at` leads from the new version. */
export function* compareVersion(
  crds: Pair<CustomResourceDefinition>,
  versions: Pair<CrdVersion>,
  newestMinor?: number,
): Generator<Finding> {
  const { old, new: next } = versions;
  let root: Place | undefined;
  const rootPlace = (): Place => {
    const rootOf = (version: CrdVersion): Schema =>
      resourceSchema(crds.old, { ...version, schema: { openAPIV3Schema: plainSchema(version) } }, 'witness');
    return (root ??= { old: rootOf(old), new: rootOf(next), schemaPath: SCHEMA_PATH, newestMinor });
  };
  if (!equalJson(old.schema, next.schema)) {
    yield* compareSchemas(rootPlace());
    yield* compareHeader(rootPlace(), { old: plainSchema(old), new: plainSchema(next) });
  }
  yield* compareStatus(versions, rootPlace);
  yield* compareScale(versions, rootPlace);
  yield* compareListing(versions);
  yield* storageLosses(crds, versions, rootPlace);
}

/** `resourceSchema` sets these aside, so what a schema says of them is compared here. */
function* compareHeader(root: Place, schemas: Pair<Schema>): Generator<Finding> {
  for (const name of ['apiVersion', 'kind']) {
    const [old, next] = [schemas.old, schemas.new].map((schema): Schema => ({
      type: 'string',
      ...getOwn(schema.properties, name),
    }));
    const only = root.old.properties![name]!.enum;
    const findings = compareSchemas(
      below(
        root,
        name,
        { ...old, allOf: [...(old!.allOf ?? []), { enum: only }] },
        { ...next, allOf: [...(next!.allOf ?? []), { enum: only }] },
        'properties',
        name,
      ),
    );
    yield* findings;
  }
}

function placeOf(root: Place, steps: string[]): Place | undefined {
  let place = root;
  for (const step of steps) {
    const old = childOf(place.old, step);
    if (!old) return undefined;
    place = below(place, step, old, childOf(place.new, step) ?? {}, 'properties', step);
  }
  return place;
}

function* compareStatus({ old, new: next }: Pair<CrdVersion>, root: () => Place): Generator<Finding> {
  const [had, has] = [old, next].map(({ subresources }) => subresources?.status !== undefined);
  if (had === has) return;
  const at = ['subresources', 'status'];
  if (had)
    return yield { at, code: 'subresource-removed', severity: 'breaking', message: 'status subresource removed' };
  const status = placeOf(root(), ['status']);
  const finding: Finding = { at, code: 'subresource-added', severity: 'safe', message: 'status subresource added' };
  if (!status) return yield finding;
  const message = `${finding.message}, so a create or an update no longer writes the status`;
  yield { ...finding, path: 'status', severity: 'risky', message, probes: [presenceProbe(status)] };
}

function* compareScale({ old, new: next }: Pair<CrdVersion>, root: () => Place): Generator<Finding> {
  const [before, after] = [old.subresources?.scale, next.subresources?.scale];
  if (equalJson(before, after)) return;
  const at = ['subresources', 'scale'];
  if (!after)
    return yield { at, code: 'subresource-removed', severity: 'breaking', message: 'scale subresource removed' };

  // The server checks the fields that the subresource names on every write.
  const probes: Probe[] = [];
  const changed = (['specReplicasPath', 'statusReplicasPath', 'labelSelectorPath'] as const).filter(
    (key) => before?.[key] !== after[key],
  );
  for (const key of changed) {
    const place = after[key] === undefined ? undefined : placeOf(root(), after[key].split('.').slice(1));
    const breaks = (value: JsonValue): boolean =>
      key === 'labelSelectorPath' ? typeof value !== 'string' : replicasProblem(value) !== undefined;
    if (place && !isAlwaysFit(place.old, key))
      probes.push({ place, breaks, candidates: () => created([...(place.old.enum ?? []), ...BAD_REPLICAS]) });
  }
  const isOnlyMore = !before || changed.every((key) => before[key] === undefined);
  const message = before
    ? changed.map((key) => changeText(`scale's ${key}`, before[key], after[key], String)).join('; ')
    : 'scale subresource added';
  yield {
    at,
    code: before ? 'subresource-changed' : 'subresource-added',
    severity: isOnlyMore && probes.length === 0 ? 'safe' : 'risky',
    message: probes.length === 0 ? message : `${message}, so the server checks the fields that it names`,
    probes,
  };
}

function isAlwaysFit({ type, minimum = -1, maximum = Infinity, nullable }: Schema, key: string): boolean {
  return (
    !nullable &&
    (key === 'labelSelectorPath' ? type === 'string' : type === 'integer' && minimum >= 0 && maximum < 2 ** 31)
  );
}

/** What `kubectl get` shows and can select by. */
function* compareListing({ old, new: next }: Pair<CrdVersion>): Generator<Finding> {
  const [before, after] = [old, next].map(({ selectableFields = [] }) =>
    selectableFields.map(({ jsonPath = '' }) => jsonPath),
  ) as [string[], string[]];
  const at = ['selectableFields'];
  for (const field of before.filter((path) => !after.includes(path))) {
    yield {
      at,
      path: field.slice(1),
      code: 'selectable-field-removed',
      severity: 'breaking',
      message: 'can no longer be used in a field selector',
    };
  }
  for (const field of after.filter((path) => !before.includes(path))) {
    yield {
      at,
      path: field.slice(1),
      code: 'selectable-field-added',
      severity: 'safe',
      message: 'can now be used in a field selector',
    };
  }
  const columnsOf = ({ additionalPrinterColumns = [] }: CrdVersion): string[] =>
    additionalPrinterColumns.map(valueKey).sort();
  if (!equalJson(columnsOf(old), columnsOf(next))) {
    yield {
      at: ['additionalPrinterColumns'],
      code: 'columns-changed',
      severity: 'safe',
      message: 'printer columns changed',
    };
  }
  if (old.deprecated !== next.deprecated || old.deprecationWarning !== next.deprecationWarning) {
    const message =
      old.deprecated === next.deprecated
        ? 'deprecation warning changed'
        : next.deprecated
          ? 'version deprecated'
          : 'version no longer deprecated';
    yield { at: ['deprecated'], code: 'deprecation-changed', severity: 'safe', message };
  }
}

/** Fields that this version still declares, and that storage kept before and drops now. */
function* storageLosses(
  crds: Pair<CustomResourceDefinition>,
  versions: Pair<CrdVersion>,
  root: () => Place,
): Generator<Finding> {
  const keeperOf = (crd: CustomResourceDefinition, version: CrdVersion): CrdVersion =>
    crd.spec.conversion?.strategy === 'Webhook' ? version : (storageVersionOf(crd) ?? version);
  const [before, after] = [keeperOf(crds.old, versions.old), keeperOf(crds.new, versions.new)];
  if (after === versions.new || equalJson(before.schema, after.schema) || equalJson(after.schema, versions.new.schema))
    return;
  const message = `is lost on every write: the storage version, ${after.name}, lacks it, and no webhook converts it`;

  function* walk(place: Place, kept: Schema, keeps: Schema): Generator<Finding> {
    const member = (schema: Schema): Schema | undefined => schema.items ?? valuesOf(schema);
    const steps: Step[] = [...Object.keys(place.old.properties ?? {}), ANY_MEMBER];
    for (const step of steps) {
      if (!place.parent && ['apiVersion', 'kind', 'metadata'].includes(step as string)) continue;
      const [old, next, was, is] = [place.old, place.new, kept, keeps].map((schema) =>
        step === ANY_MEMBER ? member(schema) : childOf(schema, step),
      );
      if (!old || !next || !was || is === FREE_FORM) continue;
      const child = below(
        place,
        step,
        old,
        next,
        ...(step === ANY_MEMBER ? [place.new.items ? 'items' : 'additionalProperties'] : ['properties', step]),
      );
      if (is) yield* walk(child, was, is);
      else
        yield findingAt(child, undefined, {
          code: 'storage-drops-field',
          severity: 'breaking',
          message,
          probes: [presenceProbe(child)],
        });
    }
  }
  yield* walk(root(), plainSchema(before), plainSchema(after));
}
