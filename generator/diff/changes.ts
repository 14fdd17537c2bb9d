// Compares two sets of CRDs, and looks for a witness of each change that may break something.
import type { JsonPath } from '../../lib/core/json.js';
import { equalJson } from '../../lib/core/json.js';
import { minorVersion } from '../../lib/validator/versions.js';
import { endsOf, serversOf, type Servers } from '../config/versions.js';
import { sortedBy } from '../model/order.js';
import { SEVERITIES, type Change } from './change.js';
import { compareCrd, refusals, type CrdFinding } from './compare/crd.js';
import type { Pair, Probe } from './finding.js';
import { statusRemark } from './compare/servers.js';
import { compareVersion } from './compare/version.js';
import type { Definition } from './inputs/definitions.js';
import { counterpartOf } from './inputs/sides.js';
import { findWitness, type SearchResult } from './witness/search.js';
import { Trial } from './witness/trial.js';

/** A change, with the means to tell whether it hits a given value. */
export interface Judged {
  change: Change;
  probes: Probe[];
}

export interface Comparison {
  old: Definition | undefined;
  new: Definition | undefined;
  judged: Judged[];
}

export function compareDefinitions(
  sides: Pair<Definition[]>,
  onProgress?: (status: string) => void,
  servers = serversOf({}),
): Comparison[] {
  const oldNames = new Set(sides.old.map(({ crd }) => crd.metadata.name));
  const pairs: Omit<Comparison, 'judged'>[] = sides.old.map((old) => {
    const free = sides.new.filter(
      ({ crd }) => crd.metadata.name === old.crd.metadata.name || !oldNames.has(crd.metadata.name),
    );
    return { old, new: counterpartOf(old.crd, free) };
  });
  const matched = new Set(pairs.map((pair) => pair.new));
  for (const added of sides.new) if (!matched.has(added)) pairs.push({ old: undefined, new: added });
  return sortedBy(pairs, nameOf).map((pair) => {
    onProgress?.(`Comparing ${nameOf(pair)}`);
    const order = ({ change }: Judged): string =>
      [SEVERITIES.indexOf(change.severity), change.path, change.code, change.message, change.version].join('\0');
    return { ...pair, judged: sortedBy(judge(pair, servers), order) };
  });
}

function nameOf({ old, new: next }: Omit<Comparison, 'judged'>): string {
  return (old ?? next)!.crd.metadata.name;
}

function* judge(pair: Omit<Comparison, 'judged'>, servers: Servers): Generator<Judged> {
  const { old, new: next } = pair;
  const judged = (finding: CrdFinding, from: JsonPath = [], trials: Trial[] = []): Judged => {
    const { version = '', path = '', code, at = [], probes = [], tightens } = finding;
    const { evidence, isOutOfReach } = trials.reduce<SearchResult>(
      (found, trial) => (found.evidence ? found : findWitness(probes, trial)),
      {},
    );
    const message = finding.message + (evidence ? statusRemark(evidence, next!.crd, servers.kubernetesVersion) : '');
    const severity = evidence || (tightens && isOutOfReach) ? 'breaking' : finding.severity;
    // Finding a line in a manifest means parsing it again, which a safe change is not worth.
    const isWorthALine = severity !== 'safe' || next?.isFromSource;
    const location = isWorthALine ? next?.document.locate?.([...from, ...at], 'key') : undefined;
    return { change: { crd: nameOf(pair), version, path, severity, code, message, ...evidence, ...location }, probes };
  };
  if (!next)
    return yield judged({
      code: 'crd-removed',
      severity: 'breaking',
      message: 'CRD removed: deleting it deletes all its objects',
    });
  if (!old) yield judged({ code: 'crd-added', severity: 'safe', message: 'CRD added' });
  if (!old || !equalJson(old.document.value, next.document.value))
    for (const finding of refusals(old, next, servers)) yield judged(finding);
  if (!old) return;

  for (const finding of compareCrd({ old, new: next })) yield judged(finding);
  for (const [index, version] of next.crd.spec.versions.entries()) {
    const before = old.crd.spec.versions.find(({ name }) => name === version.name);
    if (!before) continue;
    const isServed = before.served && version.served;
    // Nobody could write an unserved version, so its schema matters only where objects are stored in it.
    if (!isServed && !(before.storage && version.storage)) continue;
    const trials = isServed ? endsOf(servers).map((server) => new Trial(old.crd, next.crd, version.name, server)) : [];
    const newest = minorVersion(endsOf(servers).at(-1));
    for (const finding of compareVersion({ old: old.crd, new: next.crd }, { old: before, new: version }, newest)) {
      const severity = !isServed && finding.severity === 'breaking' ? 'risky' : finding.severity;
      yield judged({ ...finding, severity, version: version.name }, ['spec', 'versions', index], trials);
    }
  }
}
