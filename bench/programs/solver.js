// What the peers' controllers share: the sum, and a queue of 16 workers with never two on one object.
const WORKERS = 16;
const OPERATIONS = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
};

process.on('SIGTERM', () => process.exit(0));

/** Gives the function to call with each object that is seen. A failed write ends the process. */
export function createSolver(patchStatus) {
  const cache = new Map();
  const waiting = new Set();
  const active = new Set();

  async function solve(key) {
    const { metadata, spec, status } = cache.get(key);
    const result = OPERATIONS[spec.operation](spec.number1, spec.number2);
    if (status?.result !== result) await patchStatus(metadata, { status: { result } });
  }

  function dispatch() {
    for (const key of waiting) {
      if (active.size === WORKERS) return;
      if (active.has(key)) continue;
      waiting.delete(key);
      active.add(key);
      solve(key).then(() => {
        active.delete(key);
        dispatch();
      });
    }
  }

  return (object) => {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    cache.set(key, object);
    waiting.add(key);
    dispatch();
  };
}
