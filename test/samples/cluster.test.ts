import * as assert from 'uvu/assert';
import { crdWith, object } from '../diff/support/crds.js';
import { clusterSuite } from '../support/cluster.js';
import { DEMANDING, samplesOf } from './support.js';

const crd = crdWith(object(DEMANDING, { required: Object.keys(DEMANDING) }));
const test = clusterSuite('samples: on a real server', { crds: [crd] });

test('kubectl reads the sample as we meant it, and the server stores it whole', async ({ plane }) => {
  const { files, objects } = samplesOf(crd);
  const stored = await plane.kubectl(['create', '--dry-run=server', '--output=json', '--filename=-'], {
    input: files[0].text,
  });
  assert.equal(JSON.parse(stored).spec, objects[0].spec);
});

test.run();
