// What the server, or a plugin that it runs by default, has put into an object by the time that policies see it.
import { getOwn } from '../../core/json.js';
import { Unknown } from '../cel/values/values.js';
import { SERVER_FIELDS } from '../resource/validator.js';
import { isSeenObject, seenAt, type Seen } from './values.js';

const each = (parent: string, names: string): string[] => names.split(' ').map((name) => `${parent}.${name}`);
const NODE_PORTS = ['spec.ports.nodePort', 'spec.healthCheckNodePort'];

/** Fields that may be filled in where they are absent. A path goes through every item of a list. */
const FILLED: Record<string, (object: Seen) => string[]> = {
  'v1 Pod': () => [
    ...each('spec', 'priority preemptionPolicy tolerations serviceAccountName serviceAccount volumes'),
    ...['spec.containers.volumeMounts', 'spec.initContainers.volumeMounts'],
  ],
  'v1 PersistentVolume': () => ['metadata.finalizers'],
  'v1 PersistentVolumeClaim': () => ['metadata.finalizers', 'spec.storageClassName'],
  'v1 Service': (service) => {
    const type = seenAt(service, 'spec', 'type');
    if (type === 'ExternalName') return [];
    return [
      ...each('spec', 'clusterIP clusterIPs ipFamilies ipFamilyPolicy'),
      ...(type === 'ClusterIP' ? [] : NODE_PORTS),
    ];
  },
  'batch/v1 Job': () => ['spec.selector', 'metadata.labels', 'spec.template.metadata'],
  'networking.k8s.io/v1 Ingress': () => ['spec.ingressClassName'],
  'apiextensions.k8s.io/v1 CustomResourceDefinition': () => [
    'spec.conversion',
    ...each('spec.names', 'singular listKind'),
  ],
};

const METADATA = SERVER_FIELDS.filter((field) => field !== 'selfLink').map((field) => `metadata.${field}`);

function mark(value: Seen | undefined, [key, ...rest]: string[], unknown: Unknown): void {
  if (Array.isArray(value)) for (const item of value) mark(item, [key!, ...rest], unknown);
  else if (!isSeenObject(value)) return;
  else if (rest.length > 0) mark(value[key!], rest, unknown);
  else value[key!] ??= unknown;
}

/** Marks as unknown, in place, the absent fields that the server may have set. `type` is like `apps/v1 Deployment`. */
export function markServerFields(object: Seen, type: string, more: string[]): void {
  for (const path of [...METADATA, 'metadata.name', ...more, ...(getOwn(FILLED, type)?.(object) ?? [])])
    mark(object, path.split('.'), new Unknown(`${path}, which the server sets`));
}
