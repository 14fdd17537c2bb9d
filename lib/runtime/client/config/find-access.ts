import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { ConfigError } from '../errors.js';
import { readTextFile, type Access, type Environment } from './access.js';
import { accessFromObject, type KubeConfigObject } from './client-node.js';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface AccessOptions {
  /** A file, or a `KubeConfig` from `@kubernetes/client-node`. */
  kubeconfig?: string | KubeConfigObject | undefined;
  /** Defaults to the kubeconfig's current context. */
  context?: string | undefined;
  /** Where `KUBECONFIG`, proxy settings and the rest are read. Defaults to `process.env`. */
  env?: Environment | undefined;
  /** Where a Pod's `token`, `ca.crt` and `namespace` are mounted, if not in the usual place. */
  serviceAccountFolder?: string | undefined;
}

/** A source that is named but unusable is an error: falling back could reach another cluster than was meant. */
export async function findAccess(options: AccessOptions, env: Environment): Promise<Access> {
  const { kubeconfig, context } = options;
  if (typeof kubeconfig === 'object') return accessFromObject(kubeconfig, context);
  if (kubeconfig !== undefined) return fromFiles([kubeconfig], context);

  if (env.KUBECONFIG) {
    const files = env.KUBECONFIG.split(path.delimiter).filter((file) => file && existsSync(file));
    if (files.length > 0) return fromFiles(files, context);
    throw new ConfigError(`No credentials: KUBECONFIG is ${env.KUBECONFIG}, which names no existing file.`);
  }

  const defaultFile = path.join(env.HOME || homedir(), '.kube', 'config');
  if (existsSync(defaultFile)) return fromFiles([defaultFile], context);

  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (host && port && !context) return inCluster(host, port, options.serviceAccountFolder ?? SERVICE_ACCOUNT_FOLDER);
  throw new ConfigError(
    `No credentials: KUBECONFIG is not set, ${defaultFile} does not exist, and ` +
      (context ? `the context "${context}" needs one of them.` : 'this is not a Pod. Set KUBECONFIG.'),
  );
}

async function fromFiles(files: string[], context: string | undefined): Promise<Access> {
  const { accessFromFiles } = await import('./kubeconfig.js');
  return accessFromFiles(files, context);
}

function inCluster(host: string, port: string, folder: string): Access {
  const tokenFile = path.join(folder, 'token');
  if (!existsSync(tokenFile)) {
    throw new ConfigError(`No credentials: ${tokenFile} does not exist. Is automountServiceAccountToken off?`);
  }
  const namespaceFile = path.join(folder, 'namespace');
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': path.join(folder, 'ca.crt'),
    },
    user: { tokenFile },
    namespace: existsSync(namespaceFile) ? readTextFile(namespaceFile, 'the namespace file').trim() : 'default',
    origin: "the Pod's service account",
  };
}
