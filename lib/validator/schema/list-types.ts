import { described, shown } from '../../core/words.js';
import { fieldError, invalid, type FieldError } from '../field-error.js';
import {
  getOwn,
  isJsonObject,
  stringifyJson,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from '../../core/json.js';
import { visitValues, type SchemaNode } from './node.js';

/** Text that two values share exactly when they are equal. */
function identity(value: JsonValue | undefined): string {
  if (value === undefined) return '';
  if (Array.isArray(value)) return `[${value.map(identity).join()}]`;
  if (!isJsonObject(value)) return stringifyJson(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${identity(value[key])}`).join()}}`;
}

export function itemKey(list: SchemaNode, item: JsonObject): string {
  return list.listKeys.map((key) => identity(getOwn(item, key))).join();
}

/** The index of the second occurrence of each repeated value. Later ones are not reported again. */
function repeats(identities: string[]): number[] {
  const counts = new Map<string, number>();
  return identities.flatMap((id, i) => {
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return counts.get(id) === 2 ? [i] : [];
  });
}

function checkSet(items: JsonValue[], at: JsonPath): FieldError[] {
  if (items.length < 2) return [];
  return repeats(items.map(identity)).map((i) =>
    fieldError('FieldValueDuplicate', [...at, i], `${shown(items[i])} is in this set already`),
  );
}

function checkKeyedList(node: SchemaNode, items: JsonValue[], at: JsonPath): FieldError[] {
  const misfit = items.findIndex((item) => item !== null && !isJsonObject(item));
  if (misfit >= 0) return [invalid([...at, misfit], `a keyed list holds objects, not ${described(items[misfit])}`)];
  if (items.length < 2) return [];
  const objects = items.map((item) => (item ?? {}) as JsonObject);
  return repeats(objects.map((item) => itemKey(node, item))).map((i) => {
    const keys = node.listKeys.map((key) => `${key} ${shown(getOwn(objects[i], key))}`);
    return fieldError('FieldValueDuplicate', [...at, i], `an earlier item has ${keys.join(' and ')} too`);
  });
}

/** Sets must not repeat an item, nor keyed lists a key. */
export function checkListTypes(root: SchemaNode, value: JsonValue): FieldError[] {
  const errors: FieldError[] = [];
  const checkList = (node: SchemaNode, items: JsonValue, at: JsonPath): void => {
    if (!Array.isArray(items) || (node.listType !== 'set' && node.listType !== 'map')) return;
    const found = node.listType === 'set' ? checkSet(items, at) : checkKeyedList(node, items, at);
    for (const error of found) errors.push({ ...error, path: root.keyedPath(error.segments) });
  };
  visitValues(root, value, (node) => node.hasUniqueLists, checkList);
  return errors;
}
