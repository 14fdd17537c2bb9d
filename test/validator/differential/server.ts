// Asking the real server, and comparing its answer with ours.
import * as assert from 'uvu/assert';
import { eventually } from '../../../lib/testing/index.js';
import { isJsonObject, stringifyJson } from '../../../lib/core/json.js';

export const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const DRY_RUN = '?dryRun=All&fieldValidation=Strict';
/** Of the server that the tests start, where that is not the default one. */
export const kubernetesVersion = process.env.CRDGEN_KUBERNETES_VERSION || undefined;

const SERVER_METADATA = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields'];

export function withoutServerMetadata(object) {
  const entries = Object.entries(object.metadata).filter(([key]) => !SERVER_METADATA.includes(key));
  return { ...object, metadata: Object.fromEntries(entries) };
}

export function collectionPath({ spec }, version = 'v1') {
  return `/apis/${spec.group}/${version}/${spec.scope === 'Cluster' ? '' : 'namespaces/default/'}${spec.names.plural}`;
}

export const isAccepted = ({ status }) => status >= 200 && status < 300;

/** Without kubectl, which checks a List itself and refuses a null in an enum. */
export async function install(plane, ...crds) {
  for (const crd of crds) {
    const answer = await plane.request('POST', CRDS, crd);
    if (!isAccepted(answer)) throw new Error(answer.body.message);
  }
  for (const crd of crds) await eventually(async () => isAccepted(await plane.request('GET', collectionPath(crd))));
}

/** The server's causes as `path type`, sorted, leaving out those that name no field. */
export function causesOf({ body }): string[] {
  // We report what failed inside an allOf, and not once more that the allOf did.
  const causes = (body.details?.causes ?? []).filter(({ message }) => !message.includes('(allOf)'));
  return fieldList(causes.map(({ field, reason }) => ({ path: field, type: reason })));
}

export function fieldList(errors: { path: string; type: string }[]): string[] {
  return [
    ...new Set(errors.filter(({ path }) => path && path !== '<nil>').map(({ path, type }) => `${path} ${type}`)),
  ].sort();
}

export function hasKey(value, keys: string[]): boolean {
  if (Array.isArray(value)) return value.some((item) => hasKey(item, keys));
  return isJsonObject(value) && Object.entries(value).some(([key, item]) => keys.includes(key) || hasKey(item, keys));
}

export class Report {
  readonly counts: Record<string, number> = {};
  readonly disagreements: string[] = [];

  get total() {
    return Object.values(this.counts).reduce((sum, count) => sum + count, 0);
  }

  record(kind: string, answer, fault: string | false | undefined, context: object) {
    const key = `${kind} ${isAccepted(answer) ? 'accepted' : 'refused'}`;
    this.counts[key] = (this.counts[key] ?? 0) + 1;
    if (fault) this.disagreements.push(stringifyJson({ kind, fault, server: answer.body.message, ...context }));
  }
}

/** Runs `work` on each item, `width` at a time. */
export async function inParallel<T>(items: T[], width: number, work: (item: T) => Promise<unknown>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

export async function assertAgreement(compare: (report: Report) => Promise<void>) {
  const report = new Report();
  await compare(report);
  if (process.env.DIFFERENTIAL_CASES)
    console.log([...report.disagreements, `${report.disagreements.length} disagreements in`].join('\n'), report.counts);
  assert.is(report.disagreements.length, 0, report.disagreements.slice(0, 20).join('\n'));
  for (const verdict of ['accepted', 'refused'])
    assert.ok(Object.keys(report.counts).some((key) => key.endsWith(verdict)));
}
