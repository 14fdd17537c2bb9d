// Which conversions link a kind's versions: the best of those on disk, and a new stub wherever a link is missing.
import { equalJson } from '../../../lib/core/json.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { storageVersionOf, type Api } from '../../model/api.js';
import type { FoundConversion, Link } from '../../model/conversion.js';

const RANKS = { written: 0, 'pass-through': 1, unwritten: 2 };

/** Exactly one way leads from any version to any other. Unserved versions count: objects may be stored in them. */
export function linksOf({ crd }: Api, conversions: readonly FoundConversion[]): Link[] {
  const storage = storageVersionOf(crd)!.name;
  const versions = crd.spec.versions.map(({ name }) => name);
  const onDisk = conversions.filter((found) => found.crd === crd.metadata.name);
  const foundIn = (folder: string): FoundConversion | undefined => onDisk.find((found) => found.folder === folder);

  const rankOf = ({ versions, found }: Link): number => {
    const worst = Math.max(
      ...[found?.toStorage, found?.fromStorage].map((handler) => RANKS[handler?.sort ?? 'written']),
    );
    return worst * 2 + Number(versions[1] !== storage);
  };
  const usable = onDisk
    .filter(({ goneVersion }) => goneVersion === undefined)
    .map((found): Link => ({ folder: found.folder, versions: found.versions ?? [found.folder, storage], found }))
    .sort((a, b) => rankOf(a) - rankOf(b));
  const link = (folder: string, other: string): Link => ({
    folder,
    versions: [folder, other],
    found: foundIn(folder),
    startsAsPassThrough: haveOneSchema(crd, folder, other),
  });
  const free = versions.filter((folder) => !foundIn(folder));
  const stubs = [
    ...free.map((folder) => link(folder, storage)),
    ...(free.includes(storage) ? versions.map((other) => link(storage, other)) : []),
  ];
  // The last resort: files that are in the way of a stub, and have to be rewritten.
  const blocked = versions.filter(foundIn).map((folder): Link => ({ ...link(folder, storage), isBlocked: true }));

  const groupOf = new Map(versions.map((name) => [name, name]));
  const taken = new Set<string>();
  const links = [...usable, ...stubs, ...blocked].filter(({ folder, versions: ends }) => {
    const [one, other] = ends.map((name) => groupOf.get(name));
    if (one === undefined || other === undefined || one === other || taken.has(folder)) return false;
    taken.add(folder);
    for (const [name, group] of groupOf) if (group === one) groupOf.set(name, other);
    return true;
  });
  return links.sort((a, b) => versions.indexOf(a.folder) - versions.indexOf(b.folder));
}

/** Passing an object through is right only then; otherwise it would lose fields in silence. */
function haveOneSchema({ spec }: CustomResourceDefinition, ...names: [string, string]): boolean {
  const [one, other] = names.map((name) => ({
    ...spec.versions.find((version) => version.name === name)!.schema.openAPIV3Schema,
    description: '',
  }));
  return equalJson(one, other);
}
