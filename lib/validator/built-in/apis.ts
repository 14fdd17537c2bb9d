// Which built-in kinds a server has. This needs none of their schemas, so it is cheap to ask of any manifest.
import { closestWord, suggest } from '../../core/suggest.js';
import { SERVED } from '../../k8s/served.js';
import { DEFAULT_VERSION } from '../versions.js';
import { invalid, type FieldError } from '../field-error.js';
import { API_LIFECYCLES, type ApiLifecycle } from './lifecycle.js';

export interface BuiltInKind {
  apiVersion: string;
  kind: string;
  plural: string;
  /** The name of its schema: `apps/v1/Deployment`. */
  type: string;
  isNamespaced: boolean;
  hasStatus: boolean;
}

const KINDS = new Map<string, BuiltInKind>(
  SERVED.map(([apiVersion, kind, plural, module, isNamespaced, hasStatus]) => [
    `${apiVersion} ${kind}`,
    { apiVersion, kind, plural, type: `${module}/${kind}`, isNamespaced, hasStatus },
  ]),
);

const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
const GROUPS = new Set(SERVED.map(([apiVersion]) => groupOf(apiVersion)));
const KIND_NAMES = new Set(SERVED.map(([, kind]) => kind));
const CHANGING_APIS = new Set(API_LIFECYCLES.map(({ apiVersion }) => apiVersion));

export function builtInKind(apiVersion: string, kind: string): BuiltInKind | undefined {
  return KIND_NAMES.has(kind) ? KINDS.get(`${apiVersion} ${kind}`) : undefined;
}

function lifecycleOf(apiVersion: string, kind: string): ApiLifecycle | undefined {
  if (!CHANGING_APIS.has(apiVersion)) return undefined;
  return API_LIFECYCLES.find((row) => row.apiVersion === apiVersion && row.kinds.includes(kind));
}

const useInstead = ({ successor }: ApiLifecycle): string | undefined => successor && `Use ${successor}.`;

/** The server's refusal of an API that it no longer has, or does not have yet. */
export function absentApi(apiVersion: string, kind: string, minor: number): FieldError | undefined {
  const row = lifecycleOf(apiVersion, kind);
  if (row?.removed !== undefined && row.removed <= minor) {
    const message = `${apiVersion} ${kind} was removed in Kubernetes 1.${row.removed}, in favour of ${row.successor}`;
    return invalid(['apiVersion'], message, useInstead(row));
  }
  if (row?.introduced === undefined || row.introduced <= minor) return undefined;
  return invalid(
    ['apiVersion'],
    `${apiVersion} ${kind} needs Kubernetes 1.${row.introduced}, and the target is 1.${minor}`,
  );
}

export function deprecatedApi(apiVersion: string, kind: string, minor: number): FieldError | undefined {
  const row = lifecycleOf(apiVersion, kind);
  if (row?.deprecated === undefined || row.deprecated > minor) return undefined;
  const end = row.removed === undefined ? '' : `, and is removed in 1.${row.removed}`;
  return invalid(
    ['apiVersion'],
    `${apiVersion} ${kind} is deprecated since Kubernetes 1.${row.deprecated}${end}`,
    useInstead(row),
  );
}

export interface NearMiss {
  error: FieldError;
  /** Whether no cluster can serve the kind as it is written. */
  isCertain: boolean;
}

/** The built-in kind that an unknown one was probably meant to be. */
export function nearBuiltIn(apiVersion: string, kind: string, minor: number): NearMiss | undefined {
  const meant = KIND_NAMES.has(kind) ? kind : closestWord(kind, KIND_NAMES);
  if (meant === undefined || lifecycleOf(apiVersion, kind)) return undefined;
  const group = groupOf(apiVersion);
  const candidates = [...KINDS.values()].filter((known) => known.kind === meant).reverse();
  const sameGroup = candidates.filter((known) => groupOf(known.apiVersion) === group);
  const best = sameGroup.find((known) => known.apiVersion === apiVersion) ?? sameGroup[0] ?? candidates[0]!;
  // A CRD's group has a dot in it.
  const isReserved = GROUPS.has(group) || !group.includes('.');
  if (!isReserved && !closestWord(group, [groupOf(best.apiVersion)])) return undefined;
  if (meant !== kind && !GROUPS.has(group) && meant.toLowerCase() !== kind.toLowerCase()) return undefined;
  // A cluster may switch on an alpha or a beta, and a later one may have a version that we do not know.
  const mayExist =
    meant === kind &&
    sameGroup.length > 0 &&
    group !== '' &&
    (/\d(?:alpha|beta)\d+$/.test(apiVersion) || minor > DEFAULT_VERSION);
  const field = meant === kind ? 'apiVersion' : 'kind';
  const error = invalid(
    [field],
    `Kubernetes does not serve ${apiVersion} ${kind}`,
    suggest(`${best.apiVersion} ${meant}`),
  );
  return { error, isCertain: isReserved && !mayExist };
}
