// Kubernetes' own types in a sample. Their schemas take much that their controllers cannot use, such as a pod
// without containers, and offer much that only the server sets. They are known by their fields, so that an
// extended type or a copy in somebody else's CRD is known too.
import { getOwn, isJsonObject, type JsonObject } from '../../lib/core/json.js';
import type { Schema } from '../../lib/validator/crd.js';

const labels = { app: 'example' };
const selector = { matchLabels: labels };
const container = { name: 'main', image: 'nginx:1.27' };
const template = { metadata: { labels }, spec: { containers: [container] } };
const task = { name: 'main', image: 'busybox:1.37', command: ['echo', 'hello'] };
const job = { template: { spec: { restartPolicy: 'Never', containers: [task] } } };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const probe = { httpGet: { path: '/', port: 8080 } };
const spread = {
  preferredDuringSchedulingIgnoredDuringExecution: [
    { weight: 1, podAffinityTerm: { labelSelector: selector, topologyKey: 'kubernetes.io/hostname' } },
  ],
};
const backend = { service: { name: 'example', port: { number: 80 } } };

/** Fields that tell a type from all others, and what to show of it. The first that fits is taken. */
const STOCK: [fields: string, value: JsonObject][] = [
  ['uid resourceVersion deletionTimestamp labels', { labels }],
  ['containers initContainers restartPolicy', template.spec],
  ['name image imagePullPolicy volumeMounts livenessProbe', container],
  ['jobTemplate schedule concurrencyPolicy', { schedule: '0 * * * *', jobTemplate: { spec: job } }],
  ['template backoffLimit completions', job],
  ['template selector minReadySeconds', { selector, template }],
  ['accessModes resources storageClassName volumeMode', claim],
  ['ports selector clusterIP sessionAffinity', { selector: labels, ports: [{ port: 80 }] }],
  ['defaultBackend ingressClassName rules', { defaultBackend: backend }],
  ['maxUnavailable minAvailable selector', { maxUnavailable: 1, selector }],
  ['matchLabels matchExpressions', selector],
  ['limits requests claims', { requests: { cpu: '100m', memory: '128Mi' } }],
  ['exec httpGet tcpSocket', probe],
  ['name emptyDir hostPath configMap', { name: 'data', emptyDir: {} }],
  ['name mountPath subPathExpr', { name: 'data', mountPath: '/data' }],
  ['name containerPort hostPort', { name: 'http', containerPort: 8080 }],
  ['configMapRef secretRef prefix', { configMapRef: { name: 'example' } }],
  ['configMapKeyRef secretKeyRef fieldRef', { secretKeyRef: { name: 'example', key: 'password' } }],
  ['key operator effect tolerationSeconds', { key: 'example', operator: 'Exists', effect: 'NoSchedule' }],
  ['nodeAffinity podAffinity podAntiAffinity', { podAntiAffinity: spread }],
  ['runAsNonRoot runAsUser seLinuxOptions', { runAsNonRoot: true }],
  [
    'maxSkew topologyKey whenUnsatisfiable',
    { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' },
  ],
  ['fieldPath resourceVersion uid kind', { apiVersion: 'v1', kind: 'ConfigMap', name: 'example' }],
];

const TYPES = STOCK.map(([fields, value]) => ({ fields: fields.split(' '), value }));

function stockOf({ properties }: Schema): JsonObject | undefined {
  return properties && TYPES.find(({ fields }) => fields.every((name) => getOwn(properties, name)))?.value;
}

/** What to show of a built-in type. It is not known to be valid. */
export function stockValue(schema: Schema): JsonObject | undefined {
  if (!schema.properties) return undefined;
  const { metadata, spec, name, value, valueFrom, ...others } = schema.properties;
  const isAll = Object.keys(others).every((field) => ['apiVersion', 'kind', 'status'].includes(field));
  if (isAll && name && value && valueFrom?.properties?.fieldRef) return { name: 'EXAMPLE', value: 'example' };
  // A template or a whole object, whose labels are there for a selector to find.
  const inner = isAll && metadata && spec && stockOf(spec);
  const stock = inner ? { metadata: { labels }, spec: inner } : stockOf(schema);
  return stock && declaredPart(schema, stock);
}

/** A copy of a type often leaves out the fields of its `metadata`. */
function declaredPart({ properties }: Schema, value: JsonObject): JsonObject {
  if (!properties) return value;
  const fields = Object.entries(value).flatMap(([name, inner]) => {
    const field = getOwn(properties, name);
    if (!field || (name === 'metadata' && !field.properties)) return [];
    return [[name, isJsonObject(inner) ? declaredPart(field, inner) : inner] as const];
  });
  return Object.fromEntries(fields);
}
