// The CRDs among some documents, decoded as the server would decode them.
import { valueAt } from '../../../lib/core/path.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { decodeDefinition } from '../../../lib/validator/definition/decode.js';
import { equalJson, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import { isCrd, manifestsIn } from '../../files/manifests.js';
import { error, hasErrors, UsageError, type Diagnostic } from '../../model/diagnostic.js';

export interface Definition {
  crd: CustomResourceDefinition;
  document: Pick<Document, 'value'> & Partial<Pick<Document, 'locate'>>;
  /** Known only for a CRD that is installed in a cluster. */
  storedVersions?: string[];
  /** Built just now, so that `locate` leads to the source. */
  isFromSource?: boolean;
}

const API_VERSION = 'apiextensions.k8s.io/v1';
const NEEDED: JsonPath[] = [
  ['metadata', 'name'],
  ['spec', 'group'],
  ['spec', 'names', 'kind'],
  ['spec', 'names', 'plural'],
  ['spec', 'versions'],
];

/** Throws a `UsageError` with every fault that keeps a document or a CRD from being read. */
export function definitionsIn(documents: Document[]): Definition[] {
  const faults = documents.flatMap(({ diagnostics }) => (hasErrors(diagnostics) ? diagnostics : []));
  const byName = new Map<string, Definition>();
  for (const document of manifestsIn(documents).filter(({ value }) => isCrd(value))) {
    const definition = definitionOf(document, faults);
    if (!definition) continue;
    const { name } = definition.crd.metadata;
    const first = byName.get(name);
    if (!first) byName.set(name, definition);
    else if (!equalJson(first.crd.spec, definition.crd.spec)) {
      const message = `${name} is defined twice, differently: it is also in ${first.document.locate!([]).file}`;
      faults.push(
        error(
          'duplicate-crd',
          document.locate(['metadata', 'name']),
          message,
          'Name a file or a folder that has each CRD once.',
        ),
      );
    }
  }
  if (faults.length > 0) throw new UsageError(...faults);
  return [...byName.values()];
}

/** Adds to `faults`, and gives nothing, where the CRD is too broken to compare. */
export function definitionOf(document: Definition['document'], faults: Diagnostic[]): Definition | undefined {
  const fail = (path: JsonPath, message: string, hint?: string): undefined =>
    void faults.push(error('unreadable-crd', document.locate?.(path), message, hint));
  const { crd, errors } = decodeDefinition(document.value);
  const malformed = errors.filter(({ type }) => type !== 'UnknownField');
  if (valueAt(document.value, ['apiVersion']) !== API_VERSION) {
    return fail(
      ['apiVersion'],
      `only ${API_VERSION} CRDs can be compared`,
      'Kubernetes has served no other since 1.22.',
    );
  }
  for (const { segments, path, message, hint } of malformed) fail(segments, `${path}: ${message}`, hint);
  if (malformed.length > 0) return undefined;
  const ofVersions = (crd.spec?.versions ?? []).flatMap((_, i) =>
    [['name'], ['schema', 'openAPIV3Schema']].map((path) => ['spec', 'versions', i, ...path]),
  );
  const missing = [...NEEDED, ...ofVersions].find((path) => valueAt(crd as JsonValue, path) === undefined);
  if (missing)
    return fail(
      missing,
      `the CRD has no ${missing.join('.')}`,
      'If this is a patch, compare the CRDs that it builds instead.',
    );
  return { crd: crd as CustomResourceDefinition, document };
}
