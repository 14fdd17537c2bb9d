// CRDs and what we say of them. The real server must agree on each verdict, and on one field.
import { crdOf, EMBEDDED, FREE, INTEGER, keyedBy, listOf, mapOf, objectOf, rules, TEXT } from './support.js';

const WITH_STATUS = { subresources: { status: {} } };
const PAIRS = 'self.all(a, self.all(b, a == b))';
const fixed = { ...TEXT, ...rules('self == oldSelf') };
const UNTYPED_WITH_RULE = { ...FREE, properties: { a: { ...TEXT, ...rules('true') } } };

const field = (schema: object) => crdOf(objectOf({ v: schema }));
const version = (settings: object) => crdOf(objectOf({ a: TEXT, list: listOf(TEXT) }), { version: settings });
const root = (settings: object, versionSettings = {}) =>
  crdOf(objectOf({}), { root: settings, version: versionSettings });
const rule = (entry: object) => field(objectOf({ name: TEXT }, rules({ rule: 'true', ...entry })));

function header(spec: object) {
  const crd = crdOf(objectOf({}));
  return { ...crd, spec: { ...crd.spec, ...spec } };
}

function twoVersions(schemas: object[], selectable: (string | undefined)[]) {
  const versionAt = (i: number) => {
    const selectableFields = selectable[i] && [{ jsonPath: selectable[i] }];
    return crdOf(schemas[i], { version: { name: `v${i + 1}`, storage: i === 0, selectableFields } }).spec.versions[0];
  };
  return header({ versions: [versionAt(0), versionAt(1)] });
}
const [NARROW, WIDE] = [objectOf({ a: TEXT }), objectOf({ a: TEXT, b: TEXT })];

export const ACCEPTED_CRDS = {
  'a delimiter as a key in a fieldPath': field(mapOf(TEXT, rules({ rule: 'true', fieldPath: '..' }))),
  'a default that a closed arm would refuse': field(
    mapOf(TEXT, { oneOf: [{ additionalProperties: false }], default: { a: '' } }),
  ),
  'empty properties beside a map': field(mapOf(TEXT, { properties: {} })),
  'one schema with one set of selectable fields': twoVersions([WIDE, WIDE], ['.spec.a', '.spec.a']),
  'two schemas with two sets of selectable fields': twoVersions([NARROW, WIDE], ['.spec.a', '.spec.b']),
  'int-or-string with its anyOf': field({ 'x-kubernetes-int-or-string': true, anyOf: [INTEGER, TEXT] }),
  'additionalProperties false in an arm': field({
    'x-kubernetes-int-or-string': true,
    anyOf: [INTEGER, { ...TEXT, additionalProperties: false }],
  }),
  'an unknown keyword below items': field(listOf({ ...TEXT, const: 'a' })),
  'RE2 syntax that JavaScript lacks': field({ ...TEXT, pattern: '(?i)^[[:alpha:]]+\\z' }),
  'an arm below the root with an undeclared field': field(objectOf({}, { oneOf: [{ properties: { a: {} } }] })),
  'a wrong default for the values of a map': field(mapOf({ ...TEXT, default: 1 })),
  'any default for a bare int-or-string': field({ 'x-kubernetes-int-or-string': true, default: true }),
  'a rule inside an untyped field': field(UNTYPED_WITH_RULE),
  'impossible bounds': field({ ...INTEGER, minimum: 2, maximum: 1 }),
};

