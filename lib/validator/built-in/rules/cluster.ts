// Who may do what, and the kinds that set a cluster up.
import { Buffer } from 'node:buffer';
import type * as admission from '../../../k8s/admissionregistration/v1.js';
import type * as registration from '../../../k8s/apiregistration/v1.js';
import type * as coordination from '../../../k8s/coordination/v1.js';
import type * as node from '../../../k8s/node/v1.js';
import type * as rbac from '../../../k8s/rbac/v1.js';
import type * as scheduling from '../../../k8s/scheduling/v1.js';
import { RESERVED_WORDS } from '../../cel/field-names.js';
import { parseUrl } from '../../formats/url.js';
import { dns1035LabelProblem } from '../../names.js';
import { checkMatchConditions, compilePolicy } from '../../admission/compile.js';
import { RBAC_GROUP } from '../defaults.js';
import { containerAmounts } from './resources.js';
import {
  all,
  atLeastOne,
  atMostItems,
  between,
  each,
  exactlyOne,
  fields,
  listed,
  must,
  needs,
  oneOf,
  refuse,
  spelled,
  unique,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';
import {
  dnsLabel,
  labels,
  notNegative,
  pathSegment,
  portNumber,
  positive,
  qualifiedName,
  subdomain,
} from './values.js';

export const RBAC: Table = {
  PolicyRule: all<rbac.PolicyRule>(
    needs('verbs'),
    when(({ nonResourceURLs }) => !nonResourceURLs, needs('apiGroups', 'resources')),
    when(
      ({ nonResourceURLs }) => nonResourceURLs,
      without('beside nonResourceURLs', 'apiGroups', 'resources', 'resourceNames'),
    ),
  ),
  Role: fields<rbac.Role>({ rules: each(without('outside a ClusterRole', 'nonResourceURLs')) }),
  AggregationRule: needs<rbac.AggregationRule>('clusterRoleSelectors'),
  RoleRef: all<rbac.RoleRef>(needs('kind', 'name'), fields({ apiGroup: oneOf(RBAC_GROUP), name: pathSegment })),
  RoleBinding: fields<rbac.RoleBinding>({ roleRef: fields({ kind: oneOf('Role', 'ClusterRole') }) }),
  ClusterRoleBinding: fields<rbac.ClusterRoleBinding>({
    roleRef: fields({ kind: oneOf('ClusterRole') }),
    subjects: each(when(({ kind }) => kind === 'ServiceAccount', needs('namespace'))),
  }),
  Subject: all<rbac.Subject>(
    needs('kind', 'name'),
    fields({ kind: oneOf('ServiceAccount', 'User', 'Group') }),
    when(
      ({ kind }) => kind === 'ServiceAccount',
      fields({ name: subdomain }),
      without('for a ServiceAccount', 'apiGroup'),
    ),
    when(({ kind }) => kind !== 'ServiceAccount', fields({ apiGroup: oneOf(RBAC_GROUP) })),
  ),
};

const SYSTEM_PRIORITIES: Record<string, number> = {
  'system-cluster-critical': 2_000_000_000,
  'system-node-critical': 2_000_001_000,
};

export const SCHEDULING: Table = {
  PriorityClass: all<scheduling.PriorityClass>(
    fields({ preemptionPolicy: listed }),
    ({ metadata: { name = '' }, value }, place) => {
      if (!name.startsWith('system-')) between(-(2 ** 31), 1_000_000_000)(value, place.at('value'));
      else if (SYSTEM_PRIORITIES[name] !== value) place.at('metadata', 'name').refuse('must not start with "system-"');
    },
  ),
};

export const RUNTIMES: Table = {
  RuntimeClass: all<node.RuntimeClass>(
    needs('handler'),
    fields({
      handler: dnsLabel,
      overhead: fields({ podFixed: containerAmounts }),
      scheduling: fields({
        nodeSelector: labels,
        tolerations: unique(({ key, operator, value, effect }) => [key, operator, value, effect].join(' ')),
      }),
    }),
  ),
};

export const LEASES: Table = {
  LeaseSpec: fields<coordination.LeaseSpec>({ leaseDurationSeconds: positive, leaseTransitions: notNegative }),
};

export const API_SERVICES: Table = {
  APIService: refuse<registration.APIService>(
    'metadata',
    'the name must be spec.version, a dot and spec.group',
    ({ metadata, spec }) => metadata.name !== `${spec.version ?? ''}.${spec.group ?? ''}`,
  ),
  APIServiceSpec: all<registration.APIServiceSpec>(
    needs('version', 'groupPriorityMinimum', 'versionPriority'),
    fields({
      group: subdomain,
      version: spelled(dns1035LabelProblem),
      groupPriorityMinimum: between(1, 20000),
      versionPriority: between(1, 1000),
      service: all(needs('namespace', 'name'), fields({ port: portNumber })),
    }),
    when(({ service }) => !service, without('without a service', 'caBundle', 'insecureSkipTLSVerify')),
    when(({ caBundle }) => caBundle, without('beside a caBundle', 'insecureSkipTLSVerify')),
  ),
};

const wildcardAlone: Rule<string[]> = refuse(
  undefined,
  'must have nothing beside "*"',
  (items) => items.length > 1 && items.includes('*'),
);
const notEmpty = must('not be empty', Boolean);
const operationsRule = all<admission.RuleWithOperations>(
  needs('operations', 'apiGroups', 'apiVersions', 'resources'),
  fields({
    operations: all(wildcardAlone, each(listed)),
    apiGroups: wildcardAlone,
    apiVersions: all(wildcardAlone, each(notEmpty)),
    resources: each(notEmpty),
    scope: oneOf('Cluster', 'Namespaced', '*'),
  }),
);
const isWebhookUrl = (text: string): boolean => {
  const url = parseUrl(text, { isRequest: false });
  return url?.scheme === 'https' && url.host !== '' && !url.hasUser && !url.query && !url.fragment;
};
const conditions = all<admission.MatchCondition[]>(atMostItems(64), unique('name'));
const webhook = all<admission.ValidatingWebhook>(
  needs('name', 'sideEffects', 'admissionReviewVersions'),
  fields({
    name: all(subdomain, must('have at least three parts with dots between them', /\..*\./)),
    failurePolicy: listed,
    matchPolicy: listed,
    sideEffects: oneOf('None', 'NoneOnDryRun'),
    timeoutSeconds: between(1, 30),
    matchConditions: all(conditions, (list, { path, request }) => {
      request.errors.push(...checkMatchConditions(list, { at: path, kubernetesVersion: `1.${request.minor}` }));
    }),
    admissionReviewVersions: all(
      unique(),
      each(spelled(dns1035LabelProblem)),
      refuse(
        undefined,
        'must have v1 or v1beta1',
        (versions) => !versions.includes('v1') && !versions.includes('v1beta1'),
      ),
    ),
  }),
);
const webhooks = fields<admission.ValidatingWebhookConfiguration>({ webhooks: unique('name') });

const paramKind = all<admission.ParamKind>(
  needs('apiVersion', 'kind'),
  fields({
    apiVersion: (apiVersion, place) => {
      const slash = apiVersion.indexOf('/');
      if (slash > 0) subdomain(apiVersion.slice(0, slash), place);
      spelled(dns1035LabelProblem)(apiVersion.slice(slash + 1), place);
    },
    kind: spelled((kind) => dns1035LabelProblem(kind.toLowerCase())),
  }),
);
const identifier = must('be a CEL identifier', (name) => /^[a-z_]\w*$/i.test(name) && !RESERVED_WORDS.has(name));
const auditAnnotation = all<admission.AuditAnnotation>(
  needs('key', 'valueExpression'),
  fields({
    key: (key, place) => qualifiedName(`${place.request.root.metadata.name ?? ''}/${key}`, place),
    valueExpression: must('have at most 5120 bytes', (source) => Buffer.byteLength(source.trim()) <= 5120),
  }),
);

export const ADMISSION: Table = {
  ValidatingWebhookConfiguration: webhooks,
  MutatingWebhookConfiguration: webhooks,
  ValidatingWebhook: webhook,
  MutatingWebhook: all<admission.MutatingWebhook>(webhook, fields({ reinvocationPolicy: oneOf('Never', 'IfNeeded') })),
  WebhookClientConfig: all<admission.WebhookClientConfig>(
    exactlyOne('url', 'service'),
    fields({ url: must('be an https URL with no user, query or fragment', isWebhookUrl) }),
  ),
  ServiceReference: all<admission.ServiceReference>(
    needs('name', 'namespace'),
    fields({ port: portNumber, path: must('start with "/"', /^\//) }),
  ),
  RuleWithOperations: operationsRule,
  NamedRuleWithOperations: all<admission.NamedRuleWithOperations>(
    operationsRule,
    fields({ resourceNames: all(unique(), each(pathSegment)) }),
  ),
  MatchCondition: all<admission.MatchCondition>(needs('name', 'expression'), fields({ name: qualifiedName })),
  MatchResources: fields<admission.MatchResources>({ matchPolicy: listed }),
  ValidatingAdmissionPolicySpec: all<admission.ValidatingAdmissionPolicySpec>(
    needs('matchConstraints'),
    atLeastOne('validations', 'auditAnnotations'),
    fields({
      failurePolicy: listed,
      matchConstraints: needs('resourceRules'),
      matchConditions: conditions,
      paramKind,
      validations: each(
        needs('expression'),
        fields({
          reason: oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge'),
          message: must('be one line of text', (text) => /^[^\r\n]+$/.test(text.trim())),
        }),
      ),
      variables: each(needs('name', 'expression'), fields({ name: identifier })),
      auditAnnotations: all(atMostItems(20), unique('key'), each(auditAnnotation)),
    }),
    (spec, { request }) => {
      for (const error of compilePolicy(spec, request.minor).errors) request.errors.push(error);
    },
  ),
  ValidatingAdmissionPolicyBindingSpec: all<admission.ValidatingAdmissionPolicyBindingSpec>(
    needs('policyName', 'validationActions'),
    fields({
      policyName: subdomain,
      validationActions: all(
        unique(),
        each(listed),
        refuse(
          undefined,
          'cannot have both Deny and Warn',
          (actions) => actions.includes('Deny') && actions.includes('Warn'),
        ),
      ),
      paramRef: all(
        needs('parameterNotFoundAction'),
        exactlyOne('name', 'selector'),
        fields({ name: pathSegment, parameterNotFoundAction: oneOf('Allow', 'Deny') }),
      ),
    }),
  ),
};
