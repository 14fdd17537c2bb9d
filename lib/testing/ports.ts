import { randomInt } from 'node:crypto';
import net from 'node:net';

// Below the ports that the kernel gives to outgoing connections, one of which could take a restarting server's.
const FIRST_PORT = 10_300;
const LAST_PORT = 26_000;
const ATTEMPTS = 100;

const handedOut = new Set<number>();

/** A loopback port that nothing listens on, and that this process has not been given before. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListenOn(port)) return port;
  }
  throw new Error(`Found no free port on 127.0.0.1 in ${ATTEMPTS} attempts.`);
}

function canListenOn(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = net.createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
