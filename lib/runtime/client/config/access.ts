// Where a server is and how to prove who we are, under kubeconfig's own field names. Paths are absolute.
import { readFileSync } from 'node:fs';
import { ConfigError, messageOf } from '../errors.js';

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  'disable-compression'?: boolean;
  extensions?: { name: string; extension?: unknown }[];
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[];
  env?: { name: string; value: string }[];
  installHint?: string;
  interactiveMode?: string;
  provideClusterInfo?: boolean;
}

export interface UserEntry {
  token?: string;
  tokenFile?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  username?: string;
  password?: string;
  exec?: ExecEntry;
  'auth-provider'?: { name?: string; config?: Record<string, string> };
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

export interface Access {
  cluster: ClusterEntry;
  user: UserEntry;
  namespace: string;
  /** Names the source in messages. */
  origin: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** Windows shells save UTF-16, and kubectl reads it. */
export function readTextFile(file: string, description: string): string {
  try {
    const bytes = readFileSync(file);
    if (bytes[0] === 0xfe && bytes[1] === 0xff) bytes.swap16();
    return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    throw new ConfigError(`Cannot read ${description} ${file}: ${messageOf(error)}`);
  }
}

/** kubeconfig gives each PEM either inline, in base64, or as a path. */
export function readPem(data: string | undefined, file: string | undefined, description: string): string | undefined {
  if (data) return Buffer.from(data, 'base64').toString();
  return file ? readTextFile(file, description) : undefined;
}

export function certificateAuthority(cluster: ClusterEntry): string | undefined {
  return readPem(cluster['certificate-authority-data'], cluster['certificate-authority'], 'the certificate authority');
}
