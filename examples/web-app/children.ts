import { createHmac } from 'node:crypto';
import { Deployment } from 'crdgen/k8s/apps/v1';
import { HorizontalPodAutoscaler } from 'crdgen/k8s/autoscaling/v2';
import { Service, type Secret } from 'crdgen/k8s/core/v1';
import { Ingress } from 'crdgen/k8s/networking/v1';
import { child, handOver, type Child } from 'crdgen/runtime';
import type { WebApp } from '../../generated/clients/web.example.com/v1/index.js';
import { ServiceMonitor } from './service-monitor.js';

const labelsOf = (app: WebApp): Record<string, string> => ({ 'web.example.com/app': app.metadata.name });
const metadataOf = (app: WebApp): { name: string; labels: Record<string, string> } => ({
  name: app.metadata.name,
  labels: labelsOf(app),
});

export function deploymentFor(app: WebApp, secret: Secret | undefined): Child<Deployment> {
  const { image, port, replicas, maxReplicas } = app.spec;
  const container = {
    name: 'web',
    image,
    ports: [{ name: 'http', containerPort: port }],
    // An autoscaler measures the use of CPU against this.
    resources: { requests: { cpu: '100m' } },
    envFrom: secret && [{ secretRef: { name: secret.metadata.name } }],
  };
  // Any change to the template starts a rollout.
  const annotations = secret && { 'web.example.com/secret-digest': digestOf(secret) };
  return child(Deployment, {
    metadata: metadataOf(app),
    spec: {
      replicas: maxReplicas ? handOver(replicas) : replicas,
      selector: { matchLabels: labelsOf(app) },
      template: { metadata: { labels: labelsOf(app), annotations }, spec: { containers: [container] } },
    },
  });
}

export function serviceFor(app: WebApp): Child<Service> {
  const ports = [{ name: 'http', port: 80, targetPort: 'http' }];
  return child(Service, { metadata: metadataOf(app), spec: { selector: labelsOf(app), ports } });
}

export function ingressFor(app: WebApp): Child<Ingress> {
  const backend = { service: { name: app.metadata.name, port: { name: 'http' } } };
  return child(Ingress, {
    metadata: metadataOf(app),
    spec: { rules: [{ host: app.spec.host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }] },
  });
}

export function autoscalerFor(app: WebApp): Child<HorizontalPodAutoscaler> {
  const { replicas: minReplicas, maxReplicas } = app.spec;
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: app.metadata.name };
  return child(HorizontalPodAutoscaler, {
    metadata: metadataOf(app),
    spec: { scaleTargetRef, minReplicas, maxReplicas },
  });
}

export function monitorFor(app: WebApp): Child {
  const endpoints = [{ port: 'http', path: app.spec.metricsPath }];
  return child(ServiceMonitor, {
    metadata: metadataOf(app),
    spec: { selector: { matchLabels: labelsOf(app) }, endpoints },
  });
}

/** Keyed with the uid, so that a reader of the Deployment cannot test guesses at a password. */
function digestOf({ metadata, data = {} }: Secret): string {
  return createHmac('sha256', metadata.uid)
    .update(JSON.stringify(Object.entries(data).sort()))
    .digest('hex');
}
