// The serving certificate, as a mounted `kubernetes.io/tls` Secret holds it.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Logger } from '../log.js';
import { causeOf } from './review.js';

// Polled, because the kubelet swaps a symlinked folder, and a file watcher loses track of that.
const POLL_MS = 1000;

export interface KeyPair {
  cert: string;
  key: string;
}

/** Where a server gets its certificates. */
export interface CertificateSource {
  /** Without one, no client can connect until `follow` gives one. */
  first?: KeyPair;
  /** Calls `use` with each new pair. Gives a way to stop. */
  follow(use: (pair: KeyPair) => void): () => void;
}

export async function folderSource(folder: string, log: Logger): Promise<CertificateSource> {
  const first = await loadCertificate(folder);
  return { first, follow: (use) => followCertificate(folder, first, use, log) };
}

const readPair = async (folder: string): Promise<KeyPair> => ({
  cert: await readFile(path.join(folder, 'tls.crt'), 'utf8'),
  key: await readFile(path.join(folder, 'tls.key'), 'utf8'),
});

function checked(pair: KeyPair): KeyPair {
  if (new X509Certificate(pair.cert).checkPrivateKey(createPrivateKey(pair.key))) return pair;
  throw new Error('the key does not belong to the certificate');
}

export async function loadCertificate(folder: string): Promise<KeyPair> {
  try {
    return checked(await readPair(folder));
  } catch (cause) {
    throw new Error(`The webhook server needs tls.crt and tls.key, as PEM, in ${folder}: ${causeOf(cause)}`, { cause });
  }
}

/** Calls `use` with each new pair. A broken or half-written one is logged and passed over. Gives a way to stop. */
export function followCertificate(
  folder: string,
  first: KeyPair,
  use: (pair: KeyPair) => void,
  log: Logger,
): () => void {
  let current = first;
  let lastFault: string | undefined;

  const poll = async (): Promise<void> => {
    try {
      const pair = await readPair(folder);
      if (pair.cert !== current.cert || pair.key !== current.key) {
        use(checked(pair));
        current = pair;
        log.info('Reloaded the webhook certificate', { folder });
      }
      lastFault = undefined;
    } catch (error) {
      if (causeOf(error) !== lastFault) log.warn('Keeping the old webhook certificate', { folder, error });
      lastFault = causeOf(error);
    }
  };
  const timer = setInterval(() => void poll(), POLL_MS).unref();
  return () => clearInterval(timer);
}
