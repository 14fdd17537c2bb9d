// What server-side apply checks before it merges. It sees all of the manifest, whatever the field validation, and
// also a `status` that the write then drops.
import { getOwn, isJsonObject, isOwn, stringifyJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { described, shown } from '../../core/words.js';
import { fieldError, forbidden, invalid, unknownField, type FieldError } from '../field-error.js';
import { checkNamed, objectAt } from './client-side.js';
import type { MergeList, MergeMap, MergeType } from './merge-type.js';

const SCALAR_NAMES = { string: 'a string', number: 'a number', boolean: 'true or false', any: 'a single value' };

function fitsScalar({ scalar }: MergeType, value: JsonValue): boolean {
  return scalar === 'any' || scalar === (typeof value === 'bigint' ? 'number' : typeof value);
}

/** The key's values, or the item itself in a set. */
export function keyOfItem({ keys = [], keyDefaults }: MergeList, item: JsonValue): unknown[] {
  if (keys.length === 0) return [item];
  const fields = objectAt(item);
  return keys.map((key) => (getOwn(fields, key) === undefined ? getOwn(keyDefaults, key) : fields[key]));
}

function keyProblem(list: MergeList, keys: readonly string[], item: JsonValue): string | undefined {
  if (keys.length === 0) {
    return typeof item === 'object' ? `cannot be ${described(item)} in a set, under server-side apply` : undefined;
  }
  if (!isJsonObject(item)) return `must be an object, not ${described(item)}`;
  const hasKey = keyOfItem(list, item).some((value) => value !== undefined);
  return hasKey ? undefined : `needs its key, ${keys.join(' and ')}`;
}

class TypeWalk {
  readonly errors: FieldError[] = [];
  private readonly at: (string | number)[] = [];

  constructor(private readonly onNull?: () => void) {}

  visit(type: MergeType, value: JsonValue | undefined): void {
    if (value === null) return this.onNull?.();
    if (value === undefined) return;
    if (Array.isArray(value)) {
      if (type.list) return this.visitList(type.list, value);
    } else if (typeof value === 'object') {
      if (type.map) return this.visitMap(type.map, value);
    } else if (fitsScalar(type, value)) return;
    const wanted = type.scalar ? SCALAR_NAMES[type.scalar] : type.list ? 'a list' : 'an object';
    const hint = type.scalar === 'string' && typeof value !== 'object' ? 'Put it in quotes.' : undefined;
    this.errors.push(fieldError('Malformed', this.at, `must be ${wanted}, not ${described(value)}`, hint));
  }

  private visitMap(map: MergeMap, object: JsonObject): void {
    for (const key in object) {
      if (!isOwn(object, key)) continue;
      const type = map.field(key);
      this.at.push(key);
      if (type) this.visit(type, object[key]);
      else if (object[key] !== undefined) this.errors.push(unknownField(this.at, map.names));
      this.at.pop();
    }
  }

  private visitList(list: MergeList, items: JsonValue[]): void {
    const seen = list.keys && items.length > 1 ? new Set<string>() : undefined;
    for (let i = 0; i < items.length; i++) {
      const item = items[i]!;
      this.at.push(i);
      const problem = list.keys && keyProblem(list, list.keys, item);
      if (problem) this.errors.push(invalid(this.at, problem));
      else this.visit(list.items, item);
      if (seen && !problem) this.checkRepeat(list.keys!, keyOfItem(list, item), seen);
      this.at.pop();
    }
  }

  private checkRepeat(keys: readonly string[], values: unknown[], seen: Set<string>): void {
    if (seen.size < seen.add(stringifyJson(values.map((value) => (value === undefined ? [] : [value])))).size) return;
    const message =
      keys.length === 0
        ? `${shown(values[0])} is in this set already`
        : `an earlier item has ${keys.map((key, i) => `${key} ${shown(values[i])}`).join(' and ')} too`;
    this.errors.push(fieldError('FieldValueDuplicate', this.at, message));
  }
}

/** `onNull` hears of each null that is not at or below an error. */
export function checkApplied(type: MergeType, given: JsonObject, isUpdate: boolean, onNull?: () => void): FieldError[] {
  const walk = new TypeWalk(onNull);
  walk.visit(type, given);
  const errors = checkNamed(given).concat(walk.errors);
  const { managedFields, uid } = objectAt(given.metadata);
  if (Array.isArray(managedFields)) {
    errors.push(forbidden(['metadata', 'managedFields'], 'cannot be sent with a server-side apply', 'Remove it.'));
  }
  if (uid && !isUpdate) errors.push(invalid(['metadata', 'uid'], 'names an object that does not exist', 'Remove it.'));
  return errors;
}
