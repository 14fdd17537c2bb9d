// SARIF 2.1.0, which code scanning reads.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic } from '../../model/diagnostic.js';
import { packageVersion } from '../../package.js';

function locationOf({ file, line, column }: Diagnostic, pathOf: (file: string) => string): object[] {
  if (file === undefined) return [];
  const shown = pathOf(file);
  const uri = path.isAbsolute(shown) ? pathToFileURL(shown).href : shown.split('/').map(encodeURIComponent).join('/');
  return [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line ?? 1, startColumn: column } } }];
}

/** `notes` are about the run, such as what it skipped. They are no alerts. */
export function sarifReport(
  diagnostics: readonly Diagnostic[],
  notes: readonly string[],
  pathOf: (file: string) => string,
): string {
  const codes = [...new Set(diagnostics.map(({ code }) => code))];
  const rules = codes.map((id) => ({ id, shortDescription: { text: id.replaceAll('-', ' ') } }));
  const results = diagnostics.map((found) => ({
    ruleId: found.code,
    ruleIndex: codes.indexOf(found.code),
    level: found.severity,
    // SARIF reads `[text](1)` as a link.
    message: {
      text: [found.message, found.hint]
        .filter(Boolean)
        .join('\n')
        .replace(/\[([^\]]*)\](?=\()/g, '\\[$1\\]'),
    },
    locations: locationOf(found, pathOf),
  }));
  const run = {
    tool: { driver: { name: 'crdgen', version: packageVersion(), rules } },
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: notes.map((text) => ({ level: 'note', message: { text } })),
      },
    ],
    columnKind: 'utf16CodeUnits',
    results,
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, undefined, 2)}\n`;
}
