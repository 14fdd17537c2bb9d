// The operator's Namespace and Deployment, at the restricted Pod Security level.
import { DEFAULT_DRAIN_SECONDS, DEFAULT_WEBHOOK_PORT } from '../../../lib/runtime/webhook/configuration.js';
import {
  selfManagedVariables,
  type SelfManagedCertificates,
} from '../../../lib/runtime/webhook/self-managed-options.js';
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import { operatorLabels, operatorMetadata, type Manifest } from '../operator-objects.js';

export const METRICS_PORT = 8080;
export const RESOURCES = { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '512Mi' } };

const PROBE_PORT = 8081;
const CERTIFICATE_FOLDER = '/var/run/webhook-cert';
/** The manager drains its work for up to 20 seconds, and then frees its lease. */
const GRACE_SECONDS = 35;

export interface Duties {
  hasControllers: boolean;
  hasWebhooks: boolean;
  /** Without it, an operator with webhooks mounts its certificate. */
  selfManaged?: SelfManagedCertificates | undefined;
}

export interface Variable {
  name: string;
  value: string;
}

export interface Container {
  env: Variable[];
  volumeMounts: object[] | undefined;
  [field: string]: unknown;
}

export interface Deployment extends Manifest {
  spec: {
    replicas: number;
    selector: object;
    template: {
      metadata: object;
      spec: { containers: [Container]; volumes: object[] | undefined; [field: string]: unknown };
    };
  };
}

/** Undefined for one of Kubernetes' own namespaces, which is not ours to restrict or to delete. */
export function namespace(config: Config): Manifest | undefined {
  const name = operatorNames(config.operator).namespace;
  if (name === 'default' || name.startsWith('kube-')) return undefined;
  const labels = { ...operatorLabels(config), 'pod-security.kubernetes.io/enforce': 'restricted' };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

const mountsCertificate = ({ hasWebhooks, selfManaged }: Duties): boolean => hasWebhooks && !selfManaged;

export function deployment(duties: Duties, config: Config): Deployment {
  const { name, webhookCertificate } = operatorNames(config.operator);
  const certificate = { name: 'webhook-cert', secret: { secretName: webhookCertificate } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: operatorMetadata(name, config),
    spec: {
      replicas: config.operator.replicas ?? 1,
      selector: { matchLabels: operatorLabels(config) },
      template: {
        metadata: { labels: operatorLabels(config) },
        spec: {
          serviceAccountName: name,
          terminationGracePeriodSeconds: GRACE_SECONDS,
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
          containers: [container(duties, config)],
          volumes: mountsCertificate(duties) ? [certificate] : undefined,
        },
      },
    },
  };
}

function container(duties: Duties, config: Config): Container {
  const { hasControllers, hasWebhooks, selfManaged } = duties;
  const { name, image } = operatorNames(config.operator);
  const ports = { metrics: METRICS_PORT, probes: PROBE_PORT, ...(hasWebhooks && { webhook: DEFAULT_WEBHOOK_PORT }) };
  const { watchNamespaces, imagePullPolicy } = config.operator;
  const settings = {
    CRDGEN_METRICS_PORT: METRICS_PORT,
    CRDGEN_PROBE_PORT: PROBE_PORT,
    ...(hasControllers && { CRDGEN_LEASE_NAME: name }),
    ...(watchNamespaces && { CRDGEN_NAMESPACES: watchNamespaces.join(',') }),
    ...(mountsCertificate(duties) && { CRDGEN_WEBHOOK_CERT_DIR: CERTIFICATE_FOLDER }),
    ...(selfManaged && selfManagedVariables(selfManaged)),
    ...(hasWebhooks && {
      CRDGEN_WEBHOOK_PORT: DEFAULT_WEBHOOK_PORT,
      CRDGEN_WEBHOOK_DRAIN_SECONDS: DEFAULT_DRAIN_SECONDS,
    }),
  };
  const mount = { name: 'webhook-cert', mountPath: CERTIFICATE_FOLDER, readOnly: true };
  return {
    name: 'operator',
    image,
    // Kubernetes always pulls `:latest`, and an image with no registry or owner in its name can only have been loaded.
    imagePullPolicy: imagePullPolicy ?? (image.includes('/') ? undefined : 'IfNotPresent'),
    env: Object.entries(settings).map(([name, value]) => ({ name, value: String(value) })),
    ports: Object.entries(ports).map(([name, containerPort]) => ({ name, containerPort })),
    livenessProbe: {
      httpGet: { path: '/healthz', port: 'probes' },
      initialDelaySeconds: 15,
      periodSeconds: 20,
      timeoutSeconds: 5,
    },
    readinessProbe: { httpGet: { path: '/readyz', port: 'probes' }, periodSeconds: 5, timeoutSeconds: 5 },
    resources: RESOURCES,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: mountsCertificate(duties) ? [mount] : undefined,
  };
}
