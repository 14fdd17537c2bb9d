// Reads what is below `x-approximate`: somebody else's schema, with its cycles, and whatever its flaws.
import { getOwn, isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, NOTES, ONE_SCHEMA, type Notes, type SourceSchema } from '../../model/schema.js';
import type { Diagnostic, SourceLocation } from '../../model/diagnostic.js';
import { isBuiltInReference, resolveBuiltIn } from './built-in-refs.js';
import { Keywords } from './keywords.js';
import type { Library } from './library.js';
import { checkKeywords } from './meta-schema.js';
import { inside, locate, type Place } from './place.js';
import { typeNameOf } from './type-names.js';

const UNEVALUATED = ['unevaluatedProperties', 'unevaluatedItems'];
const DYNAMIC = ['$dynamicRef', '$recursiveRef'];
const RULES = 'x-kubernetes-validations';
/** A fault in one of these takes nothing away. */
const DESCRIBING = /^(description|title|deprecated|example|externalDocs|format)$/;

type Draft = Record<string, unknown> & { [NOTES]: Notes & Required<Pick<Notes, 'unread'>> };

/** Only the marked schema itself has faults, since it is the user's own. */
export async function readOriginal(marked: Place, library: Library): Promise<{ schema: SourceSchema; faults: Diagnostic[] }> {
  const drafts = new Map<JsonValue, { place: Place; draft: Draft }>();
  const draftOf = (place: Place): SourceSchema => {
    if (!isJsonObject(place.value)) return { ...(place.value === false && { not: {} }), [NOTES]: { at: locate(place) } };
    const notes = { at: locate(place), isForeign: true as const, unread: [] };
    if (!drafts.has(place.value)) drafts.set(place.value, { place, draft: { [NOTES]: notes } });
    return drafts.get(place.value)!.draft;
  };
  const schema = draftOf(marked);
  const faults: Diagnostic[] = [];
  for (const { place, draft } of drafts.values()) {
    fill(draft, place, draftOf);
    if (place === marked) faults.push(...new Keywords(place).diagnostics.filter(({ code }) => code === 'unknown-keyword'));
    for (const keyword of ['$ref', ...DYNAMIC]) {
      const reference = (place.value as JsonObject)[keyword];
      if (typeof reference !== 'string') continue;
      const target = isBuiltInReference(reference)
        ? await resolveBuiltIn(reference, locate(place, keyword))
        : await library.resolve(place, reference).then((found) => targetOf(found, keyword, marked, library, draftOf));
      if (!Array.isArray(target)) draft.allOf = [target, ...((draft.allOf as unknown[] | undefined) ?? [])];
      else if (place === marked && target.length > 0) faults.push(...target);
      else draft[NOTES].unread.push({ keyword, cause: target[0]?.message ?? `${keyword} ${reference} cannot be followed` });
    }
  }
  return { schema, faults };
}

function targetOf(
  found: Place | Diagnostic[],
  keyword: string,
  marked: Place,
  library: Library,
  draftOf: (place: Place) => SourceSchema,
): SourceSchema | Diagnostic[] {
  if (Array.isArray(found)) return found;
  const { value } = found;
  if (!isJsonObject(value)) return typeof value === 'boolean' ? draftOf(found) : [];
  const anchor = keyword === '$dynamicRef' ? '$dynamicAnchor' : '$recursiveAnchor';
  if (keyword === '$ref' || !value[anchor]) return draftOf(found);
  // Any other schema with the same anchor may take the target's place, depending on the way there.
  const documents = new Set([marked.document, found.document, ...library.sources.map(({ document }) => document)]);
  const count = (inner: JsonValue): number =>
    typeof inner !== 'object' || inner === null
      ? 0
      : Object.values(inner).reduce<number>((sum, it) => sum + count(it), Number(getOwn(inner as JsonObject, anchor) === value[anchor]));
  const isAmongSources = library.sources.some(({ document }) => document === found.document);
  return isAmongSources && count([...documents].map((document) => document.value)) === 1 ? draftOf(found) : [];
}

function fill(draft: Draft, written: Place, draftOf: (place: Place) => SourceSchema): void {
  const place = { ...written, value: inAnyDraft(written.value as JsonObject) };
  // Without its document's `$schema`, which is often wrong about the draft.
  const keywords = new Keywords({ ...place, document: { ...place.document, value: null } });
  const values = { ...keywords.values };
  for (const keyword of UNEVALUATED) {
    const value = (written.value as JsonObject)[keyword];
    if (value !== undefined) values[keyword] = value;
  }
  const shallow: JsonObject = { ...values };
  const keywordAt: Record<string, SourceLocation> = {};
  for (const [keyword, value] of Object.entries(values)) {
    const follow = (inner: JsonValue, ...key: JsonPath): unknown =>
      isJsonObject(inner) || typeof inner === 'boolean' ? draftOf(inside(written, ...keywords.origin(keyword, ...key))) : undefined;
    const orAnything = (inner: JsonValue, key: string | number): unknown =>
      follow(inner, key) ?? { [NOTES]: { at: locate(written, keyword), unread: [{ keyword, cause: `${keyword} holds something that is no schema` }] } };
    keywordAt[keyword] = locate(written, ...keywords.origin(keyword));
    let read: unknown = value;
    if ([...ONE_SCHEMA, ...UNEVALUATED].includes(keyword)) {
      read = follow(value);
      if (read) shallow[keyword] = true;
    } else if (LIST_OF_SCHEMAS.includes(keyword) && Array.isArray(value)) {
      [read, shallow[keyword]] = [value.map(orAnything), value.map(() => true)];
    } else if (MAP_OF_SCHEMAS.includes(keyword) && isJsonObject(value)) {
      [read, shallow[keyword]] = [Object.fromEntries(Object.entries(value).map(([name, it]) => [name, orAnything(it, name)])), {}];
    }
    if (keyword !== '$ref' && !DYNAMIC.includes(keyword)) setOwn(draft, keyword, read);
  }
  for (const { path, message } of checkKeywords(shallow)) {
    const keyword = String(path[0]);
    delete draft[keyword];
    if (!DESCRIBING.test(keyword)) draft[NOTES].unread.push({ keyword, cause: message });
  }
  if (Array.isArray(draft[RULES])) {
    draft[RULES].forEach((_, i) => (keywordAt[`${RULES}/${i}`] = locate(written, ...keywords.origin(RULES, i))));
  }
  for (const keyword of DYNAMIC) if (keyword in (written.value as JsonObject)) keywordAt[keyword] = locate(written, keyword);
  Object.assign(draft[NOTES], { keywordAt, typeName: typeNameOf({ place, keywords }) });
}

/** Without what `Keywords` would rewrite or refuse, and what nobody reads as a demand. */
function inAnyDraft(schema: JsonObject): JsonObject {
  const isKept = ([keyword, value]: [string, JsonValue]): boolean =>
    ![...UNEVALUATED, ...DYNAMIC].includes(keyword) && !(keyword === 'required' && value === false);
  return Object.fromEntries(Object.entries(schema).filter(isKept));
}
