import * as assert from 'uvu/assert';
import { toYaml } from '../../generator/emit/yaml.js';
import { validate } from '../../generator/validate/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { temporaryFolder } from '../support/project.js';
import { crdOf, INTEGER, objectOf, rules } from './support.js';

const test = clusterSuite('crdgen validate with a cluster');

const crd = crdOf(objectOf({ serial: { ...INTEGER, ...rules({ rule: 'self == oldSelf' }) } }));
const objects = (serial: number, name = 'one') =>
  `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: ${name}}\nspec: {serial: ${serial}}\n---\n` +
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\nimmutable: true\ndata: {serial: "${serial}"}\n`;

test('takes CRDs and stored objects, built-in ones too, from the cluster', async ({ plane }) => {
  const apply = (input: string) => plane.kubectl(['apply', '-f', '-'], { input });
  await apply(toYaml(crd));
  await eventually(() => apply(objects(1)));
  const absent = 'apiVersion: example.org/v1\nkind: Other\nmetadata: {name: one}\n';
  const cwd = temporaryFolder({ 'a.yaml': [objects(2), objects(2, 'two'), absent].join('---\n') });
  const outcomes = async (options) => {
    const { results } = await validate({ files: ['a.yaml'], cwd, kubeconfig: plane.kubeconfig, ...options });
    return results.map(
      ({ errors, warnings, skipReason }) => errors[0]?.path ?? warnings[0]?.code ?? skipReason ?? 'valid',
    );
  };
  assert.equal(await outcomes({ crds: ['cluster:'] }), ['valid', 'valid', 'valid', 'valid', 'no-crd']);
  assert.equal(await outcomes({ crds: ['cluster:'], old: ['cluster:'] }), [
    'spec.serial',
    'data',
    'valid',
    'valid',
    'no-crd',
  ]);
  const thrown = await outcomes({ crds: ['cluster:absent'] }).catch((error) => error);
  assert.is(thrown.diagnostics[0].code, 'cluster-unreadable');
});

test.run();
