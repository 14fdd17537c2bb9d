// Which certificates a server may show.
import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import path from 'node:path';
import tls from 'node:tls';
import { ConfigError } from '../errors.js';
import { certificateAuthority, type Access, type Environment } from './access.js';

/** Debian and Alpine, Red Hat, SUSE, and macOS. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** The cluster's own authority in PEM, if it names one. */
export function checkedAuthority({ cluster, origin }: Access): string | undefined {
  const authority = certificateAuthority(cluster);
  if (authority !== undefined && cluster['insecure-skip-tls-verify'] === true) {
    throw new ConfigError(`The ${origin} has both a certificate authority and insecure-skip-tls-verify.`);
  }
  if (authority?.includes('-----BEGIN') === false) {
    throw new ConfigError(`The certificate authority of ${origin} is not in PEM format.`);
  }
  return authority;
}

/** Node's own roots, and the system's, which kubectl goes by. Like kubectl, skip what cannot be read. */
export function systemRoots(env: Environment): string[] {
  const folders = env.SSL_CERT_DIR?.split(path.delimiter) ?? [];
  const files = [
    ...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : SYSTEM_BUNDLES),
    ...folders.flatMap((folder) => orNone(() => readdirSync(folder)).map((name) => path.join(folder, name))),
    env.NODE_EXTRA_CA_CERTS ?? '',
  ];
  return [...tls.rootCertificates, ...new Set(files.flatMap((file) => orNone(() => [readFileSync(file, 'utf8')])))];
}

function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Some versions of Node match no IPv6 address. */
export function checkIdentity(name: string, certificate: tls.PeerCertificate): Error | undefined {
  if (isIP(name) && new X509Certificate(certificate.raw).checkIP(name)) return undefined;
  return tls.checkServerIdentity(name, certificate);
}
