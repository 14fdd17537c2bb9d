// Brings an output folder up to date, so that a failure or a kill at any point leaves every file whole.
import { accessSync, constants, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { hasErrors } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';
import { withExclusiveOutput } from './lock.js';
import { planOutput, type FileChange, type Plan } from './plan.js';
import { RECORD_FILE, recordText } from './record.js';
import { writing } from './unwritable.js';

/** Files that are already right are not touched. Nothing is written if the plan has errors. */
export async function writeOutput(out: string, files: readonly OutputFile[]): Promise<Plan> {
  try {
    return await withExclusiveOutput(out, (scratch) => {
      const plan = planOutput(out, files);
      if (!hasErrors(plan.diagnostics) && plan.changes.length > 0) applyPlan(out, scratch, plan, files);
      return plan;
    });
  } catch (thrown) {
    // A folder that cannot be written is no fault while it is current.
    const plan = planOutput(out, files);
    if (plan.changes.length > 0) throw thrown;
    return plan;
  }
}

function applyPlan(out: string, scratch: string, plan: Plan, files: readonly OutputFile[]): void {
  const ofKind = (kind: FileChange['kind']): FileChange[] =>
    plan.changes.filter((change) => change.kind === kind && change.path !== RECORD_FILE);
  let staged = 0;
  const prepared = new Set<string>();
  const prepare = (folder: string): void => {
    if (prepared.has(folder)) return;
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    prepared.add(folder);
  };

  /** Does all that can fail for lack of space or rights, and gives the step that puts the file in place. */
  const stage = (name: string, text: string): (() => void) => {
    const [draft, target] = [path.join(scratch, String(staged++)), path.join(out, name)];
    writing(target, () => {
      prepare(path.dirname(target));
      writeFileSync(draft, text);
    });
    return () => writing(target, () => renameSync(draft, target));
  };
  const remove = (name: string) => (): void => writing(path.join(out, name), () => removeFile(out, name));

  // The record covers old and new files while both exist. New files precede the changed ones that import them.
  const wanted = files.map((file) => file.path);
  const steps = [
    stage(RECORD_FILE, recordText([...plan.recorded, ...wanted])),
    ...[...ofKind('missing'), ...ofKind('stale')].map((change) => stage(change.path, change.after)),
    ...ofKind('orphaned').map((change) => remove(change.path)),
    stage(RECORD_FILE, recordText(wanted)),
  ];
  for (const step of steps) step();
}

/** Also removes the folders that this leaves empty. */
function removeFile(out: string, name: string): void {
  rmSync(path.join(out, name), { force: true });
  for (let folder = path.dirname(name); folder !== '.'; folder = path.dirname(folder)) {
    if (readdirSync(path.join(out, folder)).length > 0) return;
    rmdirSync(path.join(out, folder));
  }
}
