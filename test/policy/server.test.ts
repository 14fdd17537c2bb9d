// Admission policies beside the real server.
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import * as assert from 'uvu/assert';
import { loadBuiltInValidator, loadPolicyValidator } from '../../lib/validator/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { DRY_RUN, install, isAccepted } from '../validator/differential/server.js';
import { DEFINITIONS } from './expressions.js';
import { CRDS, pathOf, SCENARIOS, WORLD } from './scenarios.js';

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

/** As `plane.request`, with the server's warnings. */
async function send({ url, token, caFile }, method: string, path: string, body: object) {
  const options = { method, ca: readFileSync(caFile), headers: { authorization: `Bearer ${token}` } };
  const response: any = await new Promise((resolve, reject) => {
    https
      .request(url + path, options, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
  return { status: response.statusCode, warning: response.headers.warning, body: (await json(response)) as any };
}

test("each scenario gets the server's verdict, message and warnings", async ({ plane }) => {
  await install(plane, ...CRDS);
  const definitions = SCENARIOS.flatMap((scenario) => scenario.definitions);
  for (const object of [...WORLD, ...SCENARIOS.flatMap(({ old }) => old ?? []), ...definitions]) {
    const answer = await plane.request('POST', pathOf(object), object);
    assert.ok(isAccepted(answer), answer.body.message);
  }
  const validator = await loadPolicyValidator([...CRDS, ...WORLD, ...definitions], { kubernetesVersion });

  async function disagreement({ title, object, old, subresource, expected }): Promise<string | undefined> {
    const address = pathOf(object) + (old ? `/${object.metadata.name}` : '');
    const live = old && (await plane.request('GET', address)).body;
    const sent = old
      ? { ...object, metadata: { ...object.metadata, resourceVersion: live.metadata.resourceVersion } }
      : object;
    const answer = await send(plane, old ? 'PUT' : 'POST', address + (subresource ? '/status' : '') + DRY_RUN, sent);
    const { errors, denials, warnings, unchecked } = validator.validate(object, { old, subresource });
    const outcome =
      errors[0]?.message ?? (denials[0] ? 'denied' : unchecked[0] ? 'unchecked' : warnings[0] ? 'warned' : 'allowed');
    if (outcome !== expected)
      return `${title}: ${outcome}, not ${expected}: ${denials[0]?.message}; ${answer.body.message}`;
    if (expected === 'unchecked') return undefined;
    const theirs = isAccepted(answer) ? undefined : answer.body.message.replace(/^.*? denied request: /, '');
    if (denials[0]?.message !== theirs) return `${title}: ${denials[0]?.message}, not ${theirs}`;
    const said = String(answer.warning ?? '');
    const isSame =
      warnings.length === said.split('Validation failed').length - 1 &&
      warnings.every(({ message }) => said.includes(message));
    return isSame ? undefined : `${title}: ${warnings.length} warnings, not ${said}`;
  }

  // The server takes up new policies, and the kinds of their parameters, in its own time.
  const last = SCENARIOS.at(-1)!;
  await eventually(async () => (await disagreement(last)) === undefined);
  const wrong: string[] = [];
  for (const scenario of SCENARIOS) wrong.push(...[await disagreement(scenario)].filter((line) => line !== undefined));
  assert.is(wrong.length, 0, wrong.join('\n'));
});

test.run();
