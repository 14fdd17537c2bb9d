// Results as Markdown.
import os from 'node:os';
import type { Result, Settings, Target } from './row.js';

export function isMet({ measured, atMost = Infinity, atLeast = -Infinity }: Target): boolean {
  return measured <= atMost && measured >= atLeast;
}

export function describeRun({ runs }: Settings): string {
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model ?? os.arch()}`;
  const load = `a load of ${format(os.loadavg()[0])} at the start`;
  return `Node ${process.versions.node} on ${os.type()}, ${machine}, ${load}. Medians of ${runs}.\n`;
}

export function describeResult(name: string, { title, figures, targets }: Result): string {
  const columns = [...new Set(Object.values(figures).flatMap((figure) => Object.keys(figure)))];
  const table = [
    ['', ...columns],
    ['---', ...columns.map(() => '---:')],
    ...Object.entries(figures).map(([label, figure]) => [label, ...columns.map((column) => format(figure[column]))]),
  ];
  const lines = table.map((cells) => `| ${cells.join(' | ')} |`);
  return [`## ${name}: ${title}`, '', ...lines, '', ...targets.map(describeTarget), ''].join('\n');
}

function describeTarget(target: Target): string {
  const { label, measured, atMost, atLeast } = target;
  if (atMost === undefined && atLeast === undefined) return `- ${label}: ${format(measured)}`;
  const limit = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  return `- ${label}: ${format(measured)} (${limit}: ${isMet(target) ? 'met' : 'MISSED'})`;
}

function format(value: number | undefined): string {
  if (value === undefined) return '';
  return Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}
