// Policies and webhooks whose CEL the server takes or refuses.
const API = 'admissionregistration.k8s.io/v1';
const rules = [{ apiGroups: ['none.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['a'] }];

const policy = (spec: object) => ({
  apiVersion: API,
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name: 'checked' },
  spec: { matchConstraints: { resourceRules: rules }, validations: [{ expression: 'true' }], ...spec },
});

const webhook = (expression: string) => ({
  apiVersion: API,
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'checked' },
  webhooks: [
    {
      name: 'a.example.com',
      rules,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { name: 'a', namespace: 'default' } },
      matchConditions: [{ name: 'a', expression }],
    },
  ],
});

const EXPRESSIONS = [
  ...[
    'true',
    ' ',
    '1',
    'null',
    "'a'",
    'object.a',
    'object.a ==',
    'object.a == oldObject.a',
    'self.a == 1',
    'params.a == 1',
  ],
  ...[
    "request.namespace == 'a'",
    "request.__namespace__ == 'a'",
    "request.uid == 'a'",
    'request.name == 1',
    'request.dryRun',
  ],
  ...[
    "request.userInfo.extra['a'][0] == request.kind.group",
    'request.kind == request.resource',
    'request.options.a == 1',
  ],
  ...[
    "namespaceObject.metadata.labels.a == 'b'",
    "namespaceObject.kind == 'a'",
    'namespaceObject == null',
    'request.name',
  ],
  ...[
    "authorizer.group('').resource('pods').check('get').allowed()",
    "authorizer.requestResource.check('get').reason()",
  ],
  ...[
    'authorizer.allowed()',
    'variables.n == 1',
    "variables.n == 'a'",
    'variables.typo == 1',
    'variables.maybe.hasValue()',
  ],
  ...[
    "variables.list[0] == 'a'",
    "object.a.matches('(')",
    "int('a') == 1",
    "[1, 'a'].size() == 2",
    "true ? 'a' : null",
  ],
];
const variables = [
  { name: 'n', expression: '1' },
  { name: 'maybe', expression: 'object.?a' },
  { name: 'list', expression: '[variables.n]' },
];
const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };

export const DEFINITIONS: any[] = [
  ...EXPRESSIONS.flatMap((expression) => [
    webhook(expression),
    policy({ validations: [{ expression }] }),
    policy({ variables, paramKind, validations: [{ expression }] }),
    policy({ variables, paramKind, matchConditions: [{ name: 'a', expression }] }),
    policy({ variables, validations: [{ expression: 'true', messageExpression: expression }] }),
    policy({ variables, auditAnnotations: [{ key: 'a', valueExpression: expression }] }),
    policy({ variables: [{ name: 'first', expression }, ...variables] }),
  ]),
  ...['a-b', 'namespace', '_a', '1a', 'n'].map((name) =>
    policy({ variables: [...variables, { name, expression: '1' }] }),
  ),
  ...[' ', 'a\nb', 'a\n'].map((message) => policy({ validations: [{ expression: 'true', message }] })),
  ...['a/b', 'a b', 'A.b'].map((key) => policy({ auditAnnotations: [{ key, valueExpression: "'a'" }] })),
  ...['a/b/c', 'a/', '/v1', 'A/v1', 'a.b/v1'].map((apiVersion) => policy({ paramKind: { apiVersion, kind: 'A' } })),
  policy({ paramKind: { apiVersion: 'v1', kind: 'A_b' } }),
  policy({ auditAnnotations: [{ key: 'a', valueExpression: `'${'a'.repeat(5120)}'` }] }),
  policy({ auditAnnotations: Array.from({ length: 21 }, (_, i) => ({ key: `a${i}`, valueExpression: 'null' })) }),
];
