// The rows of the tag table that describe a resource.
import { setOwn } from '../../../../lib/core/json.js';
import type { ResourceHeader } from '../../../model/resource.js';
import { ArgumentError, choiceOf, flagOf, lineOf, namesOf, pairOf, wordOf, wordsOf } from './arguments.js';
import { resourceColumnOf } from './columns.js';
import { conversionWebhookOf } from './conversion-webhook.js';
import type { TagDefinition } from './doc.js';

type Read = TagDefinition['read'];
type ListKey = 'shortNames' | 'categories' | 'printColumns' | 'selectableFields';

function sets<Key extends keyof ResourceHeader>(key: Key, parse: (argument: string) => ResourceHeader[Key]): Read {
  return ({ argument, at }, doc) => {
    doc.header[key] = parse(argument);
    doc.headerAt[key] = at;
  };
}

function appends<Key extends ListKey>(key: Key, parse: (argument: string) => NonNullable<ResourceHeader[Key]>): Read {
  return ({ argument, at }, doc) => {
    const items = parse(argument);
    const list: unknown[] = (doc.header[key] ??= []);
    doc.headerAt[key] ??= at;
    for (const item of items) doc.headerAt[`${key}/${list.push(item) - 1}`] = at;
  };
}

function addsPair(key: 'labels' | 'annotations'): Read {
  return ({ argument, at }, doc) => {
    const [name, value] = pairOf(argument);
    if (Object.hasOwn(doc.header[key] ?? {}, name)) throw new ArgumentError(`sets ${name} twice`);
    setOwn((doc.header[key] ??= {}), name, value);
    doc.headerAt[key] ??= at;
    doc.headerAt[`${key}/${name}`] = at;
  };
}

const readApiVersion: Read = (tag, doc) => {
  const apiVersion = wordOf(tag.argument);
  if (!/^[^/]+\/[^/]+$/.test(apiVersion)) throw new ArgumentError(`takes a group and a version, not ${apiVersion}`);
  if ((doc.header.apiVersion ?? apiVersion) !== apiVersion) {
    throw new ArgumentError(`contradicts ${doc.header.apiVersion}`);
  }
  sets('apiVersion', () => apiVersion)(tag, doc);
};

function scaleOf(argument: string): ResourceHeader['scale'] {
  const [specReplicasPath = '', statusReplicasPath = '', labelSelectorPath] = wordsOf(argument, 2, 3);
  return { specReplicasPath, statusReplicasPath, ...(labelSelectorPath !== undefined && { labelSelectorPath }) };
}

export const RESOURCE_TAGS: TagDefinition[] = [
  {
    name: 'crd',
    syntax: 'GROUP/VERSION',
    summary: 'Makes the type one version of a resource. Types that share a group and kind become one CRD.',
    read: readApiVersion,
  },
  { name: 'kind', syntax: 'NAME', summary: "The kind. Default: the type's name.", read: sets('kind', wordOf) },
  {
    name: 'plural',
    syntax: 'NAME',
    summary: 'Default: the kind in lower case with `es` after s, x, z, ch or sh, `ies` for a consonant and y, or `s`.',
    read: sets('plural', wordOf),
  },
  { name: 'singular', syntax: 'NAME', summary: 'Default: the kind in lower case.', read: sets('singular', wordOf) },
  { name: 'listKind', syntax: 'NAME', summary: 'Default: the kind and `List`.', read: sets('listKind', wordOf) },
  {
    name: 'shortName',
    syntax: 'NAME...',
    summary: 'Short names for kubectl.',
    repeats: true,
    read: appends('shortNames', namesOf),
  },
  {
    name: 'category',
    syntax: 'NAME...',
    summary: 'Groups of kinds for `kubectl get`, such as `all`.',
    repeats: true,
    read: appends('categories', namesOf),
  },
  {
    name: 'scope',
    syntax: 'Namespaced|Cluster',
    summary: 'Default: `Namespaced`.',
    read: sets('scope', (argument) => choiceOf(argument, ['Namespaced', 'Cluster'])),
  },
  {
    name: 'storage',
    syntax: '',
    summary: 'The version that is stored. Of several versions, exactly one has it.',
    read: sets('storage', flagOf),
  },
  { name: 'served', syntax: 'false', summary: 'Stops serving this version.', read: sets('served', flagOf) },
  {
    name: 'deprecated',
    syntax: '[WARNING]',
    summary: 'Deprecates this version. Clients that use it see the warning.',
    freeText: true,
    read: sets('deprecated', (argument) => argument === '' || lineOf(argument)),
  },
  { name: 'label', syntax: 'KEY=VALUE', summary: 'A label on the CRD.', repeats: true, read: addsPair('labels') },
  {
    name: 'annotation',
    syntax: 'KEY=VALUE',
    summary: 'An annotation on the CRD.',
    repeats: true,
    read: addsPair('annotations'),
  },
  {
    name: 'printColumn',
    syntax: 'NAME PATH [priority=1 type=date format=NAME description="TEXT"]',
    summary: "A column of `kubectl get`. Its type comes from the schema. Fields' columns follow, then Age.",
    repeats: true,
    read: appends('printColumns', (argument) => [resourceColumnOf(argument)]),
  },
  { name: 'ageColumn', syntax: 'false', summary: 'Leaves out the Age column.', read: sets('ageColumn', flagOf) },
  {
    name: 'selectable',
    syntax: 'PATH...',
    summary: 'Fields that `--field-selector` can name.',
    repeats: true,
    read: appends('selectableFields', namesOf),
  },
  {
    name: 'statusSubresource',
    syntax: 'true|false',
    summary: 'Default: on where there is a `status` field.',
    read: sets('statusSubresource', flagOf),
  },
  {
    name: 'scale',
    syntax: 'SPEC_PATH STATUS_PATH [SELECTOR_PATH]',
    summary: 'The scale subresource, for `kubectl scale` and autoscalers.',
    read: sets('scale', scaleOf),
  },
  {
    name: 'conversion',
    syntax: 'webhook',
    summary: 'A webhook converts between the versions, so their fields may differ.',
    read: sets('conversion', (argument) => choiceOf(argument, ['webhook'])),
  },
  {
    name: 'conversionWebhook',
    syntax: 'service=NAMESPACE/NAME|url=URL [path=PATH port=N reviewVersions=v1,v1beta1 caBundle=BASE64]',
    summary: "Another program's webhook converts between the versions. Your operator then serves none.",
    read: sets('conversionWebhook', conversionWebhookOf),
  },
  {
    name: 'kubenode',
    syntax: '',
    summary: 'Like `@crd`, with the rules of Kubenode: no field is required, and `Date` is a timestamp.',
    read: ({ argument }) => void wordsOf(argument, 0, 0),
  },
  {
    name: 'apiVersion',
    syntax: 'GROUP/VERSION',
    summary: 'The group and version, beside `@kubenode`.',
    read: readApiVersion,
  },
];
