// Kubenode has no tag for the storage version, so of its versions the one that Kubernetes prefers is stored.
import { groupBy } from '../../model/order.js';
import type { ResourceSource } from '../../model/resource.js';

/** Keeps `--watch` seeing the same object while its source is unchanged. */
const stored = new WeakMap<ResourceSource, ResourceSource>();

/** Stable before beta before alpha, then the higher number. */
function rankOf({ header }: ResourceSource): number[] {
  const [, major, stage, minor = 0] = /\/v(\d+)(?:(alpha|beta)(\d+))?$/.exec(header.apiVersion) ?? [];
  return major === undefined ? [-1, 0, 0] : [['alpha', 'beta', undefined].indexOf(stage), Number(major), Number(minor)];
}

function byPreference(a: ResourceSource, b: ResourceSource): number {
  const [first, second] = [rankOf(a), rankOf(b)];
  return second.map((part, index) => part - first[index]!).find((difference) => difference !== 0) ?? 0;
}

export function withStorageVersions(resources: ResourceSource[], kubenode: Set<ResourceSource>): ResourceSource[] {
  const kinds = groupBy(resources, ({ header }) => `${header.apiVersion.split('/')[0]}/${header.kind}`);
  const chosen = [...kinds.values()]
    .filter((versions) => versions.length > 1 && versions.every((each) => kubenode.has(each) && !each.header.storage))
    .map((versions) => versions.toSorted(byPreference)[0]!);
  return resources.map((resource) => {
    if (!chosen.includes(resource)) return resource;
    if (!stored.has(resource)) stored.set(resource, { ...resource, header: { ...resource.header, storage: true } });
    return stored.get(resource)!;
  });
}
