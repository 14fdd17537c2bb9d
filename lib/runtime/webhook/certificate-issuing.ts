// Makes and judges the certificates that an operator issues to itself.
import { createPrivateKey, randomUUID, X509Certificate } from 'node:crypto';
import type { KeyPair } from './certificate-files.js';

/** So that an API server whose clock is behind takes a new certificate. */
const BACKDATE_MS = 15 * 60_000;

export interface Issued extends KeyPair {
  authority: X509Certificate;
}

export const expiryOf = (certificate: X509Certificate): number => Date.parse(certificate.validTo);
export const issueTimeOf = (certificate: X509Certificate): number => Date.parse(certificate.validFrom) + BACKDATE_MS;

/** A new CA and one serving certificate. The CA's key is thrown away, so it can never sign another. */
export async function issue(host: string, lifetimeMs: number): Promise<Issued> {
  const { generate } = await import('selfsigned');
  const common = {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - BACKDATE_MS),
    notAfterDate: new Date(Date.now() + lifetimeMs),
  } as const;
  // Of two trusted CAs with one name, some clients try only the first.
  const ca = await generate([{ name: 'commonName', value: `webhook-ca-${randomUUID()}` }], {
    ...common,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const serving = await generate([{ name: 'commonName', value: 'webhook' }], {
    ...common,
    ca: { cert: ca.cert, key: ca.private },
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [{ type: 2, value: host }] },
    ],
  });
  return { cert: serving.cert, key: serving.private, authority: new X509Certificate(ca.cert) };
}

/** The certificates in PEM texts that can be read and have not expired, each once. */
export function certificatesIn(...texts: string[]): X509Certificate[] {
  const found = new Map<string, X509Certificate>();
  for (const [pem] of texts.join('\n').matchAll(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)) {
    try {
      const certificate = new X509Certificate(pem);
      if (expiryOf(certificate) > Date.now()) found.set(certificate.fingerprint256, certificate);
    } catch {
      // Nobody can rely on it, so it is left out.
    }
  }
  return [...found.values()];
}

/** The pair with its CA, if a client that trusts `authorities` would take it for `host` for `forMs` more. */
export function usable(
  pair: KeyPair,
  authorities: readonly X509Certificate[],
  host: string,
  forMs: number,
): Issued | undefined {
  try {
    const serving = new X509Certificate(pair.cert);
    const authority = authorities.find(({ publicKey }) => serving.verify(publicKey));
    if (!authority || !serving.checkHost(host) || !serving.checkPrivateKey(createPrivateKey(pair.key)))
      return undefined;
    return Math.min(expiryOf(serving), expiryOf(authority)) > Date.now() + forMs ? { ...pair, authority } : undefined;
  } catch {
    return undefined;
  }
}
