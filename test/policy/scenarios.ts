// Policies, each with one write and its outcome. A policy names its own object, so all can be installed at once.
import { builtInKind } from '../../lib/validator/built-in/apis.js';

const API = 'admissionregistration.k8s.io/v1';
const SPEC = {
  type: 'object',
  properties: { size: { type: 'integer', default: 3 }, ratio: { type: 'number' }, 'a-b': { type: 'string' } },
};

const crd = (kind: string, scope: string) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.example.com` },
  spec: {
    group: 'example.com',
    scope,
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: ['v1', 'v2'].map((name) => ({
      name,
      served: true,
      storage: name === 'v1',
      subresources: { status: {} },
      schema: { openAPIV3Schema: { type: 'object', properties: { spec: SPEC, status: { ...SPEC, default: {} } } } },
    })),
  },
});

export const CRDS = [crd('Widget', 'Namespaced'), crd('Limit', 'Cluster')];

export function pathOf({ apiVersion, kind, metadata }) {
  const { plural, isNamespaced } = builtInKind(apiVersion, kind) ?? {
    plural: `${kind.toLowerCase()}s`,
    isNamespaced: kind === 'Widget',
  };
  const namespace = isNamespaced ? `namespaces/${metadata.namespace ?? 'default'}/` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}/${namespace}${plural}`;
}

const of =
  (apiVersion: string, kind: string, base = {}) =>
  (metadata = {}, rest = {}) => ({ apiVersion, kind, metadata: { namespace: 'prod', ...metadata }, ...base, ...rest });
const ofCluster =
  (apiVersion: string, kind: string) =>
  (metadata = {}, rest = {}) => ({ apiVersion, kind, metadata, ...rest });
const POD = { containers: [{ name: 'a', image: 'nginx', resources: { limits: { cpu: 0.5 } } }] };
const labels = { app: 'a' };
const config = of('v1', 'ConfigMap', { data: { a: '1' } });
const pod = of('v1', 'Pod', { spec: POD });
const service = of('v1', 'Service', { spec: { ports: [{ port: 80 }] } });
const deployment = of('apps/v1', 'Deployment', {
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: POD } },
});
const scaler = of('autoscaling/v2', 'HorizontalPodAutoscaler', {
  spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' } },
});
const widget = of('example.com/v1', 'Widget', { spec: { ratio: 0.5, 'a-b': 'c' } });
const limit = ofCluster('example.com/v1', 'Limit');
const namespace = ofCluster('v1', 'Namespace');
const role = ofCluster('rbac.authorization.k8s.io/v1', 'ClusterRole');

export const WORLD = [
  namespace({ name: 'prod', labels: { tier: 'prod' }, annotations: { owner: 'a' } }),
  namespace({ name: 'dev' }),
  config({ name: 'low', labels: { limits: 'yes' } }, { data: { max: '0' } }),
  config({ name: 'high', labels: { limits: 'yes' } }, { data: { max: '9' } }),
  config({ name: 'low', namespace: 'dev' }, { data: { max: '5' } }),
  limit({ name: 'defaulted' }, { spec: {} }),
];

interface Row {
  /** The validations' expressions. Without any, the policy refuses all that it matches. */
  is?: string | string[];
  rule?: object;
  match?: object;
  policy?: object;
  binding?: object;
  object?: any;
  old?: any;
  subresource?: 'status';
}

const when = (...expressions: string[]) => ({
  matchConditions: expressions.map((expression, i) => ({ name: `c${i}`, expression })),
});
const lets = (variables: object) => ({
  variables: Object.entries(variables).map(([name, expression]) => ({ name, expression })),
});
const says = (messageExpression: string, message?: string) => ({
  validations: [{ expression: 'false', messageExpression, message }],
});
const notes = (valueExpression: string) => ({ auditAnnotations: [{ key: 'a', valueExpression }] });
const needs = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});
const ref = (paramRef: object, more = {}) => ({ paramRef: { parameterNotFoundAction: 'Deny', ...paramRef }, ...more });
const EVERY = { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] };
const IGNORE = { failurePolicy: 'Ignore' };
const WARN = { validationActions: ['Warn'] };
const MAPS = { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } };
const LIMITS = { paramKind: { apiVersion: 'example.com/v2', kind: 'Limit' } };
const PROD = { namespaceSelector: { matchLabels: { tier: 'prod' } } };
const WITHIN = 'int(object.data.a) <= int(params.data.max)';
const BROKEN = 'object.data.none == 1';
const MAY = "authorizer.group('').resource('pods').check('get').allowed()";
const long = config({}, { data: { a: 'a'.repeat(9000) } });
const COSTLY = '!object.data.a.contains(object.data.a + "b")';
const inDev = config({ namespace: 'dev' });
const inDefault = config({ namespace: undefined });

