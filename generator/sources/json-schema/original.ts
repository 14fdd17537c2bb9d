// Reads what is below `x-approximate`: somebody else's schema, with its cycles, and whatever its flaws.
import { isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import {
  LIST_OF_SCHEMAS,
  MAP_OF_SCHEMAS,
  NOTES,
  ONE_SCHEMA,
  type Notes,
  type SourceSchema,
} from '../../model/schema.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { isBuiltInReference, resolveBuiltIn } from './built-in-refs.js';
import { Keywords } from './keywords.js';
import type { Library } from './library.js';
import { checkKeywords } from './meta-schema.js';
import { inside, locate, type Place } from './place.js';
import { dynamicAnchorOf } from './prepared.js';
import { typeNameOf } from './type-names.js';

const UNEVALUATED = ['unevaluatedProperties', 'unevaluatedItems'];
const DYNAMIC = ['$dynamicRef', '$recursiveRef'];
const RULES = 'x-kubernetes-validations';
/** A fault in one of these takes nothing away. */
const DESCRIBING = /^(description|title|deprecated|example|externalDocs|format)$/;

type Draft = Record<string, unknown> & { [NOTES]: Notes & Required<Pick<Notes, 'unread'>> };

interface Link {
  draft: Draft;
  keyword: string;
  target: SourceSchema | Diagnostic[];
  /** Any other schema with this dynamic anchor may take the target's place. */
  anchor?: string;
}

/** Only the marked schema itself has faults, since it is the user's own. Undefined past `maxSize` subschemas. */
export async function readOriginal(
  marked: Place,
  library: Library,
  maxSize: number,
): Promise<{ schema: SourceSchema; faults: Diagnostic[]; size: number } | undefined> {
  const drafts = new Map<JsonValue, { place: Place; draft: Draft }>();
  const draftOf = (place: Place): SourceSchema => {
    if (!isJsonObject(place.value))
      return { ...(place.value === false && { not: {} }), [NOTES]: { at: locate(place) } };
    const notes = { at: locate(place), isForeign: true as const, unread: [] };
    if (!drafts.has(place.value)) drafts.set(place.value, { place, draft: { [NOTES]: notes } });
    return drafts.get(place.value)!.draft;
  };
  const schema = draftOf(marked);
  const faults = new Keywords(marked).diagnostics.filter(({ code }) => code === 'unknown-keyword');
  const links: Link[] = [];
  for (const { place, draft } of drafts.values()) {
    if (drafts.size > maxSize) return undefined;
    fill(draft, place, draftOf);
    for (const keyword of ['$ref', ...DYNAMIC]) {
      const reference = (place.value as JsonObject)[keyword];
      if (typeof reference !== 'string') continue;
      const at = locate(place, keyword);
      if (isBuiltInReference(reference)) {
        links.push({ draft, keyword, target: await resolveBuiltIn(reference, at) });
        continue;
      }
      const found = await library.resolve(place, reference, at);
      if (Array.isArray(found)) links.push({ draft, keyword, target: found });
      else if (isJsonObject(found.value) || typeof found.value === 'boolean') {
        const anchor = reference.split('#')[1] ?? '';
        const isDynamic = keyword !== '$ref' && dynamicAnchorOf(found.value) === anchor;
        links.push({ draft, keyword, target: draftOf(found), anchor: isDynamic ? anchor : undefined });
      } else {
        const message = `${keyword} ${reference} names something that is not a schema`;
        links.push({ draft, keyword, target: [error('unresolved-ref', at, message)] });
      }
    }
  }

  const documents = new Set([...drafts.values()].map(({ place }) => place.document));
  const anchors = [...documents].flatMap((document) => library.dynamicAnchorsIn(document));
  for (const { draft, keyword, target, anchor } of links) {
    const { unread } = draft[NOTES];
    if (Array.isArray(target)) {
      if (draft === schema) faults.push(...target);
      else unread.push({ keyword, cause: target[0]!.message });
    } else if (anchors.filter((each) => each === anchor).length > 1) {
      unread.push({ keyword, cause: `${keyword} has several possible targets` });
    } else draft.allOf = [target, ...((draft.allOf as unknown[] | undefined) ?? [])];
  }
  return { schema, faults, size: drafts.size };
}

function fill(draft: Draft, written: Place, draftOf: (place: Place) => SourceSchema): void {
  const place = { ...written, value: withoutSpecials(written.value as JsonObject) };
  const keywords = new Keywords(place);
  const values = { ...keywords.values };
  for (const keyword of UNEVALUATED) {
    const value = (written.value as JsonObject)[keyword];
    if (value !== undefined) values[keyword] = value;
  }
  const shallow: JsonObject = { ...values };
  const keywordAt: Record<string, SourceLocation> = {};
  for (const [keyword, value] of Object.entries(values)) {
    const follow = (inner: JsonValue, ...key: JsonPath): unknown =>
      isJsonObject(inner) || typeof inner === 'boolean'
        ? draftOf(inside(written, ...keywords.origin(keyword, ...key)))
        : undefined;
    const orAnything = (inner: JsonValue, key: string | number): unknown =>
      follow(inner, key) ?? {
        [NOTES]: {
          at: locate(written, keyword),
          unread: [{ keyword, cause: `${keyword} holds something that is no schema` }],
        },
      };
    keywordAt[keyword] = locate(written, ...keywords.origin(keyword));
    let read: unknown = value;
    if ([...ONE_SCHEMA, ...UNEVALUATED].includes(keyword)) {
      read = follow(value);
      if (read) shallow[keyword] = true;
    } else if (LIST_OF_SCHEMAS.includes(keyword) && Array.isArray(value)) {
      [read, shallow[keyword]] = [value.map(orAnything), value.map(() => true)];
    } else if (MAP_OF_SCHEMAS.includes(keyword) && isJsonObject(value)) {
      [read, shallow[keyword]] = [
        Object.fromEntries(Object.entries(value).map(([name, it]) => [name, orAnything(it, name)])),
        {},
      ];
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
  for (const keyword of DYNAMIC)
    if (keyword in (written.value as JsonObject)) keywordAt[keyword] = locate(written, keyword);
  Object.assign(draft[NOTES], { keywordAt, typeName: typeNameOf({ place, keywords }) });
}

/** Leaves out what `Keywords` would rewrite or refuse, and draft 3's `required: false`, which demands nothing. */
function withoutSpecials(schema: JsonObject): JsonObject {
  const isKept = ([keyword, value]: [string, JsonValue]): boolean =>
    ![...UNEVALUATED, ...DYNAMIC].includes(keyword) && !(keyword === 'required' && value === false);
  return Object.fromEntries(Object.entries(schema).filter(isKept));
}
