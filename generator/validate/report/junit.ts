// JUnit XML: a suite for each file, and a case for each document.
import type { Diagnostic } from '../../model/diagnostic.js';
import { groupBy } from '../../model/order.js';
import type { DocumentResult } from '../index.js';
import { SKIP_REASONS, type SkippedFile } from '../skip/reasons.js';

/** XML 1.0 has no way to write most control characters. */
const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

const escaped = (text: string, special = /[&<>"\t\n\r]/g): string =>
  text.replace(NOT_XML, '\ufffd').replace(special, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return content ? `<${name}${written.join('')}>${content}</${name}>` : `<${name}${written.join('')}/>`;
}

interface Case {
  file: string;
  outcome: 'passed' | 'failed' | 'skipped';
  xml: string;
}

function countsOf(cases: Case[]): Record<string, number> {
  const count = (wanted: Case['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return { tests: cases.length, failures: count('failed'), errors: 0, skipped: count('skipped') };
}

export class JUnitReport {
  private readonly cases: Case[] = [];

  constructor(private readonly pathOf: (file: string) => string) {}

  add({ document, kind, name, errors, warnings, skipReason, ...result }: DocumentResult): void {
    const file = this.pathOf(result.file);
    const [first] = errors;
    const parts = [
      first && element('failure', { type: first.code, message: first.message }, this.listed(errors)),
      !first && skipReason && element('skipped', { message: SKIP_REASONS[skipReason] }),
      warnings.length > 0 && element('system-out', {}, this.listed(warnings)),
    ];
    // Readers merge cases of one name, and a file can hold the same name in two namespaces.
    const title = [kind, name, `(document ${document})`].filter(Boolean).join(' ');
    const xml = element('testcase', { name: title, classname: file, file }, parts.filter(Boolean).join(''));
    this.cases.push({ file, xml, outcome: first ? 'failed' : skipReason ? 'skipped' : 'passed' });
  }

  text(skippedFiles: readonly SkippedFile[]): string {
    const unread = skippedFiles.map(({ reason, ...entry }): Case => {
      const file = this.pathOf(entry.file);
      const content = element('skipped', { message: SKIP_REASONS[reason] });
      return { file, outcome: 'skipped', xml: element('testcase', { name: file, classname: file, file }, content) };
    });
    const all = [...this.cases, ...unread];
    const suites = [...groupBy(all, ({ file }) => file)].map(([name, cases]) =>
      element('testsuite', { name, ...countsOf(cases) }, `${cases.map(({ xml }) => `\n    ${xml}`).join('')}\n  `),
    );
    const content = `${suites.map((suite) => `\n  ${suite}`).join('')}\n`;
    return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: 'crdgen', ...countsOf(all) }, content)}\n`;
  }

  private listed(diagnostics: readonly Diagnostic[]): string {
    const lines = diagnostics.map(({ file, line, column, severity, message, code, hint }) => {
      const place = [file && this.pathOf(file), line, column].filter(Boolean).join(':');
      return `${place}: ${severity}: ${message} [${code}]${hint ? `\n  fix: ${hint}` : ''}`;
    });
    return escaped(lines.join('\n'), /[&<>\r]/g);
  }
}
