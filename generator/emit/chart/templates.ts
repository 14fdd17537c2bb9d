// What each file of the chart's `templates/` holds.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { operatorNames, type PolicyRule } from '../../config/operator.js';
import type { Api } from '../../model/api.js';
import { crdManifest } from '../crds.js';
import { convertedCrds, isConvertedByOperator } from '../deploy/callers.js';
import { certManagerObjects } from '../deploy/cert-manager.js';
import { METRICS_PORT } from '../deploy/deployment.js';
import type { Installation } from '../deploy/installation.js';
import { selfManagedObjects, selfManagedSettings } from '../deploy/self-managed.js';
import { operatorMetadata, withAnnotations, type Manifest } from '../operator-objects.js';
import { userRoles } from '../rbac.js';
import { webhookService } from '../webhooks/manifests.js';
import { chartDeployments } from './deployment.js';
import { action, fieldsWithin, text, value, within } from './go-template.js';
import { IF_CERT_MANAGER, IF_SELF_MANAGED, NAME, NAMESPACE, type Release } from './release.js';
import { chartConfigurations } from './webhooks.js';

type Parts = (object | string)[];

const IF_CRDS = 'if $.Values.crds.enabled';

/** By file name. CRDs are templates, since Helm never upgrades those in a chart's `crds/`. */
export function chartTemplates(installation: Installation, release: Release): Map<string, Parts> {
  const { ours, webhooks, duties } = installation;
  const { config, project } = release;
  const own = (objects: Manifest[]): Manifest[] => objects.map((object) => release.own(object));
  const files = new Map<string, Parts>();
  for (const api of ours) {
    const crds = project.outputs.crds ? [chartCrd(api, release)] : [];
    const roles = project.outputs.rbac ? userRoles(api.crd) : [];
    files.set(`crds/${api.crd.spec.group}_${api.crd.spec.names.plural}.yaml`, within(IF_CRDS, ...crds, ...roles));
  }

  const configurations = chartConfigurations(webhooks, release);
  const callers = [...configurations, ...convertedCrds(webhooks, project)];
  const selfManaged = duties.hasWebhooks ? selfManagedSettings(callers, config) : undefined;
  if (selfManaged) {
    const service = release.own(webhookService(config));
    files.set('webhooks.yaml', [
      { ...service, spec: { ...service.spec, selector: release.selector } },
      ...configurations,
    ]);
    files.set('certificates.yaml', [
      ...within(IF_SELF_MANAGED, ...own(selfManagedObjects(selfManaged, config))),
      ...within(IF_CERT_MANAGER, ...own(certManagerObjects(config))),
    ]);
  }
  files.set('rbac.yaml', chartRoles(installation, release));
  files.set('deployment.yaml', chartDeployments(duties, selfManaged, release));
  files.set('metrics.yaml', within('if $.Values.serviceMonitor.enabled', ...monitoring(release)));
  return new Map([...files].filter(([, parts]) => parts.length > 0));
}

function chartCrd(api: Api, release: Release): object {
  const kept = (crd: object): Manifest => withAnnotations(crd as Manifest, { 'helm.sh/resource-policy': 'keep' });
  if (!isConvertedByOperator(api.crd, release.project)) return kept(crdManifest(api));
  const crd = structuredClone(crdManifest(api)) as CustomResourceDefinition;
  const { webhookService: name, namespace } = operatorNames(release.config.operator);
  Object.assign(crd.spec.conversion!.webhook!.clientConfig!.service!, { name, namespace });
  return release.trusting(kept(crd));
}

/** The roles for the whole cluster, or else those that a watched namespace would get, for each of them. */
function chartRoles({ rolesFor }: Installation, release: Release): Parts {
  const { config } = release;
  const watched = text('$watched');
  const everywhere = rolesFor(config);
  const limited = rolesFor({ ...config, operator: { ...config.operator, watchNamespaces: [watched] } });
  const isIn = (objects: Manifest[], object: Manifest): boolean =>
    objects.some((other) => JSON.stringify(other) === JSON.stringify(object));
  const only = (objects: Manifest[], test: (object: Manifest) => boolean): object[] =>
    objects.filter(test).map((object) => withShardLeases(release.own(object)));
  const isPerNamespace = ({ metadata }: Manifest): boolean => metadata.namespace === watched;
  return [
    ...only(everywhere, (object) => isIn(limited, object)),
    ...within('if not $.Values.watchNamespaces', ...only(everywhere, (object) => !isIn(limited, object))),
    ...within(
      'if $.Values.watchNamespaces',
      ...only(limited, (object) => !isIn(everywhere, object) && !isPerNamespace(object)),
    ),
    ...within('range $watched := $.Values.watchNamespaces', ...only(limited, isPerNamespace)),
  ];
}

function withShardLeases(role: Manifest): object {
  const rules = (role.rules as PolicyRule[] | undefined)?.map((rule) => {
    if (!rule.resources.includes('leases') || !rule.resourceNames?.includes(NAME)) return rule;
    return { ...rule, resourceNames: [NAME, action('range $.Values.shards'), `${NAME}-${text('.')}`, action('end')] };
  });
  return { ...role, rules };
}

function monitoring(release: Release): object[] {
  const { metadata } = release.own({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: operatorMetadata(`${NAME}-metrics`, release.config),
  });
  const component = { 'app.kubernetes.io/component': 'metrics' };
  const theirLabels = `range $key, $value := omit $.Values.serviceMonitor.labels "${Object.keys(metadata.labels!).join('" "')}"`;
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { ...metadata, labels: { ...metadata.labels, ...component } },
      spec: { selector: release.selector, ports: [{ name: 'metrics', port: METRICS_PORT, targetPort: 'metrics' }] },
    },
    {
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'ServiceMonitor',
      metadata: {
        ...metadata,
        labels: { ...metadata.labels, ...fieldsWithin(theirLabels, { [value('$key')]: value('$value') }) },
      },
      spec: {
        namespaceSelector: { matchNames: [NAMESPACE] },
        selector: { matchLabels: { ...release.selector, ...component } },
        endpoints: [
          { port: 'metrics', ...fieldsWithin('with $.Values.serviceMonitor.interval', { interval: value('.') }) },
        ],
      },
    },
  ];
}
