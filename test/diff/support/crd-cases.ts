// Edits outside the schema of `spec`, written as in cases.ts.
import { crdOf, crdWith, integer, object, rules, text, version } from './crds.js';

const spec = object({ size: integer, colour: text });
const smaller = object({ size: integer });
const status = object({ size: integer, phase: text });
const withStatus = (schema, subresources: object = { status: {} }) =>
  crdWith(spec, { root: { properties: { status: schema } }, subresources });
const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
const plain = crdWith(spec);
const named = (names) => crdOf([version('v1', spec)], { names });
const other = { storage: false };
const webhook = (url: string) => ({
  conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: { url } } },
});
const selectable = crdWith(spec, { selectableFields: [{ jsonPath: '.spec.colour' }] });
const two = [version('v1', spec), version('v2', smaller, other)];
const moved = [version('v1', spec, other), version('v2', smaller)];

export const CRD_CASES: [title: string, old: any, next: any, ...wanted: string[]][] = [
  ['another scope', plain, crdOf([version('v1', spec)], { scope: 'Cluster' }), 'breaking scope-changed'],
  ['another plural', plain, named({ plural: 'widgetry' }), 'breaking name-changed'],
  [
    'another kind',
    named({ singular: 'widget', listKind: 'Widgets' }),
    named({ kind: 'Gadget', singular: 'widget', listKind: 'Widgets' }),
    'breaking name-changed',
  ],
  ['implied names written out', plain, named({ singular: 'widget', listKind: 'WidgetList' })],
  [
    'another short name',
    named({ shortNames: ['w'] }),
    named({ shortNames: ['wd'] }),
    'risky alias-removed',
    'safe alias-added',
  ],
  ['a new version', plain, crdOf(two), 'safe version-added'],
  ['a removed version', crdOf(two), plain, 'breaking version-removed'],
  [
    'a version that is no longer served',
    crdOf(two),
    crdOf([two[0], { ...two[1], served: false }]),
    'breaking version-removed',
  ],
  ['a removed unserved version', crdOf([two[0], { ...two[1], served: false }]), plain, 'risky version-removed'],
  [
    'a removed storage version',
    plain,
    crdOf([version('v2', spec)]),
    'breaking stored-version-removed',
    'breaking version-removed',
    'risky storage-version-changed',
    'safe version-added',
  ],
  [
    'storage in a version that lacks a field',
    crdOf(two),
    crdOf(moved),
    'breaking! storage-drops-field spec.colour',
    'risky storage-version-changed',
  ],
  [
    'a removed field that storage never kept',
    crdOf(moved),
    crdOf([version('v1', smaller, other), moved[1]]),
    'breaking! field-removed spec.colour',
  ],
  [
    'a storage version behind a webhook',
    crdOf(two, webhook('https://a.example')),
    crdOf(moved, webhook('https://a.example')),
    'risky storage-version-changed',
  ],
  [
    'another webhook',
    crdOf(two, webhook('https://a.example')),
    crdOf(two, webhook('https://b.example')),
    'risky conversion-changed',
  ],
  ['a deprecation', plain, crdWith(spec, { deprecated: true }), 'safe deprecation-changed'],
  [
    'a new column',
    plain,
    crdWith(spec, { additionalPrinterColumns: [{ name: 'Size', type: 'integer', jsonPath: '.spec.size' }] }),
    'safe columns-changed',
  ],
  ['a new label', plain, { ...plain, metadata: { ...plain.metadata, labels: { a: 'b' } } }, 'safe metadata-changed'],
  ['a new selectable field', plain, selectable, 'safe selectable-field-added spec.colour'],
  ['a removed selectable field', selectable, plain, 'breaking selectable-field-removed spec.colour'],
  ['a removed status subresource', withStatus(status), withStatus(status, {}), 'breaking subresource-removed'],
  ['a new status subresource', withStatus(status, {}), withStatus(status), 'breaking! subresource-added status'],
  [
    'a removed scale subresource',
    withStatus(status, { scale }),
    withStatus(status, {}),
    'breaking subresource-removed',
  ],
  [
    'a scale subresource on a field that may be negative',
    withStatus(status, {}),
    withStatus(status, { scale }),
    'breaking! subresource-added',
  ],
  [
    'another scale path',
    withStatus(status, { scale }),
    withStatus(status, { scale: { ...scale, statusReplicasPath: '.status.ready' } }),
    'risky subresource-changed',
  ],
  ['a removed field of the status', withStatus(status), withStatus(smaller), 'breaking! field-removed status.phase'],
  [
    'an immutable status',
    withStatus(status),
    withStatus({ ...status, ...rules('self == oldSelf') }),
    'breaking! rule-added status',
  ],
  [
    'a shorter name',
    plain,
    crdWith(spec, { root: { properties: { metadata: object({ name: { ...text, maxLength: 20 } }) } } }),
    'breaking! limit-tightened metadata.name',
  ],
  ['a single name', plain, crdWith(spec, { root: rules("self.metadata.name == 'default'") }), 'breaking! rule-added'],
  [
    'the header written out',
    plain,
    crdWith(spec, { root: { properties: { apiVersion: text, kind: text, metadata: { type: 'object' } } } }),
  ],
  ['a keyword that the server does not know', plain, crdWith({ ...spec, 'x-new': true }), 'risky crd-refused'],
  [
    'a keyword that we do not follow',
    plain,
    crdWith({ ...spec, id: 'a' }),
    'risky crd-refused',
    'risky unknown-change spec',
  ],
];
