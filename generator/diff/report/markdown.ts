// The report as a pull request comment.
import { Buffer } from 'node:buffer';
import { markdownCode, markdownCodeBlock, markdownCommentText } from '../../emit/markdown.js';
import { groupBy } from '../../model/order.js';
import { HARMS, type AffectedResource } from '../change.js';
import type { DiffResult } from '../index.js';
import {
  captionOf,
  EFFECT_TEXT,
  entriesOf,
  impactSummary,
  resourceName,
  sectionOf,
  summaryOf,
  witnessText,
  type Entry,
  type Section,
} from './entries.js';
import { clientsLine, HARM_TEXT, harmLines, majorReasons } from './summary.js';

/** GitHub takes 65,536 characters. The rest is room for what a workflow puts around the report. */
export const MAX_COMMENT_BYTES = 60_000;
const MAX_MESSAGE_LENGTH = 600;
const MAX_OTHER_PATHS = 10;
const TITLES: Record<Section, string> = { breaking: 'Breaking', risky: 'Risky', accepted: 'Accepted', safe: 'Safe' };

interface Detail {
  /** Of each section's entries, and of the resources. */
  count: number;
  safeCount: number;
  witnesses: number;
}

export function markdownReport(result: DiffResult): string {
  const entries = entriesOf(result.changes);
  const all = Math.max(entries.length, result.resources?.affected.length ?? 0);
  const detail: Detail = { count: all, safeCount: all, witnesses: all };
  // The least important goes first: safe changes, then witnesses, then the ends of the other lists.
  for (;;) {
    const report = render(result, entries, detail);
    const dial = (['safeCount', 'witnesses', 'count'] as const).find((name) => detail[name] > 0);
    if (Buffer.byteLength(report) <= MAX_COMMENT_BYTES || dial === undefined) return report;
    detail[dial] = Math.floor(detail[dial] * 0.7);
  }
}

function render({ changes, clients, resources }: DiffResult, entries: Entry[], detail: Detail): string {
  const section = (name: Section): string[] => {
    const own = entries.filter((entry) => sectionOf(entry) === name);
    if (own.length === 0) return [];
    if (name === 'breaking') {
      return [...HARMS, undefined].flatMap((harm) => {
        const some = own.filter((entry) => entry.harm === harm);
        const title = `### ${TITLES.breaking}${harm ? `: ${HARM_TEXT[harm]}` : ''}`;
        return some.length > 0 ? [title, ...entryBlocks(some, detail.count, detail.witnesses)] : [];
      });
    }
    const blocks = entryBlocks(own, name === 'safe' ? detail.safeCount : detail.count, detail.witnesses);
    return name === 'risky'
      ? [`### ${TITLES[name]}`, ...blocks]
      : [folded(`${TITLES[name]} changes`, blocks.join('\n\n'))];
  };
  const hit = resources?.affected.length
    ? ['### Resources that would be hit', ...resourceBlocks(resources.affected, detail.count)]
    : [];
  const lead = [
    ...[...harmLines(changes), clientsLine(clients)].map((line) => `- ${shortText(line)}.`),
    ...majorReasons(clients).map((reason) => `  - ${shortText(reason)}`),
  ];
  const blocks = [
    '## CRD changes',
    `**${summaryOf(changes)}.**${resources ? ` ${impactSummary(resources)}.` : ''}`,
    ...(changes.length > 0 ? [lead.join('\n')] : []),
    ...[section('breaking'), hit, section('risky'), section('accepted'), section('safe')].flat(),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

function leftOut(total: number, shown: number): string[] {
  return total > shown ? [`_${total - shown} more did not fit. Run \`crdgen diff\` to see them all._`] : [];
}

function shortText(text: string): string {
  return markdownCommentText(
    text.length > MAX_MESSAGE_LENGTH ? `${[...text].slice(0, MAX_MESSAGE_LENGTH).join('')}...` : text,
  );
}

function entryBlocks(entries: Entry[], count: number, witnesses: number): string[] {
  const withWitness = new Set(entries.filter(({ witness }) => witness).slice(0, witnesses));
  const byCrd = [...groupBy(entries.slice(0, count), ({ crd }) => crd)];
  const blocks = byCrd.flatMap(([crd, own]) => [
    `**${markdownCode(crd)}**`,
    own.map((entry) => item(entry, withWitness.has(entry))).join('\n'),
  ]);
  const lacksWitnesses = entries.slice(0, count).some((entry) => entry.witness && !withWitness.has(entry));
  return [...blocks, ...leftOut(entries.length, count), ...(lacksWitnesses ? ['_Some witnesses did not fit._'] : [])];
}

function item(entry: Entry, showsWitness: boolean): string {
  const { path, alsoAt, versions, message, code, accepted } = entry;
  const paths = [path, ...alsoAt].filter(Boolean);
  const named = paths.slice(0, MAX_OTHER_PATHS).map((one) => markdownCode(one));
  if (paths.length > named.length) named.push(`${paths.length - named.length} more`);
  const place = [named.join(', '), versions.length > 0 && `(${markdownCommentText(versions.join(', '))})`]
    .filter(Boolean)
    .join(' ');
  const reason = accepted === undefined ? '' : `<br>Accepted: ${shortText(accepted)}`;
  const line = `- ${place && `${place}: `}${shortText(message)} <sub>${code}</sub>${reason}`;
  if (!showsWitness) return line;
  const witness = folded(captionOf(entry), markdownCodeBlock(witnessText(entry), 'yaml'));
  return `${line}\n${witness.replace(/^(?=.)/gm, '  ')}\n`;
}

function resourceBlocks(affected: AffectedResource[], count: number): string[] {
  const lines = affected.slice(0, count).map((resource) => {
    const { crd, path, message, effect } = resource;
    return `- ${markdownCode(`${crd} ${resourceName(resource)}`)}: ${path && `${markdownCode(path)} `}${shortText(message)} (${EFFECT_TEXT[effect]})`;
  });
  return [folded('Resources', [lines.join('\n'), ...leftOut(affected.length, count)].join('\n\n'))];
}
