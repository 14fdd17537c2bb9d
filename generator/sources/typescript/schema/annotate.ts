// Lays the tags of a field or type over the schema of what it stands for.
import { suggest } from '../../../../lib/core/suggest.js';
import { equalJson } from '../../../../lib/core/json.js';
import { error, warning, type Diagnostic } from '../../../model/diagnostic.js';
import { NOTES, type Notes, type SourceSchema } from '../../../model/schema.js';
import { ArgumentError } from '../tags/arguments.js';
import type { Doc, Fit, Tag } from '../tags/doc.js';
import type { Annotation } from '../types/type.js';
import { inheritedDoc } from './inherit.js';
import { lostKeyOf, mergedLike } from './list-keys.js';
import { MAX_QUANTITY_LENGTH, quantityRule } from './quantity.js';
import { sortsOf, type Sort } from './sorts.js';
import { orNull } from './unions.js';
import { valueOf } from './values.js';

type Report = (diagnostic: Diagnostic) => void;
type Draft = SourceSchema & Record<string, unknown> & { [NOTES]: Notes & Required<Pick<Notes, 'keywordAt'>> };

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const RULES = 'x-kubernetes-validations';
const BOUND = /^(exclusiveM|m)(in|ax)(imum|Length|Items|Properties)$/;
/** Lists that grow when both a field and its type have them. */
const GATHERED = /^(allOf|required|x-allow|x-kubernetes-validations|x-.*-one-of)$/;
/** Checks that must both hold when both a field and its type have them. */
const CONJOINED = new Set([
  ...['pattern', 'multipleOf', 'enum', 'const', 'anyOf', 'oneOf', 'not', 'items', 'contains'],
  ...['propertyNames', 'patternProperties', 'dependentRequired', 'dependentSchemas'],
]);

const NOUNS: Record<Sort, string> = {
  string: 'a string',
  number: 'a number',
  boolean: 'a boolean',
  array: 'a list',
  object: 'an object',
  null: 'null',
};
const SIZE_TAGS: Partial<Record<Sort, string>> = {
  string: 'Length',
  number: 'imum',
  array: 'Items',
  object: 'Properties',
};

function misfit({ name, at }: Tag, fit: Fit, sorts: Sort[], schema: SourceSchema): Diagnostic {
  const inner = schema.items ?? schema.additionalProperties;
  const size = /^(min|max)/.test(name) && SIZE_TAGS[sorts[0]!] && `@${name.slice(0, 3)}${SIZE_TAGS[sorts[0]!]}`;
  let hint = suggest(size) ?? 'Remove the tag, or change the type.';
  if (typeof inner === 'object' && sortsOf(inner)?.includes(fit)) {
    hint = `To limit each value in it, put the tag on an alias of the value's type.${size ? ` Otherwise write ${size}.` : ''}`;
  }
  const message = `@${name} is for ${NOUNS[fit]}, and this is ${sorts.map((sort) => NOUNS[sort]).join(' or ')}`;
  return error('tag-on-wrong-type', at, message, hint);
}

function addKeyword(draft: Draft, keyword: string, value: unknown, doc: Doc, report: Report): void {
  const { keywordAt } = draft[NOTES];
  const at = doc.keywordAt[keyword] ?? doc.values.find(({ name }) => name === keyword)?.at;
  const old = draft[keyword];
  if (GATHERED.test(keyword)) {
    const list = [...((old as unknown[] | undefined) ?? [])];
    for (const [index, item] of (value as unknown[]).entries()) {
      if (list.some((other) => equalJson(other, item))) continue;
      const itemAt = doc.keywordAt[`${keyword}/${index}`];
      if (itemAt) keywordAt[`${keyword}/${list.length}`] = itemAt;
      list.push(item);
    }
    if (list.length === 0) return;
    draft[keyword] = list;
  } else if (old === undefined || equalJson(old, value)) {
    draft[keyword] = value;
  } else if (CONJOINED.has(keyword)) {
    draft.allOf = [...(draft.allOf ?? []), { [keyword]: value, [NOTES]: { at } }];
    return;
  } else if (BOUND.test(keyword) && /min/i.test(keyword) === (value as number) < (old as number)) {
    const message = `@${keyword} ${String(value)} has no effect, because the type has @${keyword} ${String(old)}`;
    if (at) report(warning('ignored-tag', at, message, 'A tag can only narrow a type. Use a type without that limit.'));
    return;
  } else {
    draft[keyword] = keyword === 'x-schema' ? { ...(old as object), ...(value as object) } : value;
  }
  if (at) keywordAt[keyword] = at;
}

