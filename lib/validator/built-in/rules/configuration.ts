// ConfigMaps, Secrets, Namespaces and Nodes.
import { Buffer } from 'node:buffer';
import { getOwn, isJsonObject } from '../../../core/json.js';
import type * as core from '../../../k8s/core/v1.js';
import { all, each, entries, fields, must, oneOf, refuse, unique, when, type Rule, type Table } from './rule.js';
import { cidr, dataKey, finalizer, qualifiedName } from './values.js';

const MAX_DATA_BYTES = 1024 * 1024;
const TOO_LARGE = `must hold at most ${MAX_DATA_BYTES} bytes in all`;

const sizeOf = (data: Record<string, string> | undefined, encoding: BufferEncoding): number =>
  Object.values(data ?? {}).reduce((sum, value) => sum + Buffer.byteLength(value, encoding), 0);

function isJsonMap(base64: string): boolean {
  try {
    const value: unknown = JSON.parse(Buffer.from(base64, 'base64').toString());
    return value === null || isJsonObject(value);
  } catch {
    return false;
  }
}

const ofType = (type: string, wanted: string, isMet: (data: Record<string, string>) => unknown): Rule<core.Secret> =>
  refuse('data', `needs ${wanted} for the type ${type}`, (secret) => secret.type === type && !isMet(secret.data ?? {}));

/** Every cluster has Pod Security admission, which reads these. */
const podSecurityLabels: Rule<Record<string, string>> = (labels, place) => {
  for (const [key, value] of Object.entries(labels)) {
    if (!key.startsWith('pod-security.kubernetes.io/')) continue;
    if (/\/(?:enforce|audit|warn)$/.test(key)) oneOf('privileged', 'baseline', 'restricted')(value, place.at(key));
    if (/\/(?:enforce|audit|warn)-version$/.test(key))
      must('be "latest", or a version such as "v1.34"', /^(?:latest|v1\.(?:0|[1-9]\d*))$/)(value, place.at(key));
  }
};

export const CONFIGURATION: Table = {
  ConfigMap: all<core.ConfigMap>(
    fields({ data: entries(dataKey), binaryData: entries(dataKey) }),
    refuse('binaryData', 'has a key that data has too', ({ data, binaryData = {} }) =>
      Object.keys(binaryData).some((key) => getOwn(data, key) !== undefined),
    ),
    refuse(
      'data',
      TOO_LARGE,
      ({ data, binaryData }) => sizeOf(data, 'utf8') + sizeOf(binaryData, 'base64') > MAX_DATA_BYTES,
    ),
  ),
  Secret: all<core.Secret>(
    fields({ data: entries(dataKey) }),
    refuse('data', TOO_LARGE, ({ data }) => sizeOf(data, 'base64') > MAX_DATA_BYTES),
    ofType('kubernetes.io/tls', 'tls.crt and tls.key', (data) => 'tls.crt' in data && 'tls.key' in data),
    ofType('kubernetes.io/basic-auth', 'username or password', (data) => 'username' in data || 'password' in data),
    ofType('kubernetes.io/ssh-auth', 'ssh-privatekey', (data) => data['ssh-privatekey']),
    ofType('kubernetes.io/dockercfg', 'a JSON object in .dockercfg', (data) => isJsonMap(data['.dockercfg'] ?? '')),
    ofType('kubernetes.io/dockerconfigjson', 'a JSON object in .dockerconfigjson', (data) =>
      isJsonMap(data['.dockerconfigjson'] ?? ''),
    ),
    when(
      ({ type }) => type === 'kubernetes.io/service-account-token',
      refuse(
        'metadata',
        'needs the annotation kubernetes.io/service-account.name',
        ({ metadata }) => !metadata.annotations?.['kubernetes.io/service-account.name'],
      ),
    ),
  ),
  Namespace: fields<core.Namespace>({
    metadata: fields({ labels: podSecurityLabels }),
    spec: fields({ finalizers: each(qualifiedName, finalizer) }),
  }),
  NodeSpec: fields<core.NodeSpec>({
    podCIDR: cidr,
    podCIDRs: each(cidr),
    taints: unique(({ key, effect }) => `${key}:${effect}`),
  }),
};
