// Prints the result of `crdgen diff`.
import { stringifyJson } from '../../lib/core/json.js';
import type { AffectedResource, Change } from '../diff/change.js';
import { diff, type DiffOptions, type DiffResult } from '../diff/index.js';
import {
  acrossVersions,
  captionOf,
  EFFECT_TEXT,
  entriesOf,
  impactSummary,
  resourceName,
} from '../diff/report/entries.js';
import {
  sectionOf,
  SECTIONS,
  summaryOf,
  talliesOf,
  witnessText,
  type Entry,
  type Section,
} from '../diff/report/entries.js';
import { markdownReport } from '../diff/report/markdown.js';
import { clientsLine, HARM_TEXT, harmLines, majorReasons } from '../diff/report/summary.js';
import { groupBy } from '../model/order.js';
import type { ExitCode } from './command.js';
import { diagnosticAsJson, githubAnnotation, placeText, printDiagnostics, type Format } from './report.js';
import { displayPath, paint, printable, startProgress, type Style } from './terminal.js';

const STYLES: Record<Section, Style> = { breaking: 'red', risky: 'yellow', accepted: 'cyan', safe: 'green' };
/** More safe entries than this are counted instead, so that they do not bury the others. */
const MAX_SAFE_ENTRIES = 20;
/** Witnesses take most of a long report. */
const MAX_WITNESSES = 10;
const LEVELS = { breaking: 'error', risky: 'warning', accepted: 'notice' } as const;

export async function runDiff(options: DiffOptions, format: Format | 'markdown'): Promise<ExitCode> {
  const readsInput = [options.old, options.new, ...(options.resources ?? [])].includes('-');
  const input = readsInput ? (await (await import('./validate.js')).readStandardInput()).text : undefined;
  const progress = startProgress();
  const result = await diff({ ...options, input, onProgress: progress.update }).finally(progress.clear);
  if (format !== 'json') printDiagnostics(result.diagnostics, format === 'github' ? format : 'text');
  const reports = { text: textReport, json: jsonReport, github: githubReport, markdown: markdownReport };
  process.stdout.write(reports[format](result));
  return result.failed ? 1 : 0;
}

export function jsonReport({ changes, clients, resources, diagnostics }: DiffResult): string {
  const shown = <T extends { file?: string }>(item: T): T =>
    item.file ? { ...item, file: displayPath(item.file) } : item;
  const report = {
    changes: changes.map(shown),
    clients,
    resources: resources && { ...resources, affected: resources.affected.map(shown) },
    diagnostics: diagnostics.map(diagnosticAsJson),
  };
  // A witness may hold an integer that JSON.stringify cannot write.
  return `${stringifyJson(report)}\n`;
}

function oneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}

function placeOf({ path, versions }: Entry): string {
  return [path, versions.length > 0 && `(${versions.join(', ')})`].filter(Boolean).join(' ');
}

function resourceText(resource: AffectedResource): string {
  const { crd, path, message, effect } = resource;
  return `${crd} ${resourceName(resource)}: ${path && `${path}: `}${message} (${EFFECT_TEXT[effect]})`;
}

export function textReport({ changes, clients, resources }: DiffResult): string {
  const entries = entriesOf(changes);
  const countsSafe = entries.filter((entry) => sectionOf(entry) === 'safe').length > MAX_SAFE_ENTRIES;
  const witnessed = entries.filter((entry) => entry.witness && entry.accepted === undefined);
  const shown = new Set(witnessed.slice(0, MAX_WITNESSES));
  const blocks = SECTIONS.filter((section) => section !== 'safe' || !countsSafe).flatMap((section) => {
    const harmText = ({ harm }: Entry): string => (harm && section === 'breaking' ? `: ${HARM_TEXT[harm]}` : '');
    const groups = groupBy(
      entries.filter((entry) => sectionOf(entry) === section),
      (entry) => `${paint(STYLES[section], section)} ${paint('bold', oneLine(entry.crd))}${harmText(entry)}`,
    );
    return [...groups].map(([heading, own]) =>
      [heading, ...own.flatMap((entry) => entryLines(entry, shown.has(entry)))].join('\n'),
    );
  });
  if (countsSafe) {
    const tallies = talliesOf(changes.filter((change) => sectionOf(change) === 'safe'));
    const heading = `${paint(STYLES.safe, 'safe')} ${paint('dim', '(the markdown and json formats list each)')}`;
    blocks.push([heading, ...tallies.map(([crd, tally]) => `  - ${oneLine(crd)}: ${tally}`)].join('\n'));
  }
  if (resources?.affected.length) {
    const lines = resources.affected.map(
      (resource) => `  ${oneLine((resource.file ? `${placeText(resource)}: ` : '') + resourceText(resource))}`,
    );
    blocks.push([paint('bold', 'Resources that would be hit'), ...lines].join('\n'));
  }
  if (witnessed.length > MAX_WITNESSES)
    blocks.push(
      paint('dim', `The json format has ${witnessed.length} witnesses, of which ${MAX_WITNESSES} are shown here.`),
    );
  const summary = [paint('bold', `${summaryOf(changes)}.${resources ? ` ${impactSummary(resources)}.` : ''}`)];
  if (changes.length > 0) {
    summary.push(...[...harmLines(changes), clientsLine(clients)].map((line) => `${oneLine(line)}.`));
    summary.push(...majorReasons(clients).map((reason) => `  - ${oneLine(reason)}`));
  }
  return `${[summary.join('\n'), ...blocks].join('\n\n')}\n`;
}

function entryLines(entry: Entry, showsWitness: boolean): string[] {
  const place = placeOf(entry);
  const lines = [`  - ${oneLine(`${place && `${place}: `}${entry.message}`)} ${paint('dim', `[${entry.code}]`)}`];
  for (const path of entry.alsoAt) lines.push(`    also ${oneLine(path)}`);
  if (entry.accepted !== undefined) return [...lines, `    accepted: ${oneLine(entry.accepted)}`];
  if (entry.severity !== 'safe' && entry.file) lines.push(paint('dim', `    at ${oneLine(placeText(entry))}`));
  if (!showsWitness) return lines;
  // The bar keeps a CI runner from reading a line of the witness as a command.
  const yaml = printable(witnessText(entry)).trimEnd().split('\n');
  return [...lines, `    ${captionOf(entry)}:`, ...yaml.map((line) => `    ${paint('dim', '|')} ${line}`)];
}

/** Safe changes get no annotation: GitHub shows only a few. */
export function githubReport({ changes, clients, resources }: DiffResult): string {
  const annotations = acrossVersions(changes).flatMap((entry) => {
    const section = sectionOf(entry);
    if (section === 'safe') return [];
    const lines = [`${[entry.crd, placeOf(entry)].filter(Boolean).join(' ')}: ${entry.message}`, ...detailsOf(entry)];
    return [githubAnnotation(LEVELS[section], entry, `${entry.severity}: ${entry.code}`, lines.join('\n'))];
  });
  const hits = (resources?.affected ?? []).map((resource) =>
    githubAnnotation('warning', resource, `resource ${resource.effect}`, resourceText(resource)),
  );
  const summary = [summaryOf(changes), ...(changes.length > 0 ? [clientsLine(clients)] : [])];
  return `${[...summary.map((line) => `${line}.`), ...annotations, ...hits].join('\n')}\n`;
}

function detailsOf(change: Change): string[] {
  if (change.accepted !== undefined) return [`Accepted: ${change.accepted}`];
  return change.witness ? [`${captionOf(change)}:`, witnessText(change).trimEnd()] : [];
}
