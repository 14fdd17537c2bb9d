import { randomUUID } from 'node:crypto';
import { isIP } from 'node:net';

/** PEM text. The certificate signs itself, so `cert` is also the CA to trust. */
export interface Certificate {
  cert: string;
  key: string;
}

/** A serving certificate for host names and IP addresses, valid for a year. */
export async function createCertificate(hosts: string[] = ['127.0.0.1', 'localhost']): Promise<Certificate> {
  const { generate } = await import('selfsigned');
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7 as const, ip: host } : { type: 2 as const, value: host },
  );
  // Of two trusted certificates with one name, a client tries only the first.
  const name = `crdgen-testing-${randomUUID()}`;
  const pems = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - 60_000),
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', digitalSignature: true, keyCertSign: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert: pems.cert, key: pems.private };
}
