// The chart's Deployments: kustomize's, with values in place of its settings, once and then once for each shard.
import type { SelfManagedCertificates } from '../../../lib/runtime/webhook/self-managed-options.js';
import { operatorNames } from '../../config/operator.js';
import { deployment, type Container, type Duties, type Variable } from '../deploy/deployment.js';
import { action, fieldsWithin, text, value, within } from './go-template.js';
import { IF_CERT_MANAGER, IF_SELF_MANAGED, NAME, type Release } from './release.js';

export const PLACEMENT = ['nodeSelector', 'tolerations', 'affinity', 'topologySpreadConstraints', 'priorityClassName'];

const SHARD_SUFFIX = text('$suffix');

/** Fields that the values of the same names give, where those are not empty. */
const fromValues = (...names: string[]): object =>
  Object.assign({}, ...names.map((name) => fieldsWithin(`with $.Values.${name}`, { [name]: value('.') }))) as object;

const entriesOf = (pipeline: string): object =>
  fieldsWithin(`range $key, $value := ${pipeline}`, { [value('$key')]: value('$value') });

export function chartDeployments(
  duties: Duties,
  selfManaged: SelfManagedCertificates | undefined,
  release: Release,
): (object | string)[] {
  const chart = operatorNames(release.project.operator).name;
  const mounting = release.own(deployment({ ...duties, selfManaged: undefined }, release.config));
  const issuing = deployment({ ...duties, selfManaged }, release.config);
  const { containers, volumes, ...pod } = mounting.spec.template.spec;
  const { volumeMounts, ...container } = containers[0];
  const labels = { ...release.selector, 'app.kubernetes.io/component': `operator${SHARD_SUFFIX}` };

  const templated = {
    ...mounting,
    metadata: { ...mounting.metadata, name: NAME + SHARD_SUFFIX },
    spec: {
      ...mounting.spec,
      replicas: value('$.Values.replicas'),
      selector: { matchLabels: labels },
      template: {
        metadata: {
          labels: { ...labels, ...entriesOf(`omit $.Values.podLabels "${Object.keys(labels).join('" "')}"`) },
          ...fieldsWithin(`with include "${chart}.podAnnotations" $ | fromJson`, { annotations: value('.') }),
        },
        spec: {
          ...pod,
          ...fromValues('imagePullSecrets', ...PLACEMENT),
          containers: [
            {
              ...container,
              image: value(`(include "${chart}.image" $)`),
              imagePullPolicy: value(`(include "${chart}.pullPolicy" $)`),
              env: variables(containers[0], issuing.spec.template.spec.containers[0], duties),
              resources: value('$.Values.resources'),
              ...(volumeMounts && fieldsWithin(IF_CERT_MANAGER, { volumeMounts })),
            },
          ],
          ...(volumes && fieldsWithin(IF_CERT_MANAGER, { volumes })),
        },
      },
    },
  };
  return within<object | string>(
    `range $shard := ${duties.hasControllers ? 'prepend $.Values.shards ""' : 'list ""'}`,
    action('$suffix := empty $shard | ternary "" (print "-" $shard)'),
    action('$replaced := list'),
    ...within('range $.Values.extraEnv', action('$replaced = append $replaced .name')),
    templated,
  );
}

function variables(mounting: Container, issuing: Container, { hasControllers }: Duties): unknown[] {
  const isIn = ({ env }: Container, variable: Variable): boolean => env.some(({ name }) => name === variable.name);
  // Server-side apply refuses a name that is there twice.
  const replaceable = (variable: Variable): unknown[] => within(`if not (has "${variable.name}" $replaced)`, variable);
  const shard = { name: 'CRDGEN_SHARD', value: text('$shard') };
  const shards = { name: 'CRDGEN_SHARDS', value: text('join "," .') };
  return [
    ...mounting.env.filter((variable) => isIn(issuing, variable)).flatMap(replaceable),
    ...within(IF_CERT_MANAGER, ...mounting.env.filter((variable) => !isIn(issuing, variable))),
    ...within(IF_SELF_MANAGED, ...issuing.env.filter((variable) => !isIn(mounting, variable))),
    ...within('with $.Values.watchNamespaces', { name: 'CRDGEN_NAMESPACES', value: text('join "," .') }),
    ...(hasControllers ? [...within('if $shard', shard), ...within('with $.Values.shards', shards)] : []),
    ...within('range $.Values.extraEnv', value('.')),
  ];
}
