// Which writes a policy or a binding is for.
import type * as admission from '../../k8s/admissionregistration/v1.js';
import type * as meta from '../../k8s/meta/v1.js';
import { Unknown } from '../cel/values/values.js';
import { seenAt, type Seen } from './values.js';
import type { Write } from './write.js';

export type Maybe = boolean | Unknown;

export const allOf = (terms: Maybe[]): Maybe => !terms.includes(false) && (terms.find((term) => term !== true) ?? true);
const anyOf = (terms: Maybe[]): Maybe => terms.includes(true) || (terms.find((term) => term !== false) ?? false);

const NAME_LABEL = 'kubernetes.io/metadata.name';

function selects(selector: meta.LabelSelector = {}, labelOf: (key: string) => Seen | undefined): Maybe {
  const exact = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return allOf(
    [...exact, ...(selector.matchExpressions ?? [])].map(({ key, operator, values = [] }) => {
      const label = labelOf(key);
      if (label instanceof Unknown) return label;
      if (operator === 'In' || operator === 'NotIn') return values.includes(label as string) === (operator === 'In');
      return (label !== undefined) === (operator === 'Exists');
    }),
  );
}

export function selectsObject(selector: meta.LabelSelector | undefined, object: Seen): Maybe {
  return selects(selector, (key) => seenAt(object, 'metadata', 'labels', key));
}

/** The object selector takes the new labels or the old. The namespace selector passes other objects of the cluster. */
export function matchesSelectors({ namespaceSelector, objectSelector }: admission.MatchResources, write: Write): Maybe {
  const objects = write.seen.filter((object) => object !== null);
  const ofNamespace = (key: string): Seen | undefined =>
    key === NAME_LABEL ? write.seenNamespace : seenAt(write.namespaceObject, 'metadata', 'labels', key);
  return allOf([
    anyOf(objects.map((object) => selectsObject(objectSelector, object))),
    write.isNamespace
      ? selectsObject(namespaceSelector, objects[0]!)
      : !write.namespace || selects(namespaceSelector, ofNamespace),
  ]);
}

const names = (list: readonly string[] = [], name: string): boolean => list.includes('*') || list.includes(name);

function matchesRule(rule: admission.NamedRuleWithOperations, write: Write, version: string): boolean {
  const { group, plural, isNamespaced } = write.kind;
  const isResource = (text: string): boolean => {
    const [resource, subresource = ''] = text.split(/\/(.*)/s);
    return names([resource!], plural) && names([subresource], write.request.subresource ?? '');
  };
  return (
    names(rule.apiGroups, group) &&
    names(rule.apiVersions, version) &&
    names(rule.operations, write.operation) &&
    names([rule.scope ?? '*'], isNamespaced ? 'Namespaced' : 'Cluster') &&
    (rule.resources ?? []).some(isResource) &&
    (rule.resourceNames?.includes(write.name) ?? true)
  );
}

/** The version in which the write matches the rules, if it does. With no `resourceRules`, any write does. */
export function matchedVersion(resources: admission.MatchResources, write: Write): string | undefined {
  const { resourceRules, excludeResourceRules = [], matchPolicy } = resources;
  const { version, versions } = write.kind;
  const versionFor = (rules: admission.NamedRuleWithOperations[]): string | undefined => {
    if (rules.some((rule) => matchesRule(rule, write, version))) return version;
    if (matchPolicy === 'Exact') return undefined;
    return rules.flatMap((rule) => versions.filter((other) => matchesRule(rule, write, other)))[0];
  };
  if (versionFor(excludeResourceRules) !== undefined) return undefined;
  return resourceRules ? versionFor(resourceRules) : version;
}