export const REFUSED_CRDS = {
  'a false default in an arm of int-or-string': field({
    'x-kubernetes-int-or-string': true,
    anyOf: [INTEGER, { ...TEXT, default: false }],
  }),
  'empty properties in an arm of int-or-string': field({
    'x-kubernetes-int-or-string': true,
    anyOf: [INTEGER, { ...TEXT, properties: {} }],
  }),
  'a rule in a list that is int-or-string': field(
    listOf({ ...TEXT, ...rules('true') }, { 'x-kubernetes-int-or-string': true, ...rules('true') }),
  ),
  'one schema with two sets of selectable fields': twoVersions([WIDE, WIDE], ['.spec.a', undefined]),
  'two schemas with one set of selectable fields': twoVersions([NARROW, WIDE], ['.spec.a', '.spec.a']),
  'a message of unknown size': field({
    ...INTEGER,
    ...rules({ rule: 'true', messageExpression: "'is ' + string(self)" }),
  }),
  'a group without a dot': crdOf(objectOf({}), { group: 'example' }),
  'a group of Kubernetes': crdOf(objectOf({}), { group: 'a.k8s.io' }),
  'bad names': header({ scope: 'namespaced', names: { kind: 'My_Thing', plural: 'thing', shortNames: ['1t'] } }),
  'no storage version': version({ storage: false }),
  'a warning without deprecation': version({ deprecationWarning: 'old' }),
  'a bad column': version({ additionalPrinterColumns: [{ name: 'A', type: 'text', jsonPath: 'spec.a' }] }),
  'bad scale paths': version({ subresources: { scale: { specReplicasPath: '.status.a' } } }),
  'bad selectable fields': version({
    selectableFields: ['.spec.b', '.spec.list', '.spec.a', '.spec.a'].map((jsonPath) => ({ jsonPath })),
  }),
  'a bad conversion webhook': header({
    conversion: { strategy: 'Webhook', webhook: { clientConfig: { url: 'http://a.example.com' } } },
  }),
  'an unknown keyword': field({ ...TEXT, maxLenght: 1 }),
  'keywords of later drafts': field({ type: ['string', 'null'], exclusiveMinimum: 1 }),
  'a tuple': field({ type: 'array', items: [TEXT] }),
  'unsupported keywords': field({ ...listOf(TEXT), $ref: '#/a', uniqueItems: true }),
  'no type': field({}),
  'a type in an arm': field({ ...FREE, oneOf: [TEXT] }),
  'a map with fields': field(objectOf({ a: TEXT }, { additionalProperties: false })),
  'oneOf at the root beside status': root({ oneOf: [{ required: ['spec'] }] }, WITH_STATUS),
  'an empty enum at the root beside status': root({ enum: [] }, WITH_STATUS),
  'empty definitions at the root beside status': root({ definitions: {} }, WITH_STATUS),
  'an arm at the root with an undeclared field': root({ anyOf: [{ properties: { a: {} } }] }),
  'a description on metadata': root({ properties: { metadata: { type: 'object', description: 'a' } } }),
  'a default for the root': root({ default: {} }),
  lookahead: field({ ...TEXT, pattern: '^(?!kube-)' }),
  lookbehind: field({ ...TEXT, pattern: '(?<=a)b' }),
  'a backreference': field({ ...TEXT, pattern: '(a)\\1' }),
  'a long repeat': field({ ...TEXT, pattern: 'a{1001}' }),
  'bad list keys': field(listOf(objectOf({ name: { ...TEXT, nullable: true } }), keyedBy('name', 'nmae'))),
  'a set of granular objects': field(listOf(objectOf({}), { 'x-kubernetes-list-type': 'set' })),
  'a default that lacks a defaulted field': field(
    objectOf({ a: { ...TEXT, default: 'a' } }, { required: ['a'], default: {} }),
  ),
  'a default with an unknown field': field(objectOf({ name: TEXT }, { default: { nmae: 'a' } })),
  'a default that breaks a rule': field({ ...INTEGER, default: 0, ...rules('self > 0') }),
  'a default that is no short name': field({ ...TEXT, format: 'k8s-short-name', default: 'a.b' }),
  'a default beside a format in an arm': field({ ...INTEGER, default: 1, allOf: [{ format: 'int32' }] }),
  'a default that spoils embedded metadata': field({
    ...EMBEDDED,
    properties: { metadata: objectOf({ name: { ...TEXT, default: '..' } }) },
  }),
  'a rule that does not compile': rule({ rule: "self.nmae == 'a'" }),
  'a rule of two lines': rule({ rule: 'true ||\nfalse' }),
  'a bad reason and fieldPath': rule({ reason: 'Forbidden', fieldPath: '.nmae' }),
  'a needless optionalOldSelf': rule({ optionalOldSelf: true }),
  'oldSelf in an atomic list': field(listOf({ ...INTEGER, ...rules('self == oldSelf') }, { maxItems: 1 })),
  'a rule inside an untyped field below another rule': field(objectOf({ free: UNTYPED_WITH_RULE }, rules('true'))),
  'a rule over budget by its input': field(listOf(INTEGER, rules(PAIRS))),
  'a rule over budget by its container': field(
    listOf({ ...TEXT, maxLength: 99, ...rules("self.matches('^[a-z]+$')") }),
  ),
  'a rule over budget by both': field(mapOf(listOf(TEXT, rules(PAIRS)))),
  'a rule over budget beside additionalProperties true': field(objectOf({ a: fixed }, { additionalProperties: true })),
  'rules over budget together': field(listOf(INTEGER, { maxItems: 1100, ...rules(...Array(20).fill(PAIRS)) })),
};
