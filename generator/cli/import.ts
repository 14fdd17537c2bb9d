// Runs `crdgen import`.
import { counted } from '../../lib/core/words.js';
import type { Replacement } from '../import/built-ins.js';
import { importCrds, type ImportOptions } from '../import/index.js';
import { hasErrors } from '../model/diagnostic.js';
import { groupBy } from '../model/order.js';
import type { ExitCode } from './command.js';
import { printDiagnostics } from './report.js';
import { displayPath, printable, startProgress } from './terminal.js';

interface Arguments extends Pick<ImportOptions, 'to' | 'force' | 'builtInTypes'> {
  crds?: string[];
  out: string;
  cluster?: boolean;
  kubeconfig?: string;
  context?: string;
  readsInput: boolean;
}

/** Copies of one type that change in the same way are told together. */
function describe(replacements: Replacement[]): string[] {
  if (replacements.length === 0) return ['No copies of built-in types were found.', ''];
  const alike = groupBy(replacements, ({ name, changes }) => JSON.stringify([name, changes]));
  const blocks = [...alike.values()].flatMap((same) => {
    const { name, module, changes } = same[0]!;
    return [
      `${name} of ${module} replaces:`,
      ...same.map(({ crd, version, path }) => `  ${crd} ${version} ${path}`),
      ...changes.map(({ severity, path, message }) => `    ${severity.padEnd(8)} ${name}${path}: ${message}`),
      '',
    ];
  });
  return [...blocks, 'The fields inside these types lose their descriptions.', ''];
}

export async function runImport({
  crds = [],
  to,
  out,
  force,
  builtInTypes,
  cluster,
  kubeconfig,
  context,
  readsInput,
}: Arguments): Promise<ExitCode> {
  const piped = readsInput && !cluster ? [await (await import('./validate.js')).readStandardInput()] : [];
  const progress = startProgress();
  const { files, diagnostics, replacements } = await importCrds({
    crds: [...crds, ...piped],
    to,
    out,
    force,
    builtInTypes,
    cluster: cluster ? { kubeconfig, context } : undefined,
    onProgress: (status) => progress.update(status),
  }).finally(() => progress.clear());

  printDiagnostics(diagnostics, 'text');
  if (hasErrors(diagnostics)) {
    console.error('Nothing was written.');
    return 1;
  }
  for (const line of replacements ? describe(replacements) : []) console.log(printable(line));
  for (const file of files) console.log(printable(displayPath(file)));
  console.log(`Wrote ${counted(files.length, 'file')}. Next: crdgen build${out === 'schemas' ? '' : ` ${out}`}`);
  return 0;
}
