// Objects whose `managedFields` name a version that a change removes. The server fails every apply on those.
import { isJsonObject, type JsonObject } from '../../lib/core/json.js';
import { valueAt } from '../../lib/core/path.js';
import type { Comparison } from './changes.js';

/** The versions that leave the CRD altogether. One that is only no longer served can still be converted. */
export function removedVersions({ old, new: next }: Comparison): string[] {
  if (!old || !next) return [];
  const kept = next.crd.spec.versions.map(({ name }) => name);
  return old.crd.spec.versions.map(({ name }) => name).filter((name) => !kept.includes(name));
}

/** The object's field managers that wrote in a removed version. */
export function strandedManagers(object: JsonObject, comparison: Comparison): { manager: string; version: string }[] {
  const entries = valueAt(object, ['metadata', 'managedFields']);
  const { group } = comparison.old!.crd.spec;
  return removedVersions(comparison).flatMap((version) =>
    (Array.isArray(entries) ? entries : [])
      .filter(isJsonObject)
      .filter(({ apiVersion }) => apiVersion === `${group}/${version}`)
      .map(({ manager }) => ({ manager: typeof manager === 'string' ? manager : 'unknown', version })),
  );
}

export function markAsOwned({ judged }: Comparison, version: string): void {
  const { change } = judged.find(({ change }) => change.version === version && /version-removed$/.test(change.code))!;
  if (judged.some((other) => other.change.code === 'owned-version-removed' && other.change.version === version)) return;
  const message = `version removed while the managedFields of objects still name it, after which every server-side apply on them fails: first run "crdgen migrate ${change.crd}"`;
  const owned = { ...change, code: 'owned-version-removed', severity: 'breaking', message } as const;
  // What was said of an unserved version without looking at objects is now wrong.
  if (change.severity === 'breaking') judged.push({ change: owned, probes: [] });
  else Object.assign(change, owned);
}

/** Without a look at the objects, the removal of an unserved version is not known to be safe. */
export function markAsUnchecked({ judged }: Comparison): void {
  for (const { change } of judged) {
    if (change.code !== 'version-removed' || change.severity !== 'safe') continue;
    change.severity = 'risky';
    change.message = `unserved version removed, which breaks server-side apply on any object whose managedFields name it: first run "crdgen migrate ${change.crd}"`;
  }
}
