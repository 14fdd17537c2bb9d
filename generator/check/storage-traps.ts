// Without a conversion webhook, an object passes between versions by being pruned with the other's schema.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';
import { schemaOf } from '../model/api.js';
import { isImpliedField } from '../model/metadata.js';
import type { LoweredSchema } from '../model/schema.js';
import { fieldPathOf, keysTo, valuesOf, type Site } from '../model/walk.js';
import { schemaPath, type Trap } from './trap.js';

export function storageTraps({ spec }: CustomResourceDefinition): Trap[] {
  const storageIndex = spec.versions.findIndex(({ storage }) => storage);
  const storage = spec.versions[storageIndex];
  if (!storage || spec.conversion?.strategy === 'Webhook') return [];

  return spec.versions.flatMap((version, index): Trap[] => {
    if (version === storage || !version.served) return [];
    const dropped = pruned({ schema: schemaOf(version), step: [] }, schemaOf(storage)).map((site): Trap => ({
      code: 'dropped-field',
      path: [...schemaPath(index), ...keysTo(site)],
      message: `${version.name} accepts data in ${fieldPathOf(site)} that the storage version ${storage.name} would drop`,
      hint: `Add it to ${storage.name}, or convert between the versions with @conversion webhook.`,
    }));
    const hidden = pruned({ schema: schemaOf(storage), step: [] }, schemaOf(version)).map((site): Trap => ({
      code: 'lost-on-update',
      path: [...schemaPath(storageIndex), ...keysTo(site)],
      message: `${version.name} cannot hold ${fieldPathOf(site)}, so a client that updates an object through it erases that`,
      hint: `Add it to ${version.name}, stop serving ${version.name}, or use @conversion webhook.`,
    }));
    const retyped = typedOtherwise({ schema: schemaOf(version), step: [] }, schemaOf(storage)).map((site): Trap => ({
      code: 'type-differs',
      path: [...schemaPath(index), ...keysTo(site)],
      message: `${fieldPathOf(site)} has another type in ${version.name} than in ${storage.name}, and the server hands values on unconverted`,
      hint: 'Give it one type, or convert between the versions with @conversion webhook.',
    }));
    return [...dropped, ...hidden, ...retyped];
  });
}

/** The topmost sites at or below `site` whose values are all of a wrong type for `other`. */
function typedOtherwise(site: Site, other: LoweredSchema): Site[] {
  const { schema } = site;
  const [own, theirs] = [schema.type, other.type].map((type) => (type === 'integer' ? 'number' : type));
  if (own && theirs && own !== theirs) return [site];
  const below = (step: string[], child?: LoweredSchema, counterpart?: LoweredSchema): Site[] =>
    child && counterpart ? typedOtherwise({ schema: child, parent: site, step }, counterpart) : [];
  return [
    ...Object.entries(schema.properties ?? {}).flatMap(([name, child]) =>
      below(['properties', name], child, getOwn(other.properties, name)),
    ),
    ...below(['items'], schema.items, other.items),
    ...below(['additionalProperties'], valuesOf(schema), valuesOf(other)),
  ];
}

/** The topmost sites at or below `site` that can hold data which pruning with `other` removes. */
function pruned(site: Site, other: LoweredSchema, isInOpenList = false): Site[] {
  const { schema } = site;
  const otherIsOpen = isInOpenList || Boolean(other['x-kubernetes-preserve-unknown-fields']);
  const otherValues = other.additionalProperties === true ? {} : valuesOf(other);
  const below = (child: LoweredSchema, step: string[], counterpart: LoweredSchema | undefined): Site[] => {
    const childSite = { schema: child, parent: site, step };
    const isNullDropped =
      child.nullable && counterpart?.type !== undefined && !counterpart.nullable && step[0] !== 'items';
    if (counterpart && !isNullDropped) return pruned(childSite, counterpart, otherIsOpen && step[0] === 'items');
    return otherIsOpen && !isNullDropped ? [] : [childSite];
  };

  if (
    schema['x-kubernetes-preserve-unknown-fields'] &&
    !otherIsOpen &&
    !otherValues?.['x-kubernetes-preserve-unknown-fields']
  )
    return [site];
  if (schema.items) return below(schema.items, ['items'], other.items ?? (otherIsOpen ? undefined : {}));

  const keepsImplied = !site.parent || other['x-kubernetes-embedded-resource'];
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => !(keepsImplied && isImpliedField(name)));
  const values = valuesOf(schema);
  return [
    ...fields.flatMap(([name, child]) =>
      below(child, ['properties', name], getOwn(other.properties, name) ?? otherValues),
    ),
    ...(values ? below(values, ['additionalProperties'], otherValues) : []),
  ];
}
