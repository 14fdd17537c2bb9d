// Takes credentials from @kubernetes/client-node's KubeConfig, by its shape alone.
import { ConfigError } from '../errors.js';
import type { Access, ExecEntry, UserEntry } from './access.js';

type Optional<Fields extends string> = { readonly [Field in Fields]?: string | undefined };

/** The part of `KubeConfig` from `@kubernetes/client-node` that is read. */
export interface KubeConfigObject {
  readonly currentContext: string;
  readonly contexts: readonly ({ name: string; cluster: string; user: string } & Optional<'namespace'>)[];
  readonly clusters: readonly ({ name: string; server: string; skipTLSVerify?: boolean | undefined } & Optional<
    'caData' | 'caFile' | 'tlsServerName' | 'proxyUrl'
  >)[];
  readonly users: readonly ({ name: string; exec?: unknown; authProvider?: unknown } & Optional<
    'token' | 'certData' | 'certFile' | 'keyData' | 'keyFile' | 'username' | 'password' | 'impersonateUser'
  >)[];
}

export function accessFromObject(config: KubeConfigObject, contextName = config.currentContext): Access {
  const context = config.contexts?.find(({ name }) => name === contextName);
  const cluster = config.clusters?.find(({ name }) => name === context?.cluster);
  if (!context || !cluster) {
    throw new ConfigError(
      `No credentials: the KubeConfig object has no context "${contextName ?? ''}" with a cluster.`,
    );
  }
  // This is what its loadFromDefault() makes up when it finds nothing.
  if (context.name === 'loaded-context' && cluster.server === 'http://localhost:8080') {
    throw new ConfigError('No credentials: the KubeConfig object found no kubeconfig, and only guessed an address.');
  }
  const user = config.users?.find(({ name }) => name === context.user);
  const provider = user?.authProvider as UserEntry['auth-provider'];
  // Its loadFromCluster() describes the service account's token as a provider.
  const tokenFile = provider?.config?.tokenFile;
  return {
    cluster: {
      server: cluster.server,
      'certificate-authority': cluster.caFile,
      'certificate-authority-data': cluster.caData,
      'insecure-skip-tls-verify': cluster.skipTLSVerify,
      'tls-server-name': cluster.tlsServerName,
      'proxy-url': cluster.proxyUrl,
    },
    user: {
      token: user?.token,
      tokenFile,
      'client-certificate': user?.certFile,
      'client-certificate-data': user?.certData,
      'client-key': user?.keyFile,
      'client-key-data': user?.keyData,
      username: user?.username,
      password: user?.password,
      exec: user?.exec as ExecEntry | undefined,
      'auth-provider': tokenFile ? undefined : provider,
      as: user?.impersonateUser,
    },
    namespace: context.namespace || 'default',
    origin: `context "${contextName}" of the KubeConfig object`,
  };
}
