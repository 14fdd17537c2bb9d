import { equalJson, getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../core/json.js';
import { itemKey } from './list-types.js';
import type { SchemaNode } from './node.js';

/** At the top of what it checks, the server never spares these two, even where that is a `status`. */
export function isTypeField(step: string | number): boolean {
  return step === 'apiVersion' || step === 'kind';
}

/**
 * A value of an update beside the stored value that it replaces. Fields are paired by name and the items of a keyed
 * list by key; nothing inside another list has a partner.
 */
export class Change {
  private oldItems: Map<string, JsonObject> | undefined;
  private children: Map<string | number, Change | undefined> | undefined;
  private unchanged: boolean | undefined;

  constructor(
    private readonly node: SchemaNode,
    private readonly value: JsonValue,
    readonly old: JsonValue,
  ) {}

  child(step: string | number): Change | undefined {
    this.children ??= new Map();
    if (!this.children.has(step))
      this.children.set(step, typeof step === 'number' ? this.item(step) : this.field(step));
    return this.children.get(step);
  }

  /** Whether ratcheting spares this value. One with an undeclared field never counts as unchanged. */
  isUnchanged(): boolean {
    return (this.unchanged ??= this.compare());
  }

  private compare(): boolean {
    const { value, old } = this;
    if (Array.isArray(value) && Array.isArray(old) && this.node.listType === 'map') {
      return value.length === old.length && value.every((_, i) => this.child(i)?.isUnchanged());
    }
    if (!isJsonObject(value) || !isJsonObject(old)) return equalJson(value, old);
    const keys = Object.keys(value);
    return keys.length === Object.keys(old).length && keys.every((key) => this.child(key)?.isUnchanged());
  }

  private field(key: string): Change | undefined {
    if (!isJsonObject(this.value) || !isJsonObject(this.old)) return undefined;
    const [node, value, old] = [this.node.field(key), getOwn(this.value, key), getOwn(this.old, key)];
    return node && value !== undefined && old !== undefined ? new Change(node, value, old) : undefined;
  }

  private item(index: number): Change | undefined {
    const { node, value, old } = this;
    if (node.listType !== 'map' || !node.items || !Array.isArray(value) || !Array.isArray(old)) return undefined;
    // Reversed, so that the first of two old items with one key wins.
    this.oldItems ??= new Map(
      old
        .filter(isJsonObject)
        .map((item) => [itemKey(node, item), item] as const)
        .reverse(),
    );
    const item = value[index];
    if (!isJsonObject(item)) return undefined;
    if (!node.listKeys.every((key) => typeof (getOwn(item, key) ?? null) !== 'object')) return undefined;
    const partner = this.oldItems.get(itemKey(node, item));
    return partner && new Change(node.items, item, partner);
  }
}
