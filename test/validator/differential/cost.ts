// The largest bound at which we take a CRD must be the largest at which the server does.
import { validateDefinition } from '../../../lib/validator/index.js';
import { randomRule } from '../../support/random-rules.js';
import { Random } from '../../support/random.js';
import { crdOf, INTEGER, keyedBy, listOf, mapOf, objectOf, rules, TEXT } from '../support.js';
import { CRDS, DRY_RUN, isAccepted, type Report } from './server.js';

const LARGEST_BOUND = 2 ** 24;

/** A CRD as a function of one bound, on a container around its rules or on what they read. */
function boundedCrd(random: Random): (bound: number) => object {
  const fields = (bound: number) => ({
    id: INTEGER,
    name: { ...TEXT, maxLength: bound },
    words: listOf({ ...TEXT, maxLength: 20 }, { maxItems: bound }),
    labels: mapOf(INTEGER, { maxProperties: bound }),
  });
  // Many copies of a rule meet the schema's budget before their own.
  const entries = Array(random.pick([1, 1, 15])).fill(randomRule(random, objectOf(fields(9)) as any));
  const item = (bound: number) => objectOf(fields(bound), { required: ['id'], ...rules(...entries) });
  const schemaFor = random.pick([
    (bound) => listOf(item(bound), { maxItems: 50 }),
    (bound) => listOf(item(bound)),
    (bound) => listOf(item(9), { ...keyedBy('id'), maxItems: bound }),
    (bound) => mapOf(listOf(item(9), { maxItems: 3 }), { maxProperties: bound }),
    (bound) => objectOf({ item: item(9) }, { additionalProperties: true, maxProperties: bound }),
  ]);
  return (bound) => crdOf(schemaFor(bound), { group: 'costs.example.com' });
}

export async function compareCostEdges(plane, report: Report, seed: number, count: number) {
  const random = new Random(seed);
  while (report.total < 2 * count) {
    const crdWith = boundedCrd(random);
    const fits = (bound: number) => validateDefinition(crdWith(bound)).length === 0;
    let [low, high] = [1, LARGEST_BOUND];
    if (!fits(low) || fits(high)) continue;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (fits(middle)) low = middle;
      else high = middle;
    }
    for (const bound of [low, high]) {
      const answer = await plane.request('POST', CRDS + DRY_RUN, crdWith(bound));
      report.record('cost', answer, isAccepted(answer) !== (bound === low) && 'verdict', { crd: crdWith(bound) });
    }
  }
}
