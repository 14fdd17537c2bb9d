// Asks a real API server about rules, and lists where it disagrees with the engine.
import { CALL_COST_LIMIT, RULE_ESTIMATE_LIMIT } from '../../../lib/validator/cel/index.js';
import { formatFixed } from '../../../lib/validator/cel/library/number-text.js';
import type { Schema, ValidationRule } from '../../../lib/validator/crd.js';
import {
  compile,
  FAILS,
  integer,
  list,
  map,
  object,
  outcomeOf,
  printingRule,
  REFUSED,
  ruleOf,
  TOO_DEAR,
  UNPRINTABLE,
} from './probe.js';
import { probeOldValue, probeSchema, probeValue } from './probe.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const GROUP = 'cel.example.com';
/** Dearer expressions are left out where many rules must share one schema's budget. */
const AFFORDABLE = 200_000;

let crdCount = 0;

function crdOf(spec: Schema) {
  const plural = `probes${process.pid}x${crdCount++}`;
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: object({ spec }) } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: { group: GROUP, scope: 'Cluster', names: { plural, kind: `K${plural}` }, versions },
  };
}

const withRules = (schema: Schema, rules: ValidationRule[]): Schema => ({
  ...schema,
  'x-kubernetes-validations': rules,
});
const causesIn = (response): { field: string; message: string }[] => response.body.details?.causes ?? [];

async function inBatches<T, R>(items: T[], size: number, run: (batch: T[]) => Promise<R[]>): Promise<R[]> {
  const results: R[] = [];
  for (let i = 0; i < items.length; i += size) results.push(...(await run(items.slice(i, i + size))));
  return results;
}

/** Installs the schema, stores the probe's previous value, and gives a way to try updates of it. */
async function withResource<R>(plane, spec: Schema, use: (update: (extra: object) => Promise<string[]>) => Promise<R>) {
  const crd = crdOf(spec);
  await plane.installCrds(crd);
  const url = `/apis/${GROUP}/v1/${crd.spec.names.plural}/probe`;
  const resource = { apiVersion: `${GROUP}/v1`, kind: crd.spec.names.kind, metadata: { name: 'probe' } };
  // Unlike a create, an apply is not held back just after a CRD is established.
  const contentType = 'application/apply-patch+yaml';
  const stored = await plane.request(
    'PATCH',
    `${url}?fieldManager=test`,
    { ...resource, spec: probeOldValue },
    { contentType },
  );
  if (stored.status !== 201) throw new Error(stored.body.message);
  const metadata = { name: 'probe', resourceVersion: stored.body.metadata.resourceVersion };
  const result = await use(async (extra) => {
    const response = await plane.request('PUT', `${url}?dryRun=All`, {
      ...resource,
      metadata,
      spec: { ...probeValue, ...extra },
    });
    if (response.status !== 200 && response.status !== 422) throw new Error(response.body.message);
    return causesIn(response).map((cause) => cause.message);
  });
  await plane.request('DELETE', `${CRDS}/${crd.metadata.name}`);
  return result;
}

