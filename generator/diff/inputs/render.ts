// Runs the user's command that turns a folder into manifests, such as `kustomize build {}`.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Document } from '../../files/documents.js';
import { MAX_FILE_BYTES } from '../../files/limits.js';
import { parseManifests } from '../../files/manifests.js';
import { decodeText, unreadable } from '../../files/read.js';
import { error, UsageError } from '../../model/diagnostic.js';

const DEADLINE_MINUTES = 10;
/** The path reaches the shell as a variable, so that nothing in it is read as code. */
const PATH_WORD = process.platform === 'win32' ? '"%CRDGEN_SIDE%"' : '"$CRDGEN_SIDE"';

/** `{}` stands for `target`. A command without it runs inside `target`, and any other in `cwd`. */
export function rendered(command: string, target: string, cwd: string, side: string): Document[] {
  const {
    status,
    stdout,
    stderr,
    error: failure,
  } = spawnSync(
    command.replace(/(["']?)\{\}\1/g, () => PATH_WORD),
    {
      shell: true,
      cwd: command.includes('{}') ? cwd : folderOf(target, side),
      env: { ...process.env, CRDGEN_SIDE: target },
      stdio: ['ignore', 'pipe', 'pipe'],
      maxBuffer: MAX_FILE_BYTES,
      timeout: DEADLINE_MINUTES * 60_000,
    },
  );
  if (status !== 0) {
    const cause = failure?.message ?? (stderr.toString().trim() || `it exited with ${status}`);
    const hint = 'The command must print the manifests. {} in it stands for the path of the side.';
    throw new UsageError(error('render-failed', undefined, `"${command}" failed for ${side}: ${cause}`, hint));
  }
  const name = `<${side}, rendered>`;
  return [...parseManifests(decodeText(stdout, name), name)];
}

function folderOf(target: string, side: string): string {
  try {
    return statSync(target).isDirectory() ? target : path.dirname(target);
  } catch (thrown) {
    throw unreadable(side, thrown);
  }
}
