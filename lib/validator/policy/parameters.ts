// The objects that a binding gives its policy as `params`.
import { LimitExceeded } from '../../core/limit.js';
import type * as admission from '../../k8s/admissionregistration/v1.js';
import { Unknown } from '../cel/values/values.js';
import type { Cluster } from './cluster.js';
import { MAX_PARAMETERS } from './limits.js';
import { selectsObject } from './match.js';
import type { Seen } from './values.js';
import type { Write } from './write.js';

export type Parameters = Seen[] | Unknown | { fault: string; hint?: string };

export function parametersFor(
  { apiVersion = '', kind = '' }: admission.ParamKind,
  { name, namespace, selector, parameterNotFoundAction }: admission.ParamRef,
  write: Write,
  cluster: Cluster,
): Parameters {
  const objects = cluster.objectsOf(apiVersion, kind);
  // Without its CRD, a kind's scope shows only in how it is used.
  const isNamespaced =
    cluster.kindOf(apiVersion, kind)?.isNamespaced ??
    (Boolean(namespace) || [...objects.values()].some((held) => held.namespace));
  if (!isNamespaced && namespace)
    return { fault: 'paramRef.namespace must not be provided for a cluster-scoped `paramKind`' };
  const home = isNamespaced ? (namespace ?? write.seenNamespace) : 'default';
  if (typeof home !== 'string') return home as Unknown;
  if (!home) return { fault: 'cannot use namespaced paramRef in policy binding that matches cluster-scoped resources' };

  const found: Seen[] = [];
  const named = name === undefined ? undefined : objects.get(`${home}/${name}`);
  for (const held of selector ? objects.values() : named ? [named] : []) {
    const isSelected = (held.namespace || 'default') === home && selectsObject(selector, held.seen);
    if (isSelected instanceof Unknown) return isSelected;
    if (isSelected && found.push(held.seen) > MAX_PARAMETERS)
      throw new LimitExceeded(`a binding selects more than ${MAX_PARAMETERS} parameters of kind ${kind}`);
  }
  if (found.length > 0) return found;

  const wanted = `${name ? `the ${kind} ${name}` : `a ${kind} that paramRef selects`}${isNamespaced ? ` in ${home}` : ''}`;
  // Such an object gets its name or its namespace on the way to the cluster.
  const placeholder = (text: string): boolean => cluster.sources.placeholderIn?.({})?.test(text) ?? false;
  const mayBeIt = [...objects.values()].some(
    (held) => placeholder(held.name) || placeholder(held.namespace) || (held.name === name && !held.namespace),
  );
  if (parameterNotFoundAction !== 'Deny' || mayBeIt) return new Unknown(`${wanted}, which is not among the inputs`);
  return {
    fault: 'no params found for policy binding with `Deny` parameterNotFoundAction',
    hint: `Add ${wanted} to the inputs.`,
  };
}
