// Makes tightening edits to real CRDs, and counts how many of diff's breaking findings have a witness.
//   npx tsx scripts/witness-rate.ts [--rounds N] [--server] [--verbose] FOLDER...
// Each round tries each kind of edit once on each CRD. With --server, a real API server checks every witness.
import { parseArgs } from 'node:util';
import type { Change, Evidence } from '../generator/diff/change.js';
import { compareDefinitions } from '../generator/diff/changes.js';
import { definitionOf, definitionsIn } from '../generator/diff/inputs/definitions.js';
import { documentsOf } from '../generator/diff/inputs/sides.js';
import { storageVersionOf } from '../generator/model/api.js';
import { Dice } from '../generator/values/dice.js';
import { startControlPlane } from '../lib/testing/index.js';
import type { CustomResourceDefinition } from '../lib/validator/crd.js';
import { cloneJson, type JsonValue } from '../lib/core/json.js';
import { faultsOf, inBatches } from './diff/on-server.js';
import { nodesOf, TIGHTENING_EDITS, type Pick } from './diff/tightening-edits.js';

const REQUIRED_RATE = 0.9;
const CRDS_AT_ONCE = 20;

const { values: flags, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '1' }, server: { type: 'boolean' }, verbose: { type: 'boolean' } },
});
const dice = new Dice();
const pick: Pick = (items) => dice.pick(items)!;

interface Outcome {
  edit: string;
  old: CustomResourceDefinition;
  new: CustomResourceDefinition;
  changes: Change[];
}

/** Only its storage version, and without descriptions, which keeps the server quick. */
function trimmed(crd: CustomResourceDefinition): CustomResourceDefinition {
  const version = cloneJson({ ...storageVersionOf(crd)!, served: true });
  for (const node of nodesOf(version.schema.openAPIV3Schema)) delete node.description;
  return { ...crd, spec: { ...crd.spec, versions: [version] } };
}

/** Nothing where the edit fits no node, or gives a CRD that the server would refuse. */
function outcomeOf(old: CustomResourceDefinition, edit: string): Outcome[] {
  const next = cloneJson(old);
  const { spec, status } = next.spec.versions[0]!.schema.openAPIV3Schema.properties ?? {};
  const nodes = [spec, status].flatMap((part) => (part ? nodesOf(part) : []));
  const start = nodes.indexOf(pick(nodes));
  if (![...nodes.slice(start), ...nodes.slice(0, start)].some((node) => TIGHTENING_EDITS[edit]!(node, pick))) return [];
  const [before, after] = [old, next].map((crd) => [definitionOf({ value: crd as unknown as JsonValue }, [])!]);
  const changes = compareDefinitions({ old: before!, new: after! })[0]!.judged.map(({ change }) => change);
  return changes.some(({ code }) => code === 'crd-refused') ? [] : [{ edit, old, new: next, changes }];
}

const crds = folders
  .flatMap((folder) => definitionsIn(documentsOf(folder, { cwd: '.' })))
  .map(({ crd }) => trimmed(crd));
const edits = Array.from({ length: Number(flags.rounds) }, () => Object.keys(TIGHTENING_EDITS)).flat();
const outcomes = crds.flatMap((crd) => edits.flatMap((edit) => outcomeOf(crd, edit)));
const evidenceOf = ({ changes }: Outcome): Evidence[] =>
  changes.filter((change): change is Change & Evidence => change.witness !== undefined);

for (const { edit, changes } of flags.verbose ? outcomes.filter((outcome) => evidenceOf(outcome).length === 0) : []) {
  for (const { severity, crd, path, message } of changes) console.log(`${severity} ${edit} ${crd} ${path}: ${message}`);
}
const breaking = outcomes.flatMap(({ changes }) => changes).filter(({ severity }) => severity === 'breaking');
const witnessed = outcomes.flatMap(evidenceOf);
const worstIs = (severity: string): number =>
  outcomes.filter(({ changes }) => (changes[0]?.severity ?? 'safe') === severity).length;
console.log(
  `${outcomes.length} edits to ${crds.length} CRDs: ${worstIs('breaking')} breaking, ${worstIs('risky')} risky, ${worstIs('safe')} safe`,
);
console.log(`${witnessed.length} of ${breaking.length} breaking findings have a witness`);
if (!(witnessed.length / breaking.length >= REQUIRED_RATE)) process.exitCode = 1;

if (flags.server) {
  const plane = await startControlPlane();
  const checked = outcomes.filter((outcome) => evidenceOf(outcome).length > 0);
  const faults = (
    await inBatches(checked, CRDS_AT_ONCE, (outcome) => faultsOf(plane, outcome, evidenceOf(outcome))).finally(() =>
      plane.stop(),
    )
  ).flat();
  for (const fault of faults) console.log(fault);
  console.log(`The server confirms ${witnessed.length - faults.length} of ${witnessed.length} witnesses`);
  if (faults.length > 0) process.exitCode = 1;
}
