// A document as ref-parser gets it. Each difference from what was written makes up for something that it gets
// wrong, and test/json-schema/ref-parser.test.ts shows it on the failing input.
import { pathToFileURL } from 'node:url';
import { isJsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import { isBuiltInReference } from './built-in-refs.js';
import { isRefAlone } from './drafts.js';
import { inside, rootOf, type Place } from './place.js';
import { KEYWORDS } from './vocabulary.js';

/** Their contents are data, in which `$ref` and `$id` mean nothing. */
const DATA_KEYWORDS = /^(const|default|enum|examples?|x-crd|x-schema)$/;
const MAPS_OF_SCHEMAS = /^(\$defs|definitions|properties|patternProperties|dependentSchemas|schemas)$/;

/** Where each object that ref-parser can hand back was written. */
export const PLACES = new WeakMap<object, Place>();

export class Prepared {
  readonly schema: object;
  /** What has an `$id` or an anchor, by absolute URI. ref-parser knows no anchors, and mixes up `$id`s. */
  readonly named = new Map<string, Place>();
  /** The base URI of each schema. */
  readonly bases = new Map<JsonValue, string>();
  readonly dynamicAnchors: string[] = [];

  constructor(
    readonly document: Document,
    /** Where ref-parser finds it. */
    readonly url: string,
  ) {
    const fileUrl = pathToFileURL(document.file).href;
    this.named.set(fileUrl, rootOf(document));
    this.schema = this.copy(rootOf(document), fileUrl, 'schema');
  }

  private copy(place: Place, outerBase: string, holds: 'schema' | 'names' | 'data'): object {
    const copy = Object.create(null) as Record<string, unknown>;
    PLACES.set(copy, place);
    if (typeof place.value !== 'object' || place.value === null) return copy;
    const base = holds === 'schema' ? this.noteNames(place, outerBase) : outerBase;
    for (const [key, inner] of Object.entries(place.value)) {
      if (typeof inner === 'object' || typeof inner === 'boolean') {
        const isData = holds === 'data' || (holds === 'schema' && DATA_KEYWORDS.test(key));
        const next = isData ? 'data' : holds === 'schema' && MAPS_OF_SCHEMAS.test(key) ? 'names' : 'schema';
        copy[key] = this.copy(inside(place, Array.isArray(place.value) ? Number(key) : key), base, next);
      } else if (!/^(\$ref|\$?id)$/.test(key)) copy[key] = inner;
      else if (key === '$ref' && holds === 'schema' && isLoadable(String(inner), this.url)) {
        // One level down it is still loaded, and its siblings are not laid over its target.
        copy['$ref alone'] = { $ref: inner };
      }
    }
    return copy;
  }

  /** What stands under an unknown keyword may be no schema at all, and gives way to one that is. */
  private name(uri: string, place: Place): void {
    if (!this.named.has(uri) || isUnderKeywords(place.path)) this.named.set(uri, place);
  }

  /** Returns the schema's base URI. */
  private noteNames(place: Place, outerBase: string): string {
    const { value } = place;
    if (!isJsonObject(value)) return outerBase;
    const dynamicAnchor = dynamicAnchorOf(value);
    if (dynamicAnchor !== undefined) this.dynamicAnchors.push(dynamicAnchor);
    const id = place.path.length > 0 && isRefAlone(place) ? undefined : (value.$id ?? value.id);
    const [address = '', legacyAnchor] = typeof id === 'string' ? id.split('#') : [];
    const base = absolute(address, outerBase) ?? outerBase;
    if (base !== outerBase) this.name(base, place);
    for (const anchor of [legacyAnchor, value.$anchor, value.$dynamicAnchor]) {
      if (anchor && typeof anchor === 'string') this.name(`${base}#${anchor}`, place);
    }
    this.bases.set(value, base);
    return base;
  }
}

function isUnderKeywords([step, ...rest]: JsonPath): boolean {
  if (step === undefined) return true;
  if (MAPS_OF_SCHEMAS.test(String(step))) return isUnderKeywords(rest.slice(1));
  return (typeof step === 'number' || KEYWORDS.has(step)) && isUnderKeywords(rest);
}

/** The anchor by which a schema offers itself to `$dynamicRef`. That of `$recursiveRef` has no name. */
export function dynamicAnchorOf(value: JsonValue): string | undefined {
  if (!isJsonObject(value)) return undefined;
  if (typeof value.$dynamicAnchor === 'string') return value.$dynamicAnchor;
  return value.$recursiveAnchor === true ? '' : undefined;
}

export function absolute(address: string, base: string): string | undefined {
  if (address === '') return base;
  return URL.canParse(address, base) ? new URL(address, base).href : undefined;
}

/** On one address that is no URL, ref-parser gives up all the others. */
function isLoadable(reference: string, base: string): boolean {
  return URL.canParse(reference.replaceAll('\\', '/'), base) && !isBuiltInReference(reference);
}
