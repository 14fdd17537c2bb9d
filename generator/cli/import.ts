// Runs `crdgen import`.
import { counted } from '../../lib/core/words.js';
import { importCrds, type ImportOptions } from '../import/index.js';
import { hasErrors } from '../model/diagnostic.js';
import type { ExitCode } from './command.js';
import { printDiagnostics } from './report.js';
import { displayPath, printable, startProgress } from './terminal.js';

interface Arguments extends Pick<ImportOptions, 'to' | 'force'> {
  crds?: string[];
  out: string;
  cluster?: boolean;
  kubeconfig?: string;
  context?: string;
  readsInput: boolean;
}

export async function runImport({
  crds = [],
  to,
  out,
  force,
  cluster,
  kubeconfig,
  context,
  readsInput,
}: Arguments): Promise<ExitCode> {
  const piped = readsInput && !cluster ? [await (await import('./validate.js')).readStandardInput()] : [];
  const progress = startProgress();
  const { files, diagnostics } = await importCrds({
    crds: [...crds, ...piped],
    to,
    out,
    force,
    cluster: cluster ? { kubeconfig, context } : undefined,
    onProgress: (status) => progress.update(status),
  }).finally(() => progress.clear());

  printDiagnostics(diagnostics, 'text');
  if (hasErrors(diagnostics)) {
    console.error('Nothing was written.');
    return 1;
  }
  for (const file of files) console.log(printable(displayPath(file)));
  console.log(`Imported ${counted(files.length, 'version')}. Next: crdgen build${out === 'schemas' ? '' : ` ${out}`}`);
  return 0;
}
