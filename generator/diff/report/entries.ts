// Changes as a reader wants them: each said once, however many versions and fields it is in.
import { isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { counted } from '../../../lib/core/words.js';
import { toYaml } from '../../emit/yaml.js';
import { groupBy } from '../../model/order.js';
import { SEVERITIES, type AffectedResource, type Change } from '../change.js';

/** The first of several equal changes, which has a witness if any has. */
export interface Entry extends Change {
  versions: string[];
  /** Other fields of the CRD with the same change in the same versions. A field with a witness stands alone. */
  alsoAt: string[];
}

export const SECTIONS = ['breaking', 'risky', 'accepted', 'safe'] as const;
export type Section = (typeof SECTIONS)[number];

export function sectionOf({ severity, accepted }: Change): Section {
  return accepted === undefined ? severity : 'accepted';
}

/** The same change in several versions counts once. */
export function acrossVersions(changes: Change[]): Entry[] {
  const groups = groupBy(changes, (change) =>
    JSON.stringify([change.crd, change.path, change.code, change.message, change.severity, change.accepted]),
  );
  return [...groups.values()].map((same) => ({
    ...(same.find(({ witness }) => witness) ?? same[0]!),
    versions: [...new Set(same.map(({ version }) => version).filter(Boolean))],
    alsoAt: [],
  }));
}

export function entriesOf(changes: Change[]): Entry[] {
  const entries = acrossVersions(changes);
  const reworded = entries.filter(({ code }) => code === 'description-changed');
  const others = entries.filter(({ code }) => code !== 'description-changed');
  const groups = groupBy(others, (entry) =>
    JSON.stringify([
      entry.crd,
      entry.versions,
      entry.code,
      entry.message,
      entry.severity,
      entry.harm,
      entry.accepted,
      entry.witness && entry.path,
    ]),
  );
  const merged = [...groups.values()].map(([first, ...rest]) => ({ ...first!, alsoAt: rest.map(({ path }) => path) }));
  const summedUp = [...groupBy(reworded, ({ crd }) => crd).values()].map((all) => {
    const versions = [...new Set(all.flatMap((entry) => entry.versions))];
    return all.length === 1
      ? all[0]!
      : { ...all[0]!, path: '', versions, message: `${all.length} descriptions changed` };
  });
  return [...merged, ...summedUp];
}

/** "2 breaking, 1 risky and 14 safe changes in 3 CRDs". */
export function summaryOf(changes: Change[]): string {
  if (changes.length === 0) return 'No changes';
  const entries = acrossVersions(changes);
  const counts = [...SEVERITIES, 'accepted'].map(
    (section) => [entries.filter((entry) => sectionOf(entry) === section).length, section] as const,
  );
  const parts = counts
    .filter(([count, section]) => count > 0 || section === 'breaking')
    .map(([count, section]) => `${count} ${section}`);
  const listed = parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : parts[0];
  return `${listed} ${entries.length === 1 ? 'change' : 'changes'} in ${counted(new Set(changes.map(({ crd }) => crd)).size, 'CRD')}`;
}

/** A line for each CRD, such as "3 field-added, 1 limit-loosened". */
export function talliesOf(changes: Change[]): [crd: string, tally: string][] {
  return [...groupBy(acrossVersions(changes), ({ crd }) => crd)].map(([crd, own]) => {
    const byCode = [...groupBy(own, ({ code }) => code)].sort(([, a], [, b]) => b.length - a.length);
    return [crd, byCode.map(([code, same]) => `${same.length} ${code}`).join(', ')];
  });
}

/** What a witness shows, as the words before it. */
export function captionOf({ witnessOld, witnessSubresource, effect }: Change): string {
  const subject = witnessOld ? 'this update, from the first to the second' : 'this';
  const how = witnessSubresource ? ', with the status written to its subresource' : '';
  return `The old CRD accepts and the new one ${effect === 'stripped' ? 'strips' : 'refuses'} ${subject}${how}`;
}

const MAX_SHOWN_PARTS = 6;
const MAX_SHOWN_CHARACTERS = 300;

/** A witness as YAML. What is there only for its length is cut short, with a comment that says so. */
export function witnessText({ witness, witnessOld }: Change): string {
  return [witnessOld, witness].flatMap((object) => (object ? [abridged(object)] : [])).join('---\n');
}

function abridged(object: JsonObject): string {
  const notes = new Map<string, string>();
  const cut = (value: JsonValue, path: JsonPath): JsonValue => {
    const note = (size: number, unit: string): void =>
      void notes.set(JSON.stringify(path), `Cut short here: --format json has all ${size} ${unit}.`);
    if (typeof value === 'string' && value.length > MAX_SHOWN_CHARACTERS) {
      note([...value].length, 'characters');
      return `${[...value].slice(0, 20).join('')}...`;
    }
    if (Array.isArray(value)) {
      if (value.length > MAX_SHOWN_PARTS) note(value.length, 'items');
      return value.slice(0, value.length > MAX_SHOWN_PARTS ? 2 : undefined).map((item, i) => cut(item, [...path, i]));
    }
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value);
    const isLong = entries.length > 3 * MAX_SHOWN_PARTS;
    if (isLong) note(entries.length, 'keys');
    return Object.fromEntries(
      entries.slice(0, isLong ? 2 : undefined).map(([key, child]) => [key, cut(child, [...path, key])]),
    );
  };
  return toYaml(cut(object, []), { commentFor: (path) => notes.get(JSON.stringify(path)) });
}

export const EFFECT_TEXT: Record<AffectedResource['effect'], string> = {
  refused: 'refused on every write',
  ratcheted: 'refused on create; once stored, spared until that part is edited',
  stripped: 'stripped',
  unserved: 'not served',
};

export function resourceName({ namespace, name }: AffectedResource): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** "2 of 40 resources would be hit". */
export function impactSummary({ checked, affected }: { checked: number; affected: AffectedResource[] }): string {
  const hit = new Set(
    affected.map((resource) => JSON.stringify([resource.crd, resourceName(resource), resource.file])),
  );
  return `${hit.size} of ${counted(checked, 'resource')} would be hit`;
}
