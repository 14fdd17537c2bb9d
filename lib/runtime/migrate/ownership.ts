// Moves entries of `managedFields` to another version, in which their fields may have other names and shapes.
import { equalJson, isJsonObject, stringifyJson, type JsonObject, type JsonValue } from '../../core/json.js';
import type { ManagedFieldsEntry } from '../meta.js';
import { fieldsV1Of, idOf, isBelow, itemOf, pathsIn, type Field, type FieldPath } from './field-set.js';

/** One object, and the entries that name one of its old versions. */
export interface Move {
  entries: readonly ManagedFieldsEntry[];
  /** Its fields in that version. Absent if the version is not served. */
  before: Map<string, Field> | undefined;
  after: Map<string, Field>;
  /** Who owns each of the fields, by index in `entries`. `shape` is the same for objects with the same answer. */
  probe(fields: Field[], shape: string): Promise<number[][]>;
}

/** Who owns what, without when. */
export function claimsOf(entries: readonly ManagedFieldsEntry[]): string {
  return stringifyJson(entries.map((entry) => ({ ...entry, time: undefined })));
}

/** What each entry owns in the new version. */
export async function movedPaths(move: Move): Promise<FieldPath[][]> {
  const { entries, before, after } = move;
  const owned = entries.map(({ fieldsV1 }) => pathsIn(fieldsV1));
  const ownedIds = owned.map((paths) => new Set(paths.map(idOf)));
  const ownersAt = (path: FieldPath): number[] => [...entries.keys()].filter((i) => ownedIds[i]!.has(idOf(path)));
  const stays = (path: FieldPath): boolean => {
    const [was, is] = [before?.get(idOf(path)), after.get(idOf(path))];
    if (path[0] === 'f:metadata' && !was) return true;
    if (!is) return false;
    return was?.role === 'leaf' ? is.role === 'leaf' && equalJson(was.value, is.value) : is.role !== 'leaf';
  };
  const result = owned.map((paths) => paths.filter(stays));
  const lost = owned.flat().filter((path) => !stays(path));
  if (lost.length === 0) return result;
  const give = (owners: number[], path: FieldPath): void => owners.forEach((index) => result[index]!.push(path));

  const arrived = [...after.values()].filter(({ path, role }) =>
    role === 'leaf' ? !stays(path) && path[0] !== 'f:metadata' : !before?.has(idOf(path)),
  );
  const left = [...(before?.values() ?? [])].filter(({ path }) => !stays(path));
  const [leftByText, arrivedByText] = [left, arrived].map(byText) as [TextIndex, TextIndex];
  const unknown: Field[] = [];
  for (const field of arrived.filter(({ role }) => role === 'leaf')) {
    // A text that is in one place on each side has been renamed, which saves asking.
    const [source, second] = leftByText.get(field.value) ?? [];
    if (source && !second && arrivedByText.get(field.value)?.length === 1) give(ownersAt(source.path), field.path);
    else unknown.push(field);
  }

  const lostItems = lost.flatMap((path) => {
    const item = itemOf(path.at(-1)!);
    return item === undefined ? [] : { path, scalars: scalarsIn(item) };
  });
  /** An item of a list has no value to change, and is known by its keys wherever they went. */
  const ownersOfItemsIn = (scalars: JsonValue[]): number[] =>
    lostItems
      .filter((item) => item.scalars.every((each) => scalars.includes(each)))
      .flatMap(({ path }) => ownersAt(path));

  const shape = stringifyJson([claimsOf(entries), unknown.map(({ path }) => path)]);
  const answers = unknown.length > 0 ? await move.probe(unknown, shape) : [];
  for (const [index, { path, value }] of unknown.entries()) {
    const found = [answers[index]!, ownersAt(path)].find((owners) => owners.length > 0);
    give(found ?? ownersOfItemsIn([...scalarsIn(value), path.at(-1)!.slice(2)]), path);
  }

  for (const { path, value, role } of arrived) {
    if (role === 'container' && isEmpty(value)) {
      const sources = left.filter((source) => equalJson(source.value, value));
      if (sources.length === 1) give(ownersAt(sources[0]!.path), path);
    }
    if (role !== 'item') continue;
    const item = itemOf(path.at(-1)!)!;
    const scalars = scalarsIn(item);
    const holdsKeys = (source: Field): boolean =>
      source.role === 'leaf' && scalars.every((each) => scalarsIn(source.value).includes(each));
    const owners = [
      ownersOfItemsIn(scalars),
      [...entries.keys()].filter((index) => result[index]!.some((other) => isBelow(other, path))),
      left.filter(holdsKeys).flatMap((source) => ownersAt(source.path)),
    ].find((some) => some.length > 0);
    const keys = path.at(-1)!.startsWith('k:') ? Object.keys(item as JsonObject) : [];
    for (const part of [path, ...keys.map((key) => [...path, `f:${key}`])]) give(owners ?? [], part);
  }
  return result;
}

type TextIndex = Map<JsonValue, Field[]>;

function byText(fields: Field[]): TextIndex {
  const index: TextIndex = new Map();
  for (const field of fields) {
    if (typeof field.value === 'string') index.set(field.value, [...(index.get(field.value) ?? []), field]);
  }
  return index;
}

function scalarsIn(value: JsonValue): JsonValue[] {
  return Array.isArray(value) || isJsonObject(value) ? Object.values(value).flatMap(scalarsIn) : [value];
}

function isEmpty(value: JsonValue): boolean {
  return Object.keys(value as object).length === 0;
}

/** A manager that updated in two versions has two entries, and the server would keep one of them. */
export function merged(entries: readonly ManagedFieldsEntry[]): ManagedFieldsEntry[] {
  const byManager = new Map<string, ManagedFieldsEntry>();
  for (const entry of entries) {
    const key = stringifyJson([entry.manager, entry.operation, entry.subresource]);
    const twin = byManager.get(key);
    const newer = twin && (twin.time ?? '') > (entry.time ?? '') ? twin : entry;
    const paths = [...pathsIn(twin?.fieldsV1), ...pathsIn(entry.fieldsV1)];
    if (paths.length > 0) byManager.set(key, { ...newer, fieldsV1: fieldsV1Of(paths) });
  }
  return [...byManager.values()];
}
