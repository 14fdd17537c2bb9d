// Without a conversion webhook, an object passes between versions by being pruned with the other's schema.
import { childSites, fieldNameOf, rootSite, valuesOf } from '../../lib/core/walk.js';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';
import { schemaOf } from '../model/api.js';
import { isImpliedField } from '../model/metadata.js';
import type { LoweredSchema } from '../model/schema.js';
import { fieldPathOf, type Site } from '../model/walk.js';
import { schemaPath, type Trap } from './trap.js';

export function storageTraps({ spec }: CustomResourceDefinition): Trap[] {
  const storageIndex = spec.versions.findIndex(({ storage }) => storage);
  const storage = spec.versions[storageIndex];
  if (!storage || spec.conversion?.strategy === 'Webhook') return [];

  return spec.versions.flatMap((version, index): Trap[] => {
    if (version === storage || !version.served) return [];
    const dropped = pruned(rootSite(schemaOf(version)), schemaOf(storage)).map((site): Trap => ({
      code: 'dropped-field',
      path: [...schemaPath(index), ...site.at],
      message: `${version.name} accepts data in ${fieldPathOf(site)} that the storage version ${storage.name} would drop`,
      hint: `Add it to ${storage.name}, or convert between the versions with @conversion webhook.`,
    }));
    const hidden = pruned(rootSite(schemaOf(storage)), schemaOf(version)).map((site): Trap => ({
      code: 'lost-on-update',
      path: [...schemaPath(storageIndex), ...site.at],
      message: `${version.name} cannot hold ${fieldPathOf(site)}, so a client that updates an object through it erases that`,
      hint: `Add it to ${version.name}, stop serving ${version.name}, or use @conversion webhook.`,
    }));
    const retyped = typedOtherwise(rootSite(schemaOf(version)), schemaOf(storage)).map((site): Trap => ({
      code: 'type-differs',
      path: [...schemaPath(index), ...site.at],
      message: `${fieldPathOf(site)} has another type in ${version.name} than in ${storage.name}, and the server hands values on unconverted`,
      hint: 'Give it one type, or convert between the versions with @conversion webhook.',
    }));
    return [...dropped, ...hidden, ...retyped];
  });
}

/** The topmost sites at or below `site` whose values are all of a wrong type for `other`. */
export function typedOtherwise(site: Site, other: LoweredSchema): Site[] {
  const { schema } = site;
  const [own, theirs] = [schema.type, other.type].map((type) => (type === 'integer' ? 'number' : type));
  if (own && theirs && own !== theirs) return [site];
  return childSites(site).flatMap((child) => {
    const name = fieldNameOf(child);
    const members = child.role === 'items' ? other.items : valuesOf(other);
    const counterpart = name === undefined ? members : getOwn(other.properties, name);
    return counterpart ? typedOtherwise(child, counterpart) : [];
  });
}

/** The topmost sites at or below `site` that can hold data which pruning with `other` removes. */
export function pruned(site: Site, other: LoweredSchema, isInOpenList = false): Site[] {
  const { schema } = site;
  const otherIsOpen = isInOpenList || Boolean(other['x-kubernetes-preserve-unknown-fields']);
  const otherValues = other.additionalProperties === true ? {} : valuesOf(other);
  const below = (child: Site, counterpart: LoweredSchema | undefined): Site[] => {
    const isNullDropped =
      child.schema.nullable && counterpart?.type !== undefined && !counterpart.nullable && child.role !== 'items';
    if (counterpart && !isNullDropped) return pruned(child, counterpart, otherIsOpen && child.role === 'items');
    return otherIsOpen && !isNullDropped ? [] : [child];
  };

  if (
    schema['x-kubernetes-preserve-unknown-fields'] &&
    !otherIsOpen &&
    !otherValues?.['x-kubernetes-preserve-unknown-fields']
  )
    return [site];
  const children = childSites(site);
  const items = children.find(({ role }) => role === 'items');
  if (items) return below(items, other.items ?? (otherIsOpen ? undefined : {}));

  const keepsImplied = !site.parent || other['x-kubernetes-embedded-resource'];
  return children.flatMap((child) => {
    const name = fieldNameOf(child);
    if (name === undefined) return below(child, otherValues);
    return keepsImplied && isImpliedField(name) ? [] : below(child, getOwn(other.properties, name) ?? otherValues);
  });
}
