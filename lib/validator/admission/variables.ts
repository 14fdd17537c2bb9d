// What the expressions of admission policies and webhooks can read.
import { didYouMean } from '../../core/suggest.js';
import { AUTHORIZER, RESOURCE } from '../cel/library/authorizer.js';
import { BOOL, DYN, INT, listOf, mapOf, namedType, STRING, TIMESTAMP, type Type } from '../cel/types.js';

type Field = readonly [name: string, type: Type];

function withFields(type: Type, fields: ReadonlyMap<string, Type>): Type {
  const hintFor = (name: string): string | undefined => didYouMean(name, fields.keys());
  return { ...type, fields: { typeOf: (name) => fields.get(name), hintFor, hasPlainNames: true } };
}

const object = (name: string, ...fields: Field[]): Type =>
  withFields(namedType('object', `kubernetes.${name}`), new Map(fields));
const each = (type: Type, names: string): Field[] => names.split(' ').map((name) => [name, type]);

const STRINGS = listOf(STRING);

const REQUEST = object(
  'AdmissionRequest',
  ...each(object('GroupVersionKind', ...each(STRING, 'group version kind')), 'kind requestKind'),
  ...each(object('GroupVersionResource', ...each(STRING, 'group version resource')), 'resource requestResource'),
  ...each(STRING, 'subResource requestSubResource name namespace operation'),
  [
    'userInfo',
    object('UserInfo', ...each(STRING, 'username uid'), ['groups', STRINGS], ['extra', mapOf(STRING, STRINGS)]),
  ],
  ['dryRun', BOOL],
  ['options', DYN],
);

const CONDITION = object('NamespaceCondition', ...each(STRING, 'status type message reason'), [
  'lastTransitionTime',
  TIMESTAMP,
]);

const NAMESPACE_METADATA = object(
  'NamespaceMetadata',
  ...each(STRING, 'name generateName namespace UID resourceVersion'),
  ...each(mapOf(STRING, STRING), 'labels annotations'),
  ...each(TIMESTAMP, 'creationTimestamp deletionTimestamp'),
  ...each(INT, 'deletionGracePeriodSeconds generation'),
  ['finalizers', STRINGS],
);

const NAMESPACE = object(
  'Namespace',
  ['metadata', NAMESPACE_METADATA],
  ['spec', object('NamespaceSpec', ['finalizers', STRINGS])],
  ['status', object('NamespaceStatus', ['conditions', listOf(CONDITION)], ['phase', STRING])],
);

/** The variables that only some expressions have. */
export interface Scope {
  hasParams: boolean;
  hasAuthorizer: boolean;
  /** The types of a policy's own variables. */
  variables?: ReadonlyMap<string, Type> | undefined;
}

export function variablesIn({ hasParams, hasAuthorizer, variables }: Scope): Record<string, Type> {
  return {
    object: DYN,
    oldObject: DYN,
    request: REQUEST,
    namespaceObject: NAMESPACE,
    ...(hasParams && { params: DYN }),
    ...(hasAuthorizer && { authorizer: withFields(AUTHORIZER, new Map([['requestResource', RESOURCE]])) }),
    ...(variables && { variables: withFields(namedType('object', 'kubernetes.variables'), variables) }),
  };
}

/** A policy's variable keeps only plain types. An optional, a quantity or an object is `dyn` to those that read it. */
export function declaredType(type: Type): Type {
  if (type.kind === 'list' || type.kind === 'map') return { ...type, parameters: type.parameters.map(declaredType) };
  return type.kind === 'scalar' || type.kind === 'time' || type.kind === 'null' ? type : DYN;
}