/** The server's counterpart of `outcomeOf`. */
export function serverOutcomes(plane, expressions: string[]): Promise<string[]> {
  const schema = object({ ...probeSchema.properties, armed: { type: 'boolean' } });
  return inBatches(expressions, 400, async (batch) => {
    const rules = batch.map(printingRule).map((rule, i) => ({
      ...rule,
      rule: `!has(self.armed) || ${rule.rule}`,
      message: `#${i}#`,
      messageExpression: `'#${i}#%s'${rule.messageExpression.slice(4)}`,
    }));
    const faults = causesIn(await plane.request('POST', `${CRDS}?dryRun=All`, crdOf(withRules(schema, rules))));
    const early = rules.map((_rule, i) => {
      const own = faults.filter(({ field }) => field.includes(`validations[${i}]`));
      if (own.length === 0) return undefined;
      return own.some(({ message }) => !message.includes('estimated')) ? REFUSED : TOO_DEAR;
    });
    const runnable = rules.filter((_rule, i) => !early[i]);
    const messages = await withResource(plane, withRules(schema, runnable), (update) => update({ armed: true }));
    return rules.map((_rule, i) => {
      const message = messages.find((text) => text.includes(`#${i}#`));
      if (early[i] || message === undefined) return early[i] ?? 'not run';
      if (/rule: #\d+#$/.test(message)) return FAILS;
      return message.split(`#${i}#`)[1].slice(1, -1) || UNPRINTABLE;
    });
  });
}

/** The server drops the connection on these, and with it the answer for the whole batch. */
export function crashesServer(schema: Schema, rule: string): boolean {
  return /server crashes|unhashable/.test(compile(schema, ruleOf(rule)).error?.message ?? '');
}

export function isAffordable(expression: string): boolean {
  const { program } = compile(probeSchema, printingRule(expression));
  return program !== undefined && program.estimatedCost <= AFFORDABLE;
}

export async function outcomeDisagreements(plane, expressions: string[]): Promise<string[]> {
  const answerable = [...new Set(expressions)].filter((text) => {
    const isRefused = [REFUSED, TOO_DEAR].includes(outcomeOf(text));
    return isRefused ? !crashesServer(probeSchema, printingRule(text).rule) : isAffordable(text);
  });
  const theirs = await serverOutcomes(plane, answerable);
  return answerable.flatMap((text, i) => {
    return outcomeOf(text) === theirs[i] ? [] : [`${text}: ours ${outcomeOf(text)}, the server's ${theirs[i]}`];
  });
}

/** How the server words an estimate over the limit. */
function excess(cost: number): string | undefined {
  const factor = cost / RULE_ESTIMATE_LIMIT;
  if (factor <= 1) return undefined;
  return factor > 100 ? 'more than 100' : formatFixed(factor, factor < 1.5 ? 6 : 1);
}

/**
 * Compares which rules compile, and their estimates. Each rule sits in a map with as many entries as the budget
 * allows by our estimate, and in another with one more.
 */
export function estimateDisagreements(plane, cases: { schema: Schema; rule: string }[]): Promise<string[]> {
  const answerable = cases.filter(({ schema, rule }) => !crashesServer(schema, rule));
  return inBatches(answerable, 50, async (batch) => {
    const trials = batch.flatMap(({ schema, rule }) => {
      const cost = compile(schema, ruleOf(rule)).program?.estimatedCost;
      const most = Math.floor(RULE_ESTIMATE_LIMIT / (cost || Infinity));
      return (most > 0 ? [most, most + 1] : [1]).map((times) => ({
        rule,
        schema: map(withRules(schema, [ruleOf(rule)]), times),
        ours: cost === undefined ? REFUSED : excess(cost * times),
        note: `${times} times ${cost}`,
      }));
    });
    const spec = object(Object.fromEntries(trials.map((trial, i) => [`p${i}`, trial.schema])));
    const faults = causesIn(await plane.request('POST', `${CRDS}?dryRun=All`, crdOf(spec)));
    return trials.flatMap(({ rule, ours, note }, i) => {
      const fault = faults.find(({ field, message }) => field.includes(`[p${i}]`) && !message.includes('contributed'));
      const theirs = fault && (/by factor of (.*?)x/.exec(fault.message)?.[1] ?? REFUSED);
      return ours === theirs ? [] : [`${rule}: ours ${ours} (${note}), the server's ${theirs}`];
    });
  });
}

const SQUARE = 999;

/** Pads each expression to cost exactly the limit of one evaluation by our count, and then one more. */
export function actualCostDisagreements(plane, expressions: string[]): Promise<string[]> {
  const padding = { pick: integer(), square: list(integer(), SQUARE), fine: list(integer(), 3000) };
  const schema = object({ ...probeSchema.properties, ...padding });
  const zeros = (length: number) => Array(length).fill(0);
  const padded = 'sets.intersects(self.square, self.square) && !(1 in self.fine)';

  return inBatches(expressions.filter(isAffordable), 70, (batch) => {
    const rules = batch.map((text, i) =>
      ruleOf(`!has(self.pick) || self.pick != ${i} || ${padded} && [${text}].size() > 0`),
    );
    return withResource(plane, withRules(schema, rules), async (update) => {
      const found: string[] = [];
      for (const [pick, rule] of rules.entries()) {
        const extra = (fine: number) => ({ pick, square: zeros(SQUARE), fine: zeros(fine) });
        const { cost } = compile(schema, rule).program.evaluate({ ...probeValue, ...extra(0) }, probeOldValue);
        const spare = CALL_COST_LIMIT - cost;
        if (spare < 0) continue;
        const isOver = async (fine: number) => (await update(extra(fine))).some((text) => text.includes('cost limit'));
        if (await isOver(spare)) found.push(`${batch[pick]}: the server charges more`);
        else if (!(await isOver(spare + 1))) found.push(`${batch[pick]}: the server charges less`);
      }
      return found;
    });
  });
}
