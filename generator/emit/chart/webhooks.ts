// The chart's webhook configurations, whose selectors follow the release's namespace and the watched ones.
import { operatorNames } from '../../config/operator.js';
import { webhookConfigurations } from '../deploy/callers.js';
import type { Manifest } from '../operator-objects.js';
import { NAMESPACE_LABEL, type NamespaceSelector, type Requirement } from '../webhooks/manifests.js';
import type { PlannedWebhook } from '../webhooks/plan.js';
import { fieldsWithin, value, within } from './go-template.js';
import { NAMESPACE, type Release } from './release.js';

const IF_LIMITED = 'if $.Values.watchNamespaces';
const WATCHED = { key: NAMESPACE_LABEL, operator: 'In', values: value('$.Values.watchNamespaces') };

export function chartConfigurations(webhooks: readonly PlannedWebhook[], release: Release): Manifest[] {
  const own = operatorNames(release.project.operator).namespace;
  return webhookConfigurations(webhooks, release.config).map((configuration) => ({
    ...release.trusting(release.own(configuration)),
    webhooks: (configuration.webhooks as { namespaceSelector?: NamespaceSelector }[]).map(
      ({ namespaceSelector, ...entry }) => ({ ...entry, ...selectorField(namespaceSelector, own) }),
    ),
  }));
}

export function selectorField(selector: NamespaceSelector | undefined, own: string): object {
  const matchExpressions = (selector?.matchExpressions ?? []).map((requirement) => following(requirement, own));
  if (matchExpressions.length > 0) {
    return {
      namespaceSelector: { ...selector, matchExpressions: [...matchExpressions, ...within(IF_LIMITED, WATCHED)] },
    };
  }
  const watched = { matchExpressions: [WATCHED] };
  if (!selector?.matchLabels) return fieldsWithin(IF_LIMITED, { namespaceSelector: watched });
  return { namespaceSelector: { matchLabels: selector.matchLabels, ...fieldsWithin(IF_LIMITED, watched) } };
}

/** Kubernetes' own namespaces stay excluded, even if the config has the operator in one. */
function following(requirement: Requirement, own: string): Requirement {
  const { key, operator, values = [] } = requirement;
  if (key !== NAMESPACE_LABEL || operator !== 'NotIn' || !values.includes(own)) return requirement;
  const others = values.filter((name) => name !== own || name.startsWith('kube-'));
  return { ...requirement, values: [...new Set([NAMESPACE, ...others])] };
}
