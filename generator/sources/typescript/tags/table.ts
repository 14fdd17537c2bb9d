// The one table of tags. It drives parsing, suggestions and the reference page.
import { getOwn } from '../../../../lib/core/json.js';
import { closestWord } from '../../../../lib/core/suggest.js';
import type { TagDefinition } from './doc.js';
import { RESOURCE_TAGS } from './resource-tags.js';
import { ESCAPE_TAGS, KUBERNETES_TAGS, RULE_TAGS, VALUE_TAGS } from './schema-tags.js';

export const TAG_TABLE: { title: string; tags: TagDefinition[] }[] = [
  { title: 'Resource', tags: RESOURCE_TAGS },
  { title: 'Field or type: JSON Schema', tags: VALUE_TAGS },
  { title: 'Field or type: Kubernetes', tags: KUBERNETES_TAGS },
  { title: 'CEL', tags: RULE_TAGS },
  { title: 'Escapes', tags: ESCAPE_TAGS },
];

const byName = (tags: TagDefinition[]): Map<string, TagDefinition> => new Map(tags.map((tag) => [tag.name, tag]));

/** Tags of a field or type. A resource is a type too, but its own tags come first. */
export const schemaTags = byName(TAG_TABLE.slice(1).flatMap(({ tags }) => tags));
export const resourceTags = byName(RESOURCE_TAGS);

export function findTag(name: string): TagDefinition | undefined {
  return resourceTags.get(name) ?? schemaTags.get(name);
}

export function usageOf({ name, syntax }: TagDefinition): string {
  return `@${name} ${syntax}`.trimEnd();
}

/** JSDoc's and TSDoc's own tags, which are never taken for a misspelling of ours. */
const ORDINARY_TAGS = new Set(
  `abstract access alias alpha async augments author beta borrows callback class constant constructor constructs
  copyright decorator defaultValue event eventProperty experimental exports extends external file fileoverview fires
  function generator global group hidden hideconstructor ignore implements import inheritDoc inheritdoc inner instance
  interface internal lends license link listens member memberof method mixes mixin module name namespace note override
  overload packageDocumentation param private privateRemarks prop property protected public readonly remarks requires
  return returns satisfies sealed see since static summary template this throws todo tutorial type typedef typeParam
  variation version virtual yields`.split(/\s+/),
);

/** What other tools call our tags, where the spelling is too far off for an edit distance. */
const OTHER_SPELLINGS: Record<string, string> = {
  min: '@minimum',
  max: '@maximum',
  regex: '@pattern',
  regexp: '@pattern',
  unique: '@uniqueItems',
  categories: '@category',
  namespaced: '@scope Namespaced',
  cluster: '@scope Cluster',
  storageversion: '@storage',
  unserved: '@served false',
  column: '@printColumn',
  xvalidation: '@rule',
  validation: '@rule',
  cel: '@rule',
  integer: "the type Integer from 'crdgen/schema'",
  int: "the type Integer from 'crdgen/schema'",
  astype: "a type from 'crdgen/schema'",
  kubebuilder: "crdgen's tag for this marker (see docs/guides/from-kubebuilder.md)",
};

export function isOrdinaryTag(name: string): boolean {
  return ORDINARY_TAGS.has(name);
}

/** What the author of an unknown tag probably meant. */
export function suggestionFor(name: string): string | undefined {
  if (isOrdinaryTag(name)) return undefined;
  const closest = closestWord(name.replace(/^TJS-/, ''), [...resourceTags.keys(), ...schemaTags.keys()]);
  const isTooShortToTell = closest !== undefined && name.length < 3;
  return getOwn(OTHER_SPELLINGS, name.toLowerCase()) ?? (closest && !isTooShortToTell ? `@${closest}` : undefined);
}
