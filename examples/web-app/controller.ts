import { Deployment } from 'crdgen/k8s/apps/v1';
import { HorizontalPodAutoscaler } from 'crdgen/k8s/autoscaling/v2';
import { Secret, Service } from 'crdgen/k8s/core/v1';
import { Ingress } from 'crdgen/k8s/networking/v1';
import { defineController } from 'crdgen/runtime';
import { WebApp } from '../../generated/clients/web.example.com/v1/index.js';
import { autoscalerFor, deploymentFor, ingressFor, monitorFor, serviceFor } from './children.js';
import { ServiceMonitor } from './service-monitor.js';

export const webAppController = defineController({
  for: WebApp,
  owns: [Deployment, Service, Ingress, HorizontalPodAutoscaler, { resource: ServiceMonitor, optional: true }],
  watches: [
    {
      resource: Secret,
      metadataOnly: true,
      map: ({ metadata: { name, namespace } }, cache) =>
        cache
          .list(WebApp, { namespace })
          .filter(({ spec }) => spec.secretName === name)
          .map(({ metadata }) => metadata),
    },
  ],

  async reconcile(app, { applyChildren, client, setStatus }) {
    const { secretName, host, maxReplicas, metricsPath } = app.spec;
    const secret = secretName ? await client(Secret).get(secretName) : undefined;

    const [deployment] = await applyChildren([
      deploymentFor(app, secret),
      serviceFor(app),
      host && ingressFor(app),
      maxReplicas && autoscalerFor(app),
      metricsPath && monitorFor(app),
    ]);

    const isReady = hasRolledOut(deployment);
    await setStatus({ readyReplicas: deployment.status?.readyReplicas ?? 0 }, [
      { type: 'Ready', status: isReady, reason: isReady ? 'RolledOut' : 'RollingOut' },
    ]);
  },

  async onError({ message }, _app, { setCondition, recordEvent }) {
    recordEvent('Warning', 'Failed', message);
    await setCondition({ type: 'Ready', status: false, reason: 'Failed', message });
  },
});

function hasRolledOut({ metadata, spec, status = {} }: Deployment): boolean {
  const counts = [status.replicas, status.updatedReplicas, status.readyReplicas];
  return status.observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas);
}
