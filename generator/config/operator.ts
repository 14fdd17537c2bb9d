import type { AdmissionSettings } from '../../lib/runtime/webhook/define.js';

export const WEBHOOK_TYPES = ['validating', 'mutating', 'conversion'] as const;
export type WebhookType = (typeof WEBHOOK_TYPES)[number];

export const CERTIFICATE_KINDS = ['cert-manager', 'self-managed'] as const;
export const PULL_POLICIES = ['Always', 'IfNotPresent', 'Never'] as const;

export type WebhookConfig = Partial<Record<WebhookType, boolean>> & Omit<AdmissionSettings, 'replicasPath'>;

/** A rule of a Role, as Kubernetes spells it. */
export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

/** The `operator` section of the config. */
export interface OperatorConfig {
  /** With a name, the project is an operator: `build` reads its controllers and writes its deployment. */
  name?: string;
  /** What `add` appends to a group that has no dot. */
  domain?: string;
  image?: string;
  imagePullPolicy?: (typeof PULL_POLICIES)[number];
  /** Who issues the certificate for webhooks. By default, cert-manager. */
  certificates?: (typeof CERTIFICATE_KINDS)[number];
  namespace?: string;
  replicas?: number;
  /** Without them, the whole cluster. */
  watchNamespaces?: string[];
  /** Files or folders, relative to the config. */
  controllers?: string[];
  /** Permissions beyond those that controllers declare. */
  rules?: PolicyRule[];
  /** By `group/version/Kind`. */
  webhooks?: Record<string, WebhookConfig>;
}

/** Leaves room in a DNS label for the longest suffix that is added to the name. */
export const MAX_OPERATOR_NAME_LENGTH = 40;
export const OPERATOR_NAME = '^[a-z]([-a-z0-9]*[a-z0-9])?$';
export const DOMAIN = '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$';

const namespace = { type: 'string', maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' };
const flag = { type: 'boolean' };
const listOf = (items: object): object => ({ type: 'array', minItems: 1, uniqueItems: true, items });
const strings = listOf({ type: 'string' });

const text = { type: 'string' };
const objectOf = (properties: object, ...required: string[]): object => ({
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});
const selector = objectOf({
  matchLabels: { type: 'object', additionalProperties: text },
  matchExpressions: {
    type: 'array',
    items: objectOf(
      {
        key: text,
        operator: { enum: ['In', 'NotIn', 'Exists', 'DoesNotExist'] },
        values: { type: 'array', items: text },
      },
      'key',
      'operator',
    ),
  },
});
/** The server takes 64, and one is ours. */
const MAX_MATCH_CONDITIONS = 63;

export const operatorConfigSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    name: { type: 'string', maxLength: MAX_OPERATOR_NAME_LENGTH, pattern: OPERATOR_NAME },
    domain: { type: 'string', pattern: DOMAIN },
    image: { type: 'string', pattern: '^[A-Za-z0-9][-A-Za-z0-9._/:@]*$' },
    imagePullPolicy: { enum: PULL_POLICIES },
    certificates: { enum: CERTIFICATE_KINDS },
    namespace,
    replicas: { type: 'integer', minimum: 0, maximum: 1000 },
    watchNamespaces: listOf(namespace),
    controllers: strings,
    rules: {
      type: 'array',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['apiGroups', 'resources', 'verbs'],
        properties: { apiGroups: strings, resources: strings, resourceNames: strings, verbs: strings },
      },
    },
    webhooks: {
      type: ['object', 'null'], // Null once its entries are all commented out.
      additionalProperties: {
        type: 'object',
        additionalProperties: false,
        properties: {
          ...Object.fromEntries(WEBHOOK_TYPES.map((type) => [type, flag])),
          failurePolicy: { enum: ['Fail', 'Ignore'] },
          timeoutSeconds: { type: 'integer', minimum: 1, maximum: 30 },
          guardFinalizers: flag,
          namespaces: listOf(namespace),
          excludeNamespaces: { ...listOf(namespace), minItems: 0 },
          namespaceSelector: selector,
          objectSelector: selector,
          matchConditions: {
            type: 'array',
            maxItems: MAX_MATCH_CONDITIONS,
            items: objectOf({ name: text, expression: text }, 'name', 'expression'),
          },
          reinvocationPolicy: { enum: ['Never', 'IfNeeded'] },
        },
      },
    },
  },
} as const;

export const DEFAULT_CONTROLLERS_FOLDER = 'controllers';

export interface OperatorNames {
  name: string;
  namespace: string;
  image: string;
  webhookService: string;
  /** Of both the Secret and cert-manager's Certificate. */
  webhookCertificate: string;
}

/** Webhook configurations are generated even where no operator is named, and need a Service to point at. */
export function operatorNames({ name = 'operator', namespace, image }: OperatorConfig): OperatorNames {
  return {
    name,
    namespace: namespace ?? `${name}-system`,
    image: image ?? `${name}:latest`,
    webhookService: `${name}-webhook`,
    webhookCertificate: `${name}-webhook-cert`,
  };
}

export const webhookKey = (group: string, version: string, kind: string): string =>
  `${group || 'core'}/${version}/${kind}`;

/** Whether the config asks for what `@conversion webhook` does. */
export function optsIntoConversion({ webhooks }: OperatorConfig, group: string, kind: string): boolean {
  return Object.entries(webhooks ?? {}).some(
    ([key, { conversion }]) => conversion === true && key.startsWith(`${group}/`) && key.endsWith(`/${kind}`),
  );
}
