// SimpleMath objects on a control plane of their own, and the wait until a controller has solved them.
import path from 'node:path';
import { packageRoot } from '../../generator/package.js';
import { type ControlPlane, startControlPlane } from '../../lib/testing/index.js';
import { connect, type KubeObject, type Resource } from '../../lib/runtime/index.js';
import { check } from '../row.js';

interface SimpleMath extends KubeObject {
  spec: { number1: number; number2: number };
  status?: { result?: number };
}

export const EXAMPLE_CONTROLLER = path.join(packageRoot, 'dist/examples/simple-math/main.js');
export const COLLECTION = '/apis/math.io/v1/namespaces/default/simplemaths';

const SIMPLE_MATH: Resource<SimpleMath, unknown, 'Namespaced'> = {
  group: 'math.io',
  version: 'v1',
  kind: 'SimpleMath',
  plural: 'simplemaths',
  scope: 'Namespaced',
  subresources: [],
};
const PARALLEL_WRITES = 16;
const SOLVE_DEADLINE_MS = 30 * 60_000;

export const mathName = (index: number): string => `math-${index}`;

export async function withMathPlane<T>(work: (plane: ControlPlane) => Promise<T>): Promise<T> {
  const plane = await startControlPlane({ crds: [path.join(packageRoot, 'generated/crds/math.io_simplemaths.yaml')] });
  try {
    return await work(plane);
  } finally {
    await plane.stop();
  }
}

export async function write(plane: ControlPlane, method: string, urlPath: string, body?: object): Promise<void> {
  const answer = await plane.request(method, urlPath, body);
  check(answer.status < 300, `${method} ${urlPath} to succeed, not ${JSON.stringify(answer.body)}`);
}

export function createMath(plane: ControlPlane, index: number): Promise<void> {
  const spec = { number1: index, number2: 7, operation: 'add' };
  const metadata = { name: mathName(index) };
  return write(plane, 'POST', COLLECTION, { apiVersion: 'math.io/v1', kind: 'SimpleMath', metadata, spec });
}

export function clearResult(plane: ControlPlane, index: number): Promise<void> {
  return write(plane, 'PATCH', `${COLLECTION}/${mathName(index)}/status`, { status: null });
}

export async function forEachMath(count: number, work: (index: number) => Promise<void>): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: PARALLEL_WRITES }, worker));
}

/** Notes which objects lack the right result now. `solved` settles when none does. */
export async function followResults(plane: ControlPlane): Promise<{ unsolved: number; solved: Promise<void> }> {
  const connection = await connect({ kubeconfig: plane.kubeconfig });
  const maths = connection.client(SIMPLE_MATH);
  const isSolved = ({ spec, status }: SimpleMath): boolean => status?.result === spec.number1 + spec.number2;
  const { items, metadata } = await maths.list({ timeoutMs: SOLVE_DEADLINE_MS });
  const waiting = new Set(items.filter((item) => !isSolved(item)).map((item) => item.metadata.name));

  const follow = async (): Promise<void> => {
    if (waiting.size === 0) return;
    const signal = AbortSignal.timeout(SOLVE_DEADLINE_MS);
    for await (const { object } of maths.watch({ resourceVersion: metadata.resourceVersion, signal })) {
      if (isSolved(object)) waiting.delete(object.metadata.name);
      if (waiting.size === 0) return;
    }
    check(false, `results for ${waiting.size} more objects`);
  };
  return { unsolved: waiting.size, solved: follow().finally(() => connection.close()) };
}
