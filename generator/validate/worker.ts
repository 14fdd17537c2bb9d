// One thread of a large run. It is told all that verdicts depend on, since a pipe or a cluster cannot be read twice.
import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import type { JsonValue } from '../../lib/core/json.js';
import type { ValidateConfig } from '../config/validate.js';
import { CrdCatalog, StoredObjects } from './catalog.js';
import { Examiner } from './examiner.js';
import type { Input } from './inputs.js';
import type { JudgeSettings } from './judge.js';
import type { PolicyObjects } from './policies.js';
import { documentFrom } from './references.js';
import { Screen } from './screen.js';
import { Layout } from './skip/layout.js';

export interface Briefing {
  settings: Omit<JudgeSettings, 'crds' | 'old'>;
  skips: ValidateConfig;
  layoutFiles: readonly string[];
  crds: JsonValue[];
  stored: JsonValue[];
  policyObjects: PolicyObjects | undefined;
}

async function examinerFor(briefing: Briefing): Promise<Examiner> {
  const { skips, policyObjects } = briefing;
  const crds = new CrdCatalog();
  for (const crd of briefing.crds) crds.add(documentFrom('', crd));
  const settings = { ...briefing.settings, crds, old: new StoredObjects(briefing.stored) };
  const layout = new Layout(briefing.layoutFiles);
  const examiner = new Examiner(settings, new Screen(skips, layout));
  if (policyObjects) {
    const { loadPolicies } = await import('./policies.js');
    examiner.policies = await loadPolicies(policyObjects, { ...settings, layout, literal: skips.literal });
  }
  return examiner;
}

const examiner = await examinerFor(workerData as Briefing);
for await (const [batch] of on(parentPort!, 'message') as AsyncIterable<[Input[]]>) {
  const answer = [];
  for (const input of batch) answer.push(await examiner.resultsOf(input));
  parentPort!.postMessage(answer);
}
