// Values that a feature gate allows, and APIs that are deprecated, beside whichever server runs.
import * as assert from 'uvu/assert';
import { deprecatedApi } from '../../lib/validator/built-in/apis.js';
import { API_LIFECYCLES } from '../../lib/validator/built-in/lifecycle.js';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { clusterSuite } from '../support/cluster.js';
import { DRY_RUN, isAccepted } from '../validator/differential/server.js';

const test = clusterSuite('feature gates beside the server', { apiServerArgs: ['--runtime-config=api/beta=true'] });

const of = (kind: string, spec: object) => ({ apiVersion: 'v1', kind, metadata: { name: 'a' }, spec });
const pod = (container: object, spec = {}) =>
  of('Pod', { containers: [{ name: 'a', image: 'a', ...container }], ...spec });

const OBJECTS = [
  pod({ env: [{ name: '1 a' }] }),
  pod({ lifecycle: { preStop: { sleep: { seconds: 0 } } } }),
  ...['.', '_a.example.com', 'a.example.com.'].map((domain) => pod({}, { dnsConfig: { searches: [domain] } })),
  ...['PreferClose', 'PreferSameZone', 'other'].map((trafficDistribution) =>
    of('Service', { ports: [{ port: 80 }], trafficDistribution }),
  ),
];

test('a value is taken from the version whose gate is on', async ({ plane }) => {
  const validator = await loadBuiltInValidator({ kubernetesVersion: process.env.CRDGEN_KUBERNETES_VERSION });
  const wrong: string[] = [];
  for (const object of OBJECTS) {
    const answer = await plane.request(
      'POST',
      `/api/v1/namespaces/default/${object.kind.toLowerCase()}s${DRY_RUN}`,
      object,
    );
    if (validator.validate(object).valid !== isAccepted(answer))
      wrong.push(`${JSON.stringify(object.spec)}: ${answer.body.message}`);
  }
  assert.equal(wrong, []);
});

test('an API is deprecated from the version that the server names', async ({ plane }) => {
  const minor = Number.parseInt((await plane.request('GET', '/version')).body.minor);
  const versionsIn = (text = '') =>
    (/deprecated.*/.exec(text)?.[0].match(/\b(?:v?1\.\d+)/g) ?? []).join(' ').replaceAll('v', '');
  let warnings = 0;
  for (const { apiVersion, kinds } of API_LIFECYCLES.filter(({ deprecated }) => deprecated)) {
    const root = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}`;
    const { resources = [] } = (await plane.request('GET', root)).body;
    for (const { name, kind } of resources.filter(({ name, kind }) => kinds.includes(kind) && !name.includes('/'))) {
      const warning = await plane.kubectl(['get', '--warnings-as-errors', `--raw=${root}/${name}`]).then(
        () => '',
        (error) => error.message,
      );
      if (warning) warnings++;
      assert.is(versionsIn(deprecatedApi(apiVersion, kind, minor)?.message), versionsIn(warning), `${root}/${name}`);
    }
  }
  assert.ok(warnings >= 3);
});

test.run();
