// Admission policies beside the real server.
import * as assert from 'uvu/assert';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { clusterSuite } from '../support/cluster.js';
import { DRY_RUN, isAccepted } from '../validator/differential/server.js';
import { DEFINITIONS } from './expressions.js';

const kubernetesVersion = process.env.CRDGEN_KUBERNETES_VERSION;
const builtIns = await loadBuiltInValidator({ kubernetesVersion });
const test = clusterSuite('admission policies beside the server');

test('policies and webhooks are refused where the server refuses them, at the same fields', async ({ plane }) => {
  const wrong: string[] = [];
  let refused = 0;
  for (const object of DEFINITIONS) {
    const plural = object.webhooks ? 'validatingwebhookconfigurations' : 'validatingadmissionpolicies';
    const answer = await plane.request('POST', `/apis/${object.apiVersion}/${plural}${DRY_RUN}`, object);
    const theirs = isAccepted(answer) ? [] : [...new Set(answer.body.details.causes.map(({ field }) => field))];
    const ours = builtIns.validate(object).errors.map(({ path }) => path);
    if (theirs.length > 0) refused++;
    if (ours.join() !== theirs.join())
      wrong.push(`${JSON.stringify(object.spec ?? object.webhooks)}: [${ours}], not ${answer.body.message}`);
  }
  assert.is(wrong.length, 0, wrong.join('\n'));
  assert.ok(refused > 50 && refused < DEFINITIONS.length - 50, `${refused} of ${DEFINITIONS.length}`);
});

test.run();
