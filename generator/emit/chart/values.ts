// The chart's values. One table gives `values.yaml`, its schema and the README's list.
import { SHARD_LABEL } from '../../../lib/runtime/cache/shard.js';
import type { Config } from '../../config/config.js';
import { CERTIFICATE_KINDS, operatorNames, PULL_POLICIES } from '../../config/operator.js';
import { GENERATED_NOTICE } from '../../model/output.js';
import { RESOURCES } from '../deploy/deployment.js';
import { toYaml } from '../yaml.js';

export interface Value {
  /** At most two levels, such as `image.tag`. */
  path: string;
  initial: unknown;
  schema: object;
  description: string;
}

const MAX_SHARD_LENGTH = 20;

const string = { type: 'string' };
const flag = { type: 'boolean' };
const object = { type: 'object' };
const strings = { type: 'object', additionalProperties: string };
const objects = (items: object = {}): object => ({ type: 'array', items: { ...object, ...items } });
const named = objects({ required: ['name'], properties: { name: string, value: string } });
const labels = (maxLength: number): object => ({
  type: 'array',
  uniqueItems: true,
  items: { ...string, maxLength, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' },
});

export function imageParts(config: Config): { repository: string; tag: string; digest: string } {
  const [named = '', digest = ''] = operatorNames(config.operator).image.split('@');
  // A colon before the last slash starts a registry's port.
  const [, repository = '', tag = ''] = /^(.*?)(?::([^:/]*))?$/.exec(named)!;
  return { repository, tag, digest };
}

export function chartValues(config: Config, hasControllers: boolean): Value[] {
  const { replicas = 1, watchNamespaces = [], certificates = 'cert-manager', imagePullPolicy = '' } = config.operator;
  const { repository, tag, digest } = imageParts(config);
  const rows: [string, unknown, object, string][] = [
    ['image.repository', repository, { ...string, minLength: 1 }, 'The image, without its tag.'],
    ['image.tag', tag, { type: ['string', 'integer'] }, 'With `latest` or none, every upgrade replaces the Pods.'],
    [
      'image.digest',
      digest,
      { ...string, pattern: '^([a-z0-9]+:[0-9a-f]+)?$' },
      'Such as `sha256:...`. It wins over the tag, and stays if you change only that.',
    ],
    [
      'image.pullPolicy',
      imagePullPolicy,
      { enum: ['', ...PULL_POLICIES] },
      'If empty, `Always` for the `latest` of a repository with a slash, and else `IfNotPresent`.',
    ],
    ['imagePullSecrets', [], named, 'Secrets for a private registry, each as `name: ...`.'],
    ['replicas', replicas, { type: 'integer', minimum: 0 }, 'How many Pods run. One leads, and all serve webhooks.'],
    ['resources', RESOURCES, object, "The container's requests and limits."],
    ['nodeSelector', {}, strings, 'Labels that a node must have.'],
    ['tolerations', [], objects(), "The Pods' tolerations."],
    ['affinity', {}, object, "The Pods' affinity."],
    ['topologySpreadConstraints', [], objects(), 'How the Pods are spread.'],
    ['priorityClassName', '', string, "The Pods' PriorityClass."],
    ['podLabels', {}, strings, 'More labels for the Pods.'],
    ['podAnnotations', {}, strings, 'Annotations for the Pods.'],
    ['extraEnv', [], named, "More variables, as in a container's `env`."],
    [
      'watchNamespaces',
      watchNamespaces,
      labels(63),
      'Limits the cache, the Roles and the webhooks to these namespaces, which must exist. If empty, all are watched.',
    ],
    [
      'shards',
      [],
      { ...labels(MAX_SHARD_LENGTH), ...(!hasControllers && { maxItems: 0 }) },
      `Each name adds a Deployment with its own lease, for the objects whose label \`${SHARD_LABEL}\` has that value.`,
    ],
    [
      'crds.enabled',
      true,
      flag,
      'Installs and upgrades the CRDs, and the roles for their users. Only one release in a cluster can. An uninstall keeps the CRDs.',
    ],
    [
      'certificates',
      certificates,
      { enum: CERTIFICATE_KINDS },
      'Who issues the certificate for webhooks, if there are any: `cert-manager`, or with `self-managed` the operator.',
    ],
    [
      'serviceMonitor.enabled',
      false,
      flag,
      'Adds a Service for metrics, and a ServiceMonitor. It needs the Prometheus Operator.',
    ],
    ['serviceMonitor.interval', '', string, "Such as `30s`. If empty, Prometheus' own."],
    ['serviceMonitor.labels', {}, strings, 'The labels by which your Prometheus picks its ServiceMonitors.'],
  ];
  return rows.map(([path, initial, schema, description]) => ({ path, initial, schema, description }));
}

/** The values as a tree, with `leaf` of each and `branch` of each group. */
function tree(
  values: readonly Value[],
  leaf: (value: Value) => unknown,
  branch: (children: object) => object,
): Record<string, unknown> {
  const groups = new Map<string, Value[]>();
  for (const value of values) {
    const [head = '', ...rest] = value.path.split('.');
    groups.set(head, [...(groups.get(head) ?? []), { ...value, path: rest.join('.') }]);
  }
  return Object.fromEntries(
    [...groups].map(([name, group]) => [name, group[0]!.path ? branch(tree(group, leaf, branch)) : leaf(group[0]!)]),
  );
}

export function valuesYaml(values: readonly Value[]): string {
  const commentFor = (at: readonly unknown[]): string | undefined =>
    values.find(({ path }) => path === at.join('.'))?.description;
  const initials = tree(
    values,
    ({ initial }) => initial,
    (children) => children,
  );
  return `# ${GENERATED_NOTICE}\n${toYaml(initials, { commentFor })}`;
}

/** Every value is required, since Helm takes a null as the wish to remove one. */
export function valuesSchema(values: readonly Value[]): string {
  const closed = (properties: object, others = {}): object => ({
    ...object,
    additionalProperties: false,
    required: Object.keys(properties),
    properties: { ...properties, ...others },
  });
  const properties = tree(values, ({ schema, description }) => ({ description, ...schema }), closed);
  // A chart that depends on this one passes these down.
  const root = closed(properties, { global: object, enabled: flag });
  return `${JSON.stringify({ $comment: GENERATED_NOTICE, $schema: 'http://json-schema.org/draft-07/schema#', ...root }, null, 2)}\n`;
}