const TABLE: Record<string, Record<string, Row>> = {
  allowed: {
    'a true validation': { is: "object.data.a == '1' && oldObject == null" },
    'another group': { rule: { apiGroups: ['apps'] } },
    'another operation': { rule: { operations: ['UPDATE', 'DELETE'] } },
    'another resource': { rule: { resources: ['secrets', 'configmaps/status'] } },
    'another scope': { rule: { scope: 'Cluster' } },
    'a Namespace is of the cluster': { rule: { scope: 'Namespaced' }, object: namespace() },
    'an exclusion': { match: { excludeResourceRules: [{ ...EVERY, resources: ['configmaps'] }] } },
    'an exclusion of another version': {
      match: { excludeResourceRules: [{ ...EVERY, apiVersions: ['v2'] }] },
      object: widget(),
    },
    'another version, exactly': { rule: { apiVersions: ['v2'] }, match: { matchPolicy: 'Exact' }, object: widget() },
    'a version that is not served': { rule: { apiVersions: ['v3'] }, object: widget() },
    "the binding's rules": { binding: { matchResources: { resourceRules: [{ ...EVERY, resources: ['pods'] }] } } },
    'another namespace': { match: PROD, object: inDev },
    "the binding's namespaces": { binding: { matchResources: PROD }, object: inDev },
    "a Namespace's own labels": { match: PROD, object: namespace() },
    'a namespace left out by name': {
      match: { namespaceSelector: needs('kubernetes.io/metadata.name', 'NotIn', 'default') },
      object: inDefault,
    },
    'other labels': { match: { objectSelector: needs('a', 'Exists') } },
    'a false condition': { policy: when('true', 'false') },
    'a false condition after a broken one': { policy: when(BROKEN, 'false') },
    'a false condition after an unknown one': { policy: when(MAY, 'false') },
    'conditions have no namespaceObject': { policy: when('namespaceObject != null') },
    'an ignored condition': { policy: { ...when(BROKEN), ...IGNORE } },
    'an ignored error': { is: BROKEN, policy: IGNORE },
    'an ignored parameter': { policy: { ...MAPS, ...IGNORE }, binding: ref({ name: 'none' }) },
    'only audited': { binding: { validationActions: ['Audit'] } },
    'a variable that is never read': { is: 'variables.b', policy: lets({ a: BROKEN, b: 'true' }) },
    'variables in a chain': {
      is: "variables.c == ['1!']",
      policy: lets({ a: 'object.data', b: 'variables.a.?a', c: "[variables.b.orValue('') + '!']" }),
    },
    'a variable in a loop': {
      is: '[1, 2].all(x, variables.a.exists(y, y == x))',
      policy: lets({ a: '[0, 1].map(z, z + 1)' }),
    },
    'a variable is paid for once': { is: Array(20).fill('variables.a'), policy: lets({ a: COSTLY }), object: long },
    'a parameter by name': { is: WITHIN, policy: MAPS, binding: ref({ name: 'high' }) },
    "a parameter in the object's namespace": { is: WITHIN, policy: MAPS, binding: ref({ name: 'low' }), object: inDev },
    'a parameter in a named namespace': {
      is: `${WITHIN} && params.kind == 'ConfigMap'`,
      policy: MAPS,
      binding: ref({ name: 'low', namespace: 'dev' }),
    },
    'no paramRef': { is: 'params == null', policy: MAPS },
    'no paramKind': { is: 'true', binding: ref({ name: 'none' }) },
    namespaceObject: {
      is: "namespaceObject.metadata.labels == {'tier': 'prod', 'kubernetes.io/metadata.name': 'prod'} && namespaceObject.metadata.annotations.owner == 'a'",
    },
    'no namespaceObject': { is: 'namespaceObject == null && !has(request.namespace)', object: role() },
    "a Namespace's request": {
      is: 'namespaceObject == null && request.namespace == object.metadata.name',
      object: namespace(),
    },
    'the default namespace': {
      is: "[string(object.metadata.namespace), request.namespace, namespaceObject.metadata.name].all(n, n == 'default')",
      object: inDefault,
    },
    'the request': {
      is: [
        "request.operation == 'CREATE' && request.name == object.metadata.name && !has(request.subResource)",
        "request.kind.group == '' && request.resource.resource == 'configmaps' && object.kind == 'ConfigMap'",
      ],
    },
    "a Deployment's defaults": {
      is: [
        "object.spec.replicas == 1 && object.spec.strategy.rollingUpdate.maxSurge == '25%'",
        "object.spec.template.spec.containers.all(c, c.imagePullPolicy == 'Always' && c.resources.limits.cpu == '500m' && !has(c.securityContext))",
        '!has(object.spec.template.spec.hostNetwork) && !has(object.metadata.labels) && object.spec.template.spec.securityContext == {}',
      ],
      object: deployment(),
    },
    "a Pod's defaults": {
      is: "quantity(object.spec.containers[0].resources.requests.cpu).isLessThan(quantity('1'))",
      object: pod(),
    },
    "a Secret's stringData": {
      is: "object.data.a == 'Yg==' && !has(object.stringData)",
      object: of('v1', 'Secret', { stringData: { a: 'b' } })(),
    },
    'a custom resource has no schema': {
      is: [
        "type(object.spec.size) == int && object.spec.ratio == 0.5 && object.spec['a-b'] == 'c'",
        '!has(object.spec.a__dash__b) && !has(object.status)',
      ],
      object: widget({}, { status: { size: 1 } }),
    },
    'a converted custom resource': {
      is: "object.apiVersion == 'example.com/v2' && request.kind.version == 'v2' && request.requestKind.version == 'v1'",
      rule: { apiVersions: ['v2'] },
      object: widget(),
    },
    'an update': {
      is: "request.operation == 'UPDATE' && oldObject.spec == object.spec && oldObject.spec.replicas == 1",
      old: deployment(),
      object: deployment(),
    },
    'a status is no resource': { old: widget(), object: widget(), subresource: 'status' },
    'an unknown that does not matter': { is: `${MAY} || true`, policy: when("request.userInfo.username != ''") },
    'policies are exempt': {
      object: ofCluster(API, 'ValidatingAdmissionPolicyBinding')({}, { spec: { policyName: 'none', ...WARN } }),
    },
  },
  warned: {
    'each failure': { is: ['false', 'true', '1 == 2'], binding: WARN },
    'an error': { is: BROKEN, binding: WARN },
    'a broken condition': { policy: when(BROKEN), binding: WARN },
    'each parameter': {
      policy: { ...MAPS, ...says('string(params.metadata.name)') },
      binding: ref({ selector: { matchLabels: { limits: 'yes' } } }, WARN),
    },
  },
  unchecked: {
    authorizer: { is: `!${MAY}` },
    'authorizer beside an error': { is: `${BROKEN} || authorizer.requestResource.check('get').allowed()` },
    'authorizer through a variable': { is: 'variables.a', policy: lets({ a: MAY }) },
    'the user in a condition': { policy: when("!('system:masters' in request.userInfo.groups)") },
    "a missing Namespace's labels": { match: PROD, object: inDefault },
    'a missing namespaceObject': { is: "'tier' in namespaceObject.metadata.labels", object: inDefault },
    'a parameter that may be missing': {
      is: WITHIN,
      policy: MAPS,
      binding: ref({ name: 'none', parameterNotFoundAction: 'Allow' }),
    },
    'a uid': { is: 'has(object.metadata.uid)' },
    "a Service's address": { is: "object.spec.clusterIP != 'None'", object: service() },
    "a Pod's priority": { is: 'object.spec.priority < 10', object: pod() },
    'a converted built-in kind': { is: 'object.spec.maxReplicas < 2', rule: { apiVersions: ['v1'] }, object: scaler() },
  },
  denied: {
    'no message': { is: " object.data.a == '2'\n" },
    'the first failure': {
      policy: { validations: ['true', 'false', 'false'].map((expression, i) => ({ expression, message: ` m${i} ` })) },
    },
    'a computed message': { policy: { ...lets({ a: 'object.data.a' }), ...says("' is ' + variables.a", 'plain') } },
    'a broken message': { policy: says('string(object.none)', 'plain') },
    'a blank message': { policy: says("' '") },
    'a message of two lines': { policy: says(String.raw`'a\nb'`, 'plain') },
    'a long message': { policy: says('string(object.data.a)', 'plain'), object: long },
    'a message has no authorizer': { policy: { ...lets({ a: MAY }), ...says('string(variables.a)', 'plain') } },
    'a missing key': { is: BROKEN },
    'a null oldObject': { is: "oldObject.data.a == '1'" },
    'a wrong type': { is: 'object.data.a > 1' },
    'an index out of range': { is: "object.spec.containers[1].name == 'a'", object: pod() },
    'a broken variable': { is: 'variables.b', policy: lets({ a: BROKEN, b: '!variables.a' }) },
    'a broken condition': { is: 'true', policy: when(BROKEN) },
    'two broken conditions': { is: 'true', policy: when(BROKEN, 'object.other == 1') },
    'a broken annotation, whatever the action': { is: 'true', policy: notes('string(object.none)'), binding: WARN },
    'an annotation has no authorizer': { is: 'true', policy: notes(`string(${MAY})`) },
    'a failure beside an ignored error': { is: [BROKEN, 'false'], policy: IGNORE },
    'a failure beside an unknown': { is: `${MAY} && false` },
    'the cost of one expression': { is: `${COSTLY} && ${COSTLY}`, object: long },
    'the cost of all validations': { is: Array(13).fill(COSTLY), object: long },
    'the cost of all conditions': { is: 'true', policy: when(COSTLY, COSTLY, COSTLY, COSTLY), object: long },
    'an equivalent version': { rule: { apiVersions: ['v2'] }, object: widget() },
    'an equivalent built-in version': { rule: { apiVersions: ['v1'] }, object: scaler() },
    'all subresources': { rule: { resources: ['configmaps/*'] } },
    'a status': {
      is: 'object.status.size < 5',
      rule: { resources: ['*/status'] },
      old: widget(),
      object: widget({}, { status: { size: 5 } }),
      subresource: 'status',
    },
    'a selected namespace': { match: PROD },
    'a namespace selector passes the cluster': { match: PROD, object: role() },
    'a selected Namespace': { match: PROD, object: namespace({ labels: { tier: 'prod' } }) },
    'a label that is not there': {
      match: { objectSelector: needs('a', 'NotIn', 'b') },
      binding: { matchResources: { objectSelector: needs('a', 'DoesNotExist') } },
    },
    "the old object's labels": { match: { objectSelector: needs('app', 'In', 'a') }, old: config({ labels }) },
    'a changed field': { is: 'object.data == oldObject.data', old: config({}, { data: { a: '2' } }) },
    'a webhook configuration': { object: ofCluster(API, 'ValidatingWebhookConfiguration')() },
    'a parameter by name': { is: WITHIN, policy: MAPS, binding: ref({ name: 'low' }) },
    'one of the selected parameters': {
      is: WITHIN,
      policy: MAPS,
      binding: ref({ selector: needs('limits', 'Exists') }),
    },
    'a parameter in a condition': {
      policy: { ...MAPS, ...when("params.data.max == '9'") },
      binding: ref({ name: 'high' }),
    },
    'a missing parameter, whatever the action': { is: 'true', policy: MAPS, binding: ref({ name: 'none' }, WARN) },
    'no selected parameter': { is: 'true', policy: MAPS, binding: ref({ selector: needs('none', 'Exists') }) },
    'a parameter without a namespace': { is: 'true', policy: MAPS, binding: ref({ name: 'low' }), object: role() },
    'a namespace for a parameter of the cluster': {
      is: 'true',
      policy: LIMITS,
      binding: ref({ name: 'defaulted', namespace: 'dev' }),
    },
    // Last, because the server is ready once it applies this one.
    "a custom parameter's defaults": {
      policy: { ...LIMITS, ...says("params.apiVersion + ' ' + string(params.spec.size)") },
      binding: ref({ name: 'defaulted' }),
    },
  },
};

export const SCENARIOS = Object.entries(TABLE).flatMap(([expected, rows]) =>
  Object.entries(rows).map(
    ([title, { is = 'false', rule, match, policy, binding, object = config(), old, subresource }], i) => {
      const name = `${expected}-${i}`;
      const named = (given) => given && JSON.parse(JSON.stringify({ ...given, metadata: { ...given.metadata, name } }));
      const matchConstraints = { resourceRules: [{ ...EVERY, resourceNames: [name], ...rule }], ...match };
      const validations = [is].flat().map((expression) => ({ expression }));
      const definitions = [
        { apiVersion: API, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints, validations, ...policy } },
        {
          apiVersion: API,
          kind: 'ValidatingAdmissionPolicyBinding',
          spec: { policyName: name, validationActions: ['Deny'], ...binding },
        },
      ].map(named);
      definitions[1].metadata.name += '-binding';
      return { title, expected, definitions, object: named(object), old: named(old), subresource };
    },
  ),
);
