// The tags that say a header or a node's keywords.
import type { ValidationRule } from '../../../lib/validator/crd.js';
import { getOwn, type JsonObject, type JsonValue } from '../../../lib/core/json.js';
import type { ConversionWebhook, HeaderColumn, ResourceHeader } from '../../model/resource.js';
import { schemaTags } from '../../sources/typescript/tags/table.js';
import { TAG_NAMES } from '../plan.js';
import { json, path, text, word, type WrittenTag } from './comment.js';

const TAG_ORDER = [...schemaTags.keys()];

const tag = (name: string, argument = ''): WrittenTag => ({ name, argument });
const words = (values: string[]): string => values.map(word).join(' ');

function columnTag({ name, jsonPath, ...options }: HeaderColumn): WrittenTag {
  const settings = Object.entries(options).map(([key, value]) => `${key}=${word(String(value))}`);
  return tag('printColumn', [word(name), path(jsonPath), ...settings].join(' '));
}

function conversionTag({ clientConfig, conversionReviewVersions }: ConversionWebhook): WrittenTag {
  const { url, service, caBundle } = clientConfig!;
  const versions = conversionReviewVersions.join();
  const options = {
    ...{ service: service && `${service.namespace}/${service.name}`, path: service?.path, port: service?.port },
    ...{ url, reviewVersions: versions === 'v1' ? undefined : versions, caBundle },
  };
  const bare = (value: string): string => (/^[\w/+=.,:-]+$/.test(value) ? value : json(value));
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return tag('conversionWebhook', given.map(([key, value]) => `${key}=${bare(String(value))}`).join(' '));
}

export function headerTags(header: ResourceHeader, typeName: string): WrittenTag[] {
  const { apiVersion, kind, shortNames, categories, deprecated, scale, printColumns = [] } = header;
  const simple = (...keys: (keyof ResourceHeader)[]): WrittenTag[] =>
    keys.filter((key) => header[key] !== undefined).map((key) => tag(key, String(header[key])));
  const pairs = (name: string, entries: Record<string, string> = {}): WrittenTag[] =>
    Object.entries(entries).map(([key, value]) =>
      tag(name, `${key}=${value.startsWith('=') ? json(value) : text(value)}`),
    );
  const scalePaths = [scale?.specReplicasPath, scale?.statusReplicasPath, scale?.labelSelectorPath];
  return [
    tag('crd', apiVersion),
    kind !== typeName && tag('kind', kind),
    ...simple('plural', 'singular', 'listKind', 'scope'),
    shortNames && tag('shortName', words(shortNames)),
    categories && tag('category', words(categories)),
    header.storage && tag('storage'),
    ...simple('served', 'statusSubresource'),
    header.conversionWebhook && conversionTag(header.conversionWebhook),
    deprecated && tag('deprecated', deprecated === true ? '' : text(deprecated)),
    ...pairs('label', header.labels),
    ...pairs('annotation', header.annotations),
    scale && tag('scale', scalePaths.flatMap((each) => (each ? path(each) : [])).join(' ')),
    ...printColumns.map(columnTag),
    ...simple('ageColumn'),
    ...(header.selectableFields ?? []).map((field) =>
      tag('selectable', field.includes(',') ? json(field) : path(field)),
    ),
  ].filter((each) => typeof each === 'object');
}

function ruleTags({ rule, ...options }: ValidationRule): WrittenTag[] {
  const order = Object.entries(options).sort(([a], [b]) => TAG_ORDER.indexOf(a) - TAG_ORDER.indexOf(b));
  const argumentOf = (value: string | boolean): string => (value === true ? '' : text(String(value)));
  return [tag('rule', text(rule)), ...order.map(([name, value]) => tag(name, argumentOf(value)))];
}

function argumentFor(name: string, value: JsonValue): string {
  if (name === 'default' || name === 'example') return json(value);
  if (value === true) return '';
  if (typeof value === 'string') return name === 'pattern' || name === 'title' ? text(value) : word(value);
  return ['listMapKey', 'required', 'allow'].includes(name) ? words(value as string[]) : json(value);
}

/** In the order of the reference page. */
export function keywordTags(keywords: JsonObject): WrittenTag[] {
  const names: Record<string, string> = { ...TAG_NAMES, 'x-kubernetes-validations': 'rule', 'x-schema': 'schema' };
  return Object.entries(keywords)
    .map(([keyword, value]) => ({ name: getOwn(names, keyword) ?? keyword, value }))
    .sort((a, b) => TAG_ORDER.indexOf(a.name) - TAG_ORDER.indexOf(b.name))
    .flatMap(({ name, value }) =>
      name === 'rule' ? (value as unknown as ValidationRule[]).flatMap(ruleTags) : tag(name, argumentFor(name, value)),
    );
}
