// From a path in an assembled CRD back to the source line that it came from.
import type { JsonPath } from '../../../lib/core/json.js';
import { lineageOf, siteAt } from '../../../lib/core/walk.js';
import { schemaOf } from '../../model/api.js';
import type { SourceLocation } from '../../model/diagnostic.js';
import type { ResourceHeader } from '../../model/resource.js';
import { locationOf, NOTES } from '../../model/schema.js';
import { headerPlace } from './names.js';
import type { AssembledVersion } from './version.js';

/** The header's key for a key of the CRD, where the two differ. */
const HEADER_KEYS: Record<string, string> = {
  group: 'apiVersion',
  name: 'apiVersion',
  deprecationWarning: 'deprecated',
};

export function locateInSources(versions: readonly AssembledVersion[], path: JsonPath): SourceLocation {
  if (path[0] === 'spec' && path[1] === 'versions' && typeof path[2] === 'number' && versions[path[2]]) {
    return locateInVersion(versions[path[2]]!, path.slice(3));
  }
  const [key = '', index] = path.slice(path[1] === 'names' ? 2 : 1);
  const headerKey = HEADER_KEYS[key] ?? String(key);
  const giver = versions.find(({ source }) => source.header[headerKey as keyof ResourceHeader] !== undefined);
  return headerPlace(
    (giver ?? versions.find(({ version }) => version.storage) ?? versions[0]!).source,
    headerKey,
    index,
  );
}

function locateInVersion({ version, source, listPlaces }: AssembledVersion, path: JsonPath): SourceLocation {
  const [key = '', next] = path;
  if (key === 'subresources') return headerPlace(source, next === 'scale' ? 'scale' : 'statusSubresource');
  if (key !== 'schema')
    return listPlaces[key]?.[Number(next ?? 0)] ?? headerPlace(source, HEADER_KEYS[key] ?? String(key));

  const { site, rest } = siteAt(schemaOf(version), path.slice(2));
  const keywordAt = site.schema[NOTES]?.keywordAt ?? {};
  const nearest = lineageOf(site)
    .map(({ schema }) => locationOf(schema))
    .findLast(Boolean);
  return keywordAt[rest.slice(0, 2).join('/')] ?? keywordAt[rest[0] ?? ''] ?? nearest ?? source.at;
}
