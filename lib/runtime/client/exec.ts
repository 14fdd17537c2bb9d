// Runs a command in a Pod over a WebSocket. The first byte of each message says which stream it belongs to.
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { onAbort, startTimer } from '../timing.js';
import { ApiError, type Status } from './errors.js';
import type { Request, Transport } from './transport.js';
import { MAX_RESPONSE_BYTES, type Wire } from './wire.js';

const [STDIN, STDOUT, STDERR, OUTCOME, CLOSE] = [0, 1, 2, 3, 255] as const;
const STDIN_CHUNK_BYTES = 32 * 1024;

export async function runCommand(
  transport: Transport,
  request: Request,
  stdin: string | Uint8Array | undefined,
): Promise<{ exitCode: number; stdout: string; stderr: string }> {
  const received: Record<number, Buffer[]> = { [STDOUT]: [], [STDERR]: [], [OUTCOME]: [] };
  const textOf = (stream: number): string => Buffer.concat(received[stream]!).toString();
  const wire = commandWire(stdin === undefined ? undefined : Buffer.from(stdin), received);
  const outcome = (await transport.json({ ...request, wire })) as Partial<Status> & { status?: string };
  const exit = outcome.details?.causes?.find(({ reason }) => reason === 'ExitCode');
  if (outcome.status !== 'Success' && !exit) throw new ApiError({ ...outcome, code: outcome.code || 500 });
  return { exitCode: Number(exit?.message ?? 0), stdout: textOf(STDOUT), stderr: textOf(STDERR) };
}

/** Its answer is the server's refusal to upgrade, or else the Status that the command ended with. */
function commandWire(stdin: Buffer | undefined, received: Record<number, Buffer[]>): Wire {
  return (pool, request) =>
    new Promise((resolve, reject) => {
      // Only version 5 can say that the input has ended, and only version 4 passes every server and gateway.
      const protocol = `v${stdin ? 5 : 4}.channel.k8s.io`;
      const options = { ...pool.optionsFor(request.credential), headers: request.headers, perMessageDeflate: false };
      const socket = new WebSocket(pool.origin + request.path, protocol, options as object);
      const end = (): void => {
        clearTimeout(timer);
        stopListening();
        socket.terminate();
      };
      const abandon = (error: unknown): void => {
        reject(error);
        end();
      };
      const fail = (problem: string, code = 'ECONNRESET'): void => abandon(request.failure(problem, code));
      const onError = ({ message, code }: NodeJS.ErrnoException): void => fail(message, code);
      const timer = startTimer(
        () => fail('the command did not end before the deadline', 'ETIMEDOUT'),
        request.timeoutMs,
      );
      const stopListening = onAbort([pool.closed, ...request.signals], abandon);

      socket.on('error', onError).on('upgrade', ({ headers }) => request.onHeaders(101, headers));
      socket.on('unexpected-response', (_, response) => {
        const { statusCode: code = 0, headers } = response;
        request.onHeaders(code, headers);
        text(response).then((body) => {
          resolve({ code, headers, body });
          end();
        }, onError);
      });
      socket.on('open', () => {
        if (!stdin) return;
        for (let start = 0; start < stdin.length; start += STDIN_CHUNK_BYTES) {
          socket.send(Buffer.concat([Buffer.of(STDIN), stdin.subarray(start, start + STDIN_CHUNK_BYTES)]));
        }
        socket.send(Buffer.of(CLOSE, STDIN));
      });
      let size = 0;
      socket.on('message', (message: Buffer) => {
        received[message[0]!]?.push(message.subarray(1));
        size += message.length;
        if (size > MAX_RESPONSE_BYTES) fail(`the output is over ${MAX_RESPONSE_BYTES} bytes`, 'EMSGSIZE');
      });
      socket.on('close', () => {
        const body = Buffer.concat(received[OUTCOME]!).toString();
        if (!body) return fail('the connection closed before the command ended');
        resolve({ code: 200, headers: {}, body });
        end();
      });
    });
}
