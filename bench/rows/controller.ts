// From a controller's start until every SimpleMath has the right result, as a watch from outside sees it.
import type { ControlPlane } from '../../lib/testing/index.js';
import {
  clearResult,
  createMath,
  EXAMPLE_CONTROLLER,
  followResults,
  forEachMath,
  withMathPlane,
} from '../inputs/simple-maths.js';
import { type Cost, node, start } from '../process.js';
import { check, costFigures, growth, medians, type Row, scaled } from '../row.js';
import { peer, program } from '../workspace.js';

const OBJECT_COUNT = 2000;

async function converge(plane: ControlPlane, count: number, ...args: string[]): Promise<Cost> {
  const { unsolved, solved } = await followResults(plane);
  check(unsolved === count, `${count} objects without a result`);
  const env = { KUBECONFIG: plane.kubeconfig, BENCH_URL: plane.url, BENCH_TOKEN: plane.token, BENCH_CA: plane.caFile };
  const started = performance.now();
  const running = start(node(...args), { env });
  try {
    await running.during(solved);
    const wallSeconds = (performance.now() - started) / 1000;
    return { ...(await running.stop()), wallSeconds };
  } finally {
    await running.stop();
  }
}

export const controller: Row = {
  summary: 'The SimpleMath controller, beside @kubernetes/client-node and a bare HTTPS loop',
  measure: (settings) =>
    withMathPlane(async (plane) => {
      const count = scaled(OBJECT_COUNT, settings);
      peer('@kubernetes/client-node');
      await forEachMath(count, (index) => createMath(plane, index));
      const contender =
        (...args: string[]) =>
        async (): Promise<Cost> => {
          await forEachMath(count, (index) => clearResult(plane, index));
          return converge(plane, count, ...args);
        };
      const costs = await medians(settings.runs, {
        crdgen: contender(EXAMPLE_CONTROLLER),
        'bare node:https': contender(program('bare-controller.js')),
        'client-node': contender(program('client-node-controller.js')),
        'client-node with keep-alive': contender(program('client-node-controller.js'), '--keep-alive'),
      });
      const times = (name: keyof typeof costs): number => costs.crdgen.cpuSeconds / costs[name].cpuSeconds;
      const peak = (name: keyof typeof costs): number => costs[name].peakMegabytes ?? NaN;
      return {
        title: `Converging ${count} SimpleMaths with 16 workers`,
        figures: costFigures(costs),
        targets: [
          { label: "share of client-node's CPU", measured: times('client-node'), atMost: 0.25 },
          { label: 'share of its CPU with keep-alive', measured: times('client-node with keep-alive') },
          { label: "times the bare loop's CPU", measured: times('bare node:https'), atMost: 1.1 },
          { label: 'times its memory', measured: peak('crdgen') / peak('bare node:https'), atMost: 1.1 },
          { label: 'peak MB', measured: peak('crdgen'), atMost: 120 },
        ],
      };
    }),
};

export const controllerGrowth: Row = {
  summary: 'The same controller with ten times the objects',
  isLong: true,
  measure: (settings) =>
    growth(settings, [OBJECT_COUNT, 'objects'], (count) =>
      withMathPlane(async (plane) => {
        await forEachMath(count, (index) => createMath(plane, index));
        return converge(plane, count, EXAMPLE_CONTROLLER);
      }),
    ),
};
