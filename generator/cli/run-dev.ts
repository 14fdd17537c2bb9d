// Runs `crdgen dev` until a signal, and prints what happens.
import { dev, type DevEvent } from '../dev/index.js';
import type { ExitCode } from './command.js';
import { printDiagnostics } from './report.js';
import { shellWord } from './shell-word.js';
import { paint } from './terminal.js';

export async function runDev(entry: string): Promise<ExitCode> {
  const stop = new AbortController();
  // npm passes on the Ctrl-C that the terminal has already sent, so a second signal means nothing more.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());

  let isFirstStart = true;
  const onEvent = (event: DevEvent): void => {
    if (event.type === 'diagnostics') return printDiagnostics(event.diagnostics, 'text');
    if (event.type === 'failed') return console.log(`${paint('red', 'Failed')}. Waiting for a change.`);
    if (event.type === 'exited') return console.log(`The operator exited with ${event.how}. Waiting for a change.`);
    if (!isFirstStart) return console.log(`${paint('green', 'Restarted')} the operator.`);
    isFirstStart = false;
    console.log(`${paint('green', 'Started')} the operator. In another terminal, reach its control plane with:\n`);
    console.log(`  export KUBECONFIG=${shellWord(event.kubeconfig)} PATH=${shellWord(event.binaries)}:"$PATH"\n`);
    console.log('It restarts on every change. Ctrl-C ends it, and removes the control plane.');
  };
  await dev({ entry, signal: stop.signal, onEvent });
  return 0;
}
