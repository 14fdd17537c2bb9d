import { spawn } from 'node:child_process';
import path from 'node:path';
import { eventually } from '../support/cluster.js';
import { repositoryRoot } from '../support/project.js';

/** Runs a built example as its README says, until the test ends. */
export function runExample(scene, name: string, env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [path.join(repositoryRoot, 'dist/examples', name, 'main.js')], {
    env: { KUBECONFIG: scene.plane.kubeconfig, CRDGEN_NAMESPACES: scene.namespace, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let output = '';
  let exit: { code: number | null } | undefined;
  child.stderr.on('data', (chunk) => (output += chunk));
  child.on('close', (code) => (exit = { code }));
  const exitCode = async () => (await eventually(() => exit ?? false)).code;
  scene.atEnd(() => (child.kill('SIGKILL'), exitCode()));

  return {
    exitCode,
    output: () => output,
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    logged: (pattern: RegExp) =>
      eventually(() => {
        if (!pattern.test(output)) throw new Error(`${name} has not logged ${pattern}:\n${output}`);
      }),
  };
}
