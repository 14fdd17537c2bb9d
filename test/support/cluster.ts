// Suites that run against a real control plane.
import { BinariesUnavailableError, findBinaries, startControlPlane } from '../../lib/testing/index.js';
import type { ControlPlane, ControlPlaneOptions } from '../../lib/testing/index.js';
import { suite } from './suite.js';

export { eventually, freePort } from '../../lib/testing/index.js';

const unavailable = await findBinaries().then(
  () => undefined,
  (error) => {
    const isCi = !['', 'false', '0'].includes(process.env.CI ?? '');
    if (isCi || !(error instanceof BinariesUnavailableError)) throw error;
    return error;
  },
);

/** Declares tests that hold only for the default server, and are skipped when another version is asked for. */
export function onDefaultServer<Test extends { skip(title: string): void }>(test: Test): Test {
  return process.env.CRDGEN_KUBERNETES_VERSION ? (test.skip as unknown as Test) : test;
}

/** Declares tests that need kubectl and no server. */
export function withBinaries<Test extends { skip(title: string): void }>(test: Test): Test {
  return unavailable ? (Object.assign((title: string) => test.skip(title), test) as Test) : test;
}

/** A suite whose tests and hooks share `context.plane`. A function for `options` is called when the suite starts. */
export function clusterSuite<Context = Record<string, any>>(
  name: string,
  options: ControlPlaneOptions | (() => ControlPlaneOptions | Promise<ControlPlaneOptions>) = {},
) {
  const test = suite<Context & { plane: ControlPlane }>(name);
  if (unavailable) {
    console.error(`SKIPPED: "${name}" needs a control plane. ${unavailable.message}`);
    const skip = (title: string) => test.skip(title);
    return Object.assign(skip, test, { only: skip, run: () => {} }) as typeof test;
  }

  let plane: ControlPlane | undefined;
  test.before(async (context) => {
    plane = context.plane = await startControlPlane(typeof options === 'function' ? await options() : options);
  });
  const run = test.run;
  return Object.assign(test, {
    run() {
      test.after(() => plane?.stop()); // Added last, so that the suite's own hooks still have the plane.
      run();
    },
  });
}
