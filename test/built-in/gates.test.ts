// Values that a feature gate allows, beside whichever server runs.
import * as assert from 'uvu/assert';
import { loadBuiltInValidator } from '../../lib/validator/index.js';
import { clusterSuite } from '../support/cluster.js';
import { DRY_RUN, isAccepted } from '../validator/differential/server.js';

const test = clusterSuite('feature gates beside the server');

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

test.run();