/** Settles what follows from a tag for the keywords that the type brought. */
function reconcile(draft: Draft, { keywords }: Doc): void {
  const listType = keywords['x-kubernetes-list-type'];
  if (listType && listType !== 'map' && !keywords['x-kubernetes-list-map-keys'])
    delete draft['x-kubernetes-list-map-keys'];
  if (listType && listType !== 'atomic' && draft.items?.[NOTES]?.recursionCut) {
    // Items that are kept unchecked have no fields to be keyed by.
    delete draft['x-kubernetes-list-type'];
    delete draft['x-kubernetes-list-map-keys'];
  }
  if (keywords[PRESERVE]) {
    draft.anyOf &&= draft.anyOf.map(({ additionalProperties: values, ...arm }) =>
      values ? { ...arm, additionalProperties: values } : arm,
    );
    if (!draft.anyOf) delete draft.anyOf;
    // A field that is never there would now be kept like any other.
    const absent = draft[NOTES].absentFields?.map((name) => [name, { not: {} }] as const);
    if (absent) draft.properties = { ...draft.properties, ...Object.fromEntries(absent) };
  }
  if (keywords['x-schema'] || keywords[PRESERVE]) delete draft[NOTES].builtIn;
}

/** The server prunes the values of a map by their own schema, whatever the map says. */
function warnOfPrunedValues({ additionalProperties: values }: Draft, doc: Doc, report: Report): void {
  const at = doc.keywordAt[PRESERVE];
  if (!at || typeof values !== 'object' || !values.properties || values[PRESERVE]) return;
  const message = '@preserveUnknownFields on a map does not keep the unknown fields of its values';
  report(warning('ignored-tag', at, message, 'Put the tag on the type of the values.'));
}

function addTags(draft: Draft, doc: Doc, isStrict: boolean, report: Report): void {
  const sorts = sortsOf(draft);
  const misfits = doc.fits.filter(({ fit }) => sorts && !sorts.includes(fit));
  if (isStrict) for (const { tag, fit } of misfits) report(misfit(tag, fit, sorts!, draft));
  if (doc.keywords.if && draft.if) {
    draft.allOf = [...(draft.allOf ?? []), { if: draft.if, then: draft.then ?? {}, else: draft.else ?? {} }];
    for (const keyword of ['if', 'then', 'else']) delete draft[keyword];
  }
  for (const [keyword, value] of Object.entries(doc.keywords)) {
    const isMisfit = misfits.some(({ tag }) => tag.at === doc.keywordAt[keyword]);
    if (value === undefined || isMisfit) continue;
    const rule = quantityRule(draft, keyword, value);
    if (rule) {
      addKeyword(draft, RULES, [rule], { ...doc, keywordAt: { [`${RULES}/0`]: doc.keywordAt[keyword]! } }, report);
      if (doc.keywords.maxLength === undefined) draft.maxLength ??= MAX_QUANTITY_LENGTH;
    } else {
      addKeyword(draft, keyword, value, doc, report);
    }
  }
  for (const tag of doc.values) {
    try {
      const value = valueOf(tag, draft, report);
      if (value !== undefined) addKeyword(draft, tag.name, value, doc, report);
    } catch (thrown) {
      if (!(thrown instanceof ArgumentError)) throw thrown;
      report(error('invalid-tag', tag.at, `@${tag.name} ${thrown.message}`, 'Write a simpler value.'));
    }
  }
  reconcile(draft, doc);
  warnOfPrunedValues(draft, doc, report);
}

/** After a deep `Partial` or the like, the list is replaced whole. */
function dropLostKeys(draft: Draft, doc: Doc, report: Report): void {
  const key = doc.keywords['x-kubernetes-list-map-keys'] && lostKeyOf(draft);
  if (key === undefined) return;
  delete draft['x-kubernetes-list-type'];
  delete draft['x-kubernetes-list-map-keys'];
  const at = doc.keywordAt['x-kubernetes-list-map-keys'];
  const message = `a list that is made from this one is not keyed, because its items need no ${key}`;
  if (at) report(warning('ignored-tag', at, message, `Keep ${key} required there, or @allow ignored-tag.`));
}

export function annotate(schema: SourceSchema, annotation: Annotation, report: Report): SourceSchema {
  const { name, at, origin, narrowed } = annotation;
  const doc = annotation.doc && origin ? inheritedDoc(annotation.doc, annotation, report) : annotation.doc;
  const merged = doc?.redeclares ? mergedLike(doc.redeclares, schema) : schema;
  const base = doc?.nullable ? orNull(merged) : merged;
  const notes = { ...base[NOTES], keywordAt: { ...base[NOTES]?.keywordAt }, ...(at && { at }) };
  const draft: Draft = { ...base, [NOTES]: notes };
  if (doc) {
    doc.diagnostics.forEach(report);
    addTags(draft, doc, !origin && !narrowed, report);
    if (origin ?? narrowed) dropLostKeys(draft, doc, report);
    if (doc.description) draft.description = doc.description;
    else if (doc.description === '') delete draft.description;
  }
  if (name !== undefined && !notes.recursionCut)
    Object.assign(notes, { typeName: name, typeDescription: draft.description });
  return draft;
}
