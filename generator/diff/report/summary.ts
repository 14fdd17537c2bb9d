// What a report leads with: how many changes there are, what the worst of them do, and what the clients need.
import { counted } from '../../../lib/core/words.js';
import { groupBy } from '../../model/order.js';
import { HARMS, type Change, type Harm } from '../change.js';
import type { ClientVerdict } from '../clients.js';
import { acrossVersions, sectionOf } from './entries.js';

const MAX_NAMED = 5;

export const HARM_TEXT: Record<Harm, string> = { 'data-lost': 'data is lost', 'writes-refused': 'writes are refused' };

/** Such as "Data is lost: 2 changes in a.example.com". */
export function harmLines(changes: Change[]): string[] {
  const entries = acrossVersions(changes).filter((entry) => sectionOf(entry) === 'breaking');
  return HARMS.flatMap((harm) => {
    const own = entries.filter((entry) => entry.harm === harm);
    if (own.length === 0) return [];
    const crds = [...new Set(own.map(({ crd }) => crd))];
    const where = crds.length > MAX_NAMED ? counted(crds.length, 'CRD') : crds.join(', ');
    return `${HARM_TEXT[harm].replace(/^./, (first) => first.toUpperCase())}: ${counted(own.length, 'change')} in ${where}`;
  });
}

export function clientsLine({ release }: ClientVerdict): string {
  return `The TypeScript clients need a ${release} release`;
}

/** The first reasons for a major release, each said once for all its versions. */
export function majorReasons({ reasons }: ClientVerdict): string[] {
  const majors = reasons.filter(({ release }) => release === 'major');
  const groups = [...groupBy(majors, ({ crd, path, message }) => JSON.stringify([crd, path, message])).values()];
  const lines = groups.slice(0, MAX_NAMED).map((same) => {
    const { crd, path, message } = same[0]!;
    const versions = same.map(({ version }) => version).join(', ');
    return `${[crd, path, versions && `(${versions})`].filter(Boolean).join(' ')}: ${message}`;
  });
  return groups.length > MAX_NAMED ? [...lines, `${groups.length - MAX_NAMED} more, which --format json lists`] : lines;
}
