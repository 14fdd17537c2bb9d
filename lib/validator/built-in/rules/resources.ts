// Requests, limits and quotas.
import { getOwn } from '../../../core/json.js';
import type * as core from '../../../k8s/core/v1.js';
import { compareAmounts, type Amount } from '../quantities.js';
import {
  all,
  each,
  entries,
  fields,
  listed,
  must,
  needs,
  refuse,
  unique,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';
import { amount, operands, qualifiedName } from './values.js';

type Amounts = Record<string, Amount>;

const COMPUTE = /^(?:cpu|memory|ephemeral-storage|hugepages-.*)$/;
const COUNTS =
  /^(?:pods|resourcequotas|services(?:\.nodeports|\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims)$/;
const isCompute = (name: string): boolean => COMPUTE.test(name.replace(/^requests\.|^limits\.(?!hugepages)/, ''));
const isInQuotas = (name: string): boolean => isCompute(name) || COUNTS.test(name) || name === 'requests.storage';
const isNative = (name: string): boolean => !name.includes('/') || name.includes('kubernetes.io/');
const isExtended = (name: string): boolean => !isNative(name) && !name.startsWith('requests.');

export const containerResource = all<string>(
  qualifiedName,
  must('be cpu, memory, ephemeral-storage, hugepages-<size>, or a name with a domain', (name) =>
    name.includes('/') ? isNative(name) || isExtended(name) : COMPUTE.test(name),
  ),
);
const knownResource = (isKnown: (name: string) => boolean): Rule<string> =>
  all(
    qualifiedName,
    must('be a resource that Kubernetes knows, or a name with a domain', (name) => name.includes('/') || isKnown(name)),
  );
const anyResource = knownResource((name) => isInQuotas(name) || name === 'storage');

const amountsOf = (name: Rule<string>): Rule<Amounts> =>
  all(entries(name, amount), (amounts, place) => {
    for (const [key, value] of Object.entries(amounts)) {
      if ((isExtended(key) || COUNTS.test(key)) && /m$|e-/.test(String(value)))
        place.at(key).refuse('must be a whole number');
    }
  });
export const containerAmounts = amountsOf(containerResource);

/** Each resource in the map `lower` is at most what `upper` has of it. */
const ordered =
  <Key extends string>(lower: Key, upper: Key): Rule<Partial<Record<Key, Amounts>>> =>
  (maps, place) => {
    for (const [name, value] of Object.entries<Amount>(maps[lower] ?? {})) {
      const bound = getOwn<Amount>(maps[upper], name);
      if (bound !== undefined && compareAmounts(value, bound) > 0) {
        place.at(lower, name).refuse(`must be at most ${bound}, as in ${upper}, not ${value}`);
      }
    }
  };

const neverOvercommitted: Rule<core.ResourceRequirements> = ({ requests = {}, limits }, place) => {
  for (const [name, value] of Object.entries(requests)) {
    if (isNative(name) && !name.startsWith('hugepages-')) continue;
    const limit = getOwn(limits, name);
    if (limit === undefined || compareAmounts(value, limit) < 0)
      place.at('requests', name).refuse('needs a limit of the same amount');
  }
};

const onlyHugePages = ({ requests, limits }: core.ResourceRequirements): boolean => {
  const names = Object.keys({ ...requests, ...limits });
  return names.some((name) => name.startsWith('hugepages-')) && !names.includes('cpu') && !names.includes('memory');
};

const OPPOSITE_SCOPES = [
  ['Terminating', 'NotTerminating'],
  ['BestEffort', 'NotBestEffort'],
];
const hasOpposites = (scopes: string[] = []): boolean =>
  OPPOSITE_SCOPES.some((pair) => pair.every((scope) => scopes.includes(scope)));
const fitsScope = (scope: string, name: string): boolean => {
  if (!isInQuotas(name)) return true;
  if (scope === 'VolumeAttributesClass') return name === 'persistentvolumeclaims' || name === 'requests.storage';
  return name === 'pods' || (scope !== 'BestEffort' && /^(?:requests\.|limits\.)?(?:cpu|memory)$/.test(name));
};
const scopesOf = ({ scopeSelector }: core.ResourceQuotaSpec): string[] =>
  scopeSelector?.matchExpressions?.map(({ scopeName }) => scopeName) ?? [];
const limitNames = (name: Rule<string>): Rule<core.LimitRangeItem> =>
  fields({
    max: entries(name),
    min: entries(name),
    default: entries(name),
    defaultRequest: entries(name),
    maxLimitRequestRatio: entries(name),
  });
const isForPods = ({ type }: core.LimitRangeItem): boolean => type === 'Pod' || type === 'Container';

export const RESOURCES: Table = {
  ResourceRequirements: all<core.ResourceRequirements>(
    fields({ limits: containerAmounts, requests: containerAmounts }),
    ordered('requests', 'limits'),
    neverOvercommitted,
    refuse(undefined, 'huge pages need cpu or memory beside them', onlyHugePages),
  ),
  ResourceQuotaSpec: all<core.ResourceQuotaSpec>(
    fields({ hard: amountsOf(knownResource(isInQuotas)), scopes: each(listed) }),
    refuse('scopes', 'has scopes that exclude each other', ({ scopes }) => hasOpposites(scopes)),
    refuse('scopeSelector', 'has scopes that exclude each other', (spec) => hasOpposites(scopesOf(spec))),
    (spec, place) => {
      for (const name of Object.keys(spec.hard ?? {})) {
        const scope = [...(spec.scopes ?? []), ...scopesOf(spec)].find((scope) => !fitsScope(scope, name));
        if (scope) place.at('hard', name).refuse(`cannot be limited in the scope ${scope}`);
      }
    },
  ),
  ScopedResourceSelectorRequirement: all<core.ScopedResourceSelectorRequirement>(
    needs('scopeName', 'operator'),
    fields({ scopeName: listed, operator: listed }),
    operands,
    refuse(
      'operator',
      'must be Exists for this scope',
      ({ scopeName, operator }) => /Terminating|BestEffort|Affinity/.test(scopeName) && operator !== 'Exists',
    ),
  ),
  LimitRangeSpec: fields<core.LimitRangeSpec>({ limits: unique('type') }),
  LimitRangeItem: all<core.LimitRangeItem>(
    needs('type'),
    fields({
      type: all(
        qualifiedName,
        must('be Pod, Container or PersistentVolumeClaim', /^(?:Pod|Container|PersistentVolumeClaim)$|\//),
      ),
      maxLimitRequestRatio: entries(
        undefined,
        refuse(undefined, 'must be at least 1', (ratio) => compareAmounts(ratio, 1) < 0),
      ),
    }),
    when(isForPods, limitNames(containerResource)),
    when((item) => !isForPods(item), limitNames(anyResource)),
    when(({ type }) => type === 'Pod', without('for the type Pod', 'default', 'defaultRequest')),
    refuse(
      undefined,
      'needs storage in min or in max',
      ({ type, min, max }) => type === 'PersistentVolumeClaim' && !min?.storage && !max?.storage,
    ),
    ordered('min', 'max'),
    ordered('min', 'defaultRequest'),
    ordered('min', 'default'),
    ordered('defaultRequest', 'default'),
    ordered('defaultRequest', 'max'),
    ordered('default', 'max'),
  ),
};
