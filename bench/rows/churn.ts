// A controller under steady creates, edits and deletes, through a proxy that keeps cutting its connections.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from '../../lib/testing/index.js';
import {
  COLLECTION,
  createMath,
  EXAMPLE_CONTROLLER,
  followResults,
  forEachMath,
  mathName,
  withMathPlane,
  write,
} from '../inputs/simple-maths.js';
import { node, start } from '../process.js';
import { check, median, type Row } from '../row.js';
import { program, scratchFolder, textOf } from '../workspace.js';

const DURATION_MS = 10 * 60_000;
const LIVE_OBJECTS = 200;
const ROUND_MS = 50;
const RESETS = 40;
const SAMPLES = 120;

interface Sample {
  heapMegabytes: number;
  sockets: number;
  timers: number;
}

async function startProxy(plane: ControlPlane): Promise<{ url: string; reset(): void; close(): void }> {
  const { hostname, port } = new URL(plane.url);
  const clients = new Set<net.Socket>();
  const server = net.createServer((client) => {
    const upstream = net.connect(Number(port), hostname);
    const end = (): void => {
      clients.delete(client);
      client.destroy();
      upstream.destroy();
    };
    clients.add(client);
    for (const socket of [client, upstream]) socket.setNoDelay().on('error', end).on('close', end);
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, hostname), 'listening');
  return {
    url: `https://${hostname}:${(server.address() as net.AddressInfo).port}`,
    reset: () => clients.forEach((client) => client.resetAndDestroy()),
    close: () => server.close(),
  };
}

/** Each round makes an object under a new name, edits one and deletes the oldest. Gives the number of rounds. */
async function churnFor(plane: ControlPlane, durationMs: number): Promise<number> {
  const deadline = Date.now() + durationMs;
  let round = 0;
  for (; Date.now() < deadline; round++) {
    await Promise.all([
      createMath(plane, round + LIVE_OBJECTS),
      write(plane, 'PATCH', `${COLLECTION}/${mathName(round + LIVE_OBJECTS / 2)}`, { spec: { number2: round } }),
      write(plane, 'DELETE', `${COLLECTION}/${mathName(round)}`),
      sleep(ROUND_MS),
    ]);
  }
  return round;
}

/** The first quarter is left out: code is still being compiled then, and pools are filling. */
function quarters(samples: Sample[]): Sample[] {
  return [1, 2, 3].map((quarter) => {
    const part = samples.slice((samples.length * quarter) / 4, (samples.length * (quarter + 1)) / 4);
    const middle = (figure: keyof Sample): number => median(part.map((sample) => sample[figure]));
    return { heapMegabytes: middle('heapMegabytes'), sockets: middle('sockets'), timers: middle('timers') };
  });
}

async function sampleUnderChurn(plane: ControlPlane, durationMs: number): Promise<[Sample[], rounds: number]> {
  const file = path.join(scratchFolder(), 'samples');
  const proxy = await startProxy(plane);
  const env = {
    KUBECONFIG: plane.writeKubeconfig({ url: proxy.url }),
    BENCH_SAMPLES: file,
    BENCH_SAMPLE_MS: String(durationMs / SAMPLES),
  };
  const running = start(node('--expose-gc', '--require', program('sample.cjs'), EXAMPLE_CONTROLLER), { env });
  const resets = setInterval(proxy.reset, Math.max(durationMs / RESETS, 5000));
  try {
    const rounds = await running.during(churnFor(plane, durationMs));
    clearInterval(resets);
    const lines = textOf(file).trim().split('\n');
    await running.during((await followResults(plane)).solved);
    return [lines.map((line) => JSON.parse(line) as Sample), rounds];
  } finally {
    clearInterval(resets);
    await running.stop();
    proxy.close();
  }
}

export const churn: Row = {
  summary: "A controller's heap, sockets and timers over ten minutes of churn with reconnects",
  isLong: true,
  measure: ({ scale }) =>
    withMathPlane(async (plane) => {
      await forEachMath(LIVE_OBJECTS, (index) => createMath(plane, index));
      const [samples, rounds] = await sampleUnderChurn(plane, DURATION_MS * scale);
      const [second, third, last] = quarters(samples);
      check(second && third && last, 'samples from the whole run');
      const figuresOf = ({ heapMegabytes, sockets, timers }: Sample): Record<string, number> => ({
        'Heap MB after a collection': heapMegabytes,
        Sockets: sockets,
        Timers: timers,
      });
      return {
        title: `${rounds * 3} writes in ${(DURATION_MS * scale) / 60_000} minutes, once, with medians by quarter`,
        figures: { second: figuresOf(second), third: figuresOf(third), last: figuresOf(last) },
        // The margins are the noise of a pool that is emptied and refilled, far below one leak per write or reset.
        targets: [
          { label: 'heap growth in MB', measured: last.heapMegabytes - second.heapMegabytes, atMost: 1 },
          { label: 'more sockets', measured: last.sockets - second.sockets, atMost: 4 },
          { label: 'more timers', measured: last.timers - second.timers, atMost: 4 },
        ],
      };
    }),
};
