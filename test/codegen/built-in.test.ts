import * as assert from 'uvu/assert';
import { builtInNames, builtInSchema, clientNodeSchema } from '../../generator/model/built-in.js';
import { NOTES } from '../../generator/model/schema.js';
import { Deployment } from '../../lib/k8s/apps/v1.js';
import { Namespace } from '../../lib/k8s/core/v1.js';
import { suite } from '../support/suite.js';

const test = suite('built-in schemas');

test('only exports are found', () => {
  assert.is(builtInSchema('core/v1', 'PodInput'), builtInSchema('core/v1', 'Pod'));
  assert.ok(builtInNames('core/v1').includes('PodInput'));
  for (const name of ['ContainerInput', 'PodList', 'constructor']) assert.is(builtInSchema('core/v1', name), undefined);
  assert.is(builtInNames('__proto__'), undefined);
});

test('a type knows where it is exported', () => {
  const { template } = builtInSchema('batch/v1', 'JobSpec').properties;
  assert.equal(template[NOTES].builtIn, { module: 'core/v1', name: 'PodTemplateSpec' });
});

test('zero values are defaults only on optional list keys', () => {
  const { imagePullSecrets, containers } = builtInSchema('core/v1', 'PodSpec').properties;
  assert.is(imagePullSecrets.items.properties.name.default, '');
  assert.is(builtInSchema('core/v1', 'LocalObjectReference').properties.name.default, undefined);
  const { containerPort, protocol } = containers.items.properties.ports.items.properties;
  assert.equal([containerPort.default, protocol.default], [undefined, 'TCP']);
});

test("client-node's classes are the same schemas", () => {
  const classes = {
    V1PodTemplateSpec: ['core/v1', 'PodTemplateSpec'],
    V1LabelSelector: ['meta/v1', 'LabelSelector'],
    V2MetricSpec: ['autoscaling/v2', 'MetricSpec'],
    CoreV1Event: ['core/v1', 'Event'],
    EventsV1Event: ['events/v1', 'Event'],
    RbacV1Subject: ['rbac/v1', 'Subject'],
  } as const;
  for (const [className, [module, name]] of Object.entries(classes)) {
    assert.ok(clientNodeSchema(className));
    assert.is(clientNodeSchema(className), builtInSchema(module, name));
  }
  assert.is(clientNodeSchema('KubeConfig'), undefined);
});

test('descriptors', () => {
  assert.equal(
    [Deployment.group, Deployment.plural, Deployment.subresources],
    ['apps', 'deployments', ['status', 'scale']],
  );
  assert.equal([Namespace.group, Namespace.scope], ['', 'Cluster']);
});

test.run();
