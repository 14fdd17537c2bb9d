// The CRDs and the stored objects that manifests are validated against.
import type { JsonValue } from '../../lib/core/json.js';
import { closestWord, suggest } from '../../lib/core/suggest.js';
import type { Document } from '../files/documents.js';
import { isCrd } from '../files/manifests.js';
import { unknownKind, type NearMiss } from './findings.js';
import { identityOf, qualifiedKind, textAt, type Identity } from './identity.js';

export class CrdCatalog {
  private readonly crds = new Map<string, Document>();

  get size(): number {
    return this.crds.size;
  }

  values(): JsonValue[] {
    return Array.from(this.crds.values(), ({ value }) => value);
  }

  /** A later CRD replaces an earlier one for the same kind, as it would in a cluster. */
  add(document: Document): void {
    if (!isCrd(document.value)) return;
    const group = textAt(document.value, 'spec', 'group');
    this.crds.set(qualifiedKind({ group, kind: textAt(document.value, 'spec', 'names', 'kind') }), document);
  }

  find(identity: Identity): Document | undefined {
    return this.crds.get(qualifiedKind(identity));
  }

  /** The known kind that an unknown one may be a misspelling of. */
  nearMiss(document: Document, identity: Identity): NearMiss | undefined {
    const kind = qualifiedKind(identity);
    const closest = closestWord(kind, this.crds.keys());
    if (closest === undefined) return undefined;
    // No group has two kinds that differ only in case.
    const isCertain = closest.toLowerCase() === kind.toLowerCase();
    return { finding: unknownKind(document, identity, suggest(closest)), isCertain };
  }
}

export class StoredObjects {
  private readonly byName = new Map<string, JsonValue>();
  private readonly byNamespace = new Map<string, JsonValue>();

  constructor(objects: JsonValue[]) {
    for (const value of objects) {
      const identity = identityOf(value);
      if (identity.name === '') continue;
      this.byName.set(nameKey(identity), value);
      this.byNamespace.set(namespacedKey(identity), value);
    }
  }

  find(identity: Identity, isNamespaced: boolean): JsonValue | undefined {
    if (this.byName.size === 0) return undefined;
    return isNamespaced ? this.byNamespace.get(namespacedKey(identity)) : this.byName.get(nameKey(identity));
  }
}

const nameKey = (identity: Identity): string => `${qualifiedKind(identity)}/${identity.name}`;
const namespacedKey = (identity: Identity): string => `${identity.namespace || 'default'}/${nameKey(identity)}`;
