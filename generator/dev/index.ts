// `crdgen dev`: the operator against a throwaway control plane, rebuilt and restarted on every change.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { findBinaries, startControlPlane, type ControlPlane } from '../../lib/testing/index.js';
import { causeOf } from '../../lib/runtime/webhook/review.js';
import { CONFIG_FILE } from '../config/config.js';
import { ChangeWatcher } from '../files/change-watcher.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { Builder } from '../pipeline/builder.js';
import { operatorConfigIn, readProject } from '../scaffold/project.js';
import { controllerPaths } from '../sources/controllers/index.js';
import { installApis, replacePermissions } from './install.js';
import { OperatorProcess } from './operator-process.js';

export type DevEvent =
  | { type: 'diagnostics'; diagnostics: Diagnostic[] }
  /** After a failure, the last good operator goes on running. */
  | { type: 'failed' }
  | { type: 'started'; kubeconfig: string; binaries: string }
  | { type: 'exited'; how: string };

export interface DevOptions {
  cwd?: string;
  /** The operator's entry point. Default: `src/main.ts`. */
  entry?: string;
  /** Ends it all. */
  signal: AbortSignal;
  onEvent: (event: DevEvent) => void;
}

export async function dev({ cwd, entry = 'src/main.ts', signal, onEvent }: DevOptions): Promise<void> {
  let config = await operatorConfigIn(cwd);
  const { root } = config;
  const entryFile = path.resolve(root, entry);
  checkRunnable(entryFile, root);

  const plane = await startPlane();
  const builder = new Builder();
  const watcher = new ChangeWatcher();
  let operator: OperatorProcess | undefined;

  const rebuildAndRestart = async (): Promise<boolean> => {
    config = await operatorConfigIn(root);
    const { ok, diagnostics, stubs } = await builder.run(config);
    watcher.overlook(stubs);
    onEvent({ type: 'diagnostics', diagnostics });
    if (!ok) return false;
    const project = await readProject(config);
    const settings = await installApis(plane, project);
    // For a moment there are no roles, and an operator that still ran would be refused.
    await operator?.stop();
    const env = { ...process.env, ...settings, KUBECONFIG: await replacePermissions(plane, project) };
    operator = new OperatorProcess(entryFile, root, env, (how) => onEvent({ type: 'exited', how }));
    return true;
  };

  try {
    while (!signal.aborted) {
      const since = Date.now();
      const isStarted = await rebuildAndRestart().catch((thrown) => {
        if (!signal.aborted) onEvent({ type: 'diagnostics', diagnostics: diagnosticsOf(thrown) });
        return false;
      });
      if (signal.aborted) break;
      await watcher.follow({
        files: [path.join(root, CONFIG_FILE), entryFile, ...builder.inputs],
        trees: [...config.sources, ...controllerPaths(config), ...codeFolders(entryFile, root, config.out)],
        ignored: config.out,
        since,
      });
      onEvent(
        isStarted ? { type: 'started', kubeconfig: plane.kubeconfig, binaries: plane.binaries } : { type: 'failed' },
      );
      await watcher.nextChange(signal);
    }
  } finally {
    await watcher.close();
    await operator?.stop();
    await plane.stop();
  }
}

/** Not the whole project, where a redirected log or a database would restart the operator for ever. */
function codeFolders(entryFile: string, root: string, out: string): string[] {
  return [path.join(path.dirname(out), 'webhooks'), path.dirname(entryFile)].filter((folder) => folder !== root);
}

function checkRunnable(entryFile: string, root: string): void {
  if (!existsSync(entryFile)) {
    const hint = "Name the operator's entry point: crdgen dev FILE.";
    throw new UsageError(error('cannot-run', { file: entryFile }, 'this file does not exist', hint));
  }
  try {
    createRequire(path.join(root, 'package.json')).resolve('tsx');
  } catch {
    const hint = 'Run npm install, or npm install --save-dev tsx.';
    throw new UsageError(error('cannot-run', undefined, 'tsx, which runs the operator, is not installed', hint));
  }
}

async function startPlane(): Promise<ControlPlane> {
  try {
    // Kubebuilder's assets come without it.
    const controllerManager = existsSync(path.join(await findBinaries(), 'kube-controller-manager'));
    return await startControlPlane({ controllerManager });
  } catch (thrown) {
    throw new UsageError(...diagnosticsOf(thrown));
  }
}

function diagnosticsOf(thrown: unknown): Diagnostic[] {
  return thrown instanceof UsageError ? thrown.diagnostics : [error('cannot-run', undefined, causeOf(thrown))];
}
