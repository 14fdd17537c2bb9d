// Preloaded into a controller, to record what it holds. The hooks also see sockets and timers that are unreferenced.
const { createHook } = process.getBuiltinModule('node:async_hooks');
const { appendFileSync } = process.getBuiltinModule('node:fs');

const live = { TCPWRAP: new Set(), Timeout: new Set() };
createHook({
  init: (id, type) => void live[type]?.add(id),
  destroy: (id) => void (live.TCPWRAP.delete(id) || live.Timeout.delete(id)),
}).enable();

setInterval(() => {
  globalThis.gc();
  const heapMegabytes = process.memoryUsage().heapUsed / 2 ** 20;
  const sample = { heapMegabytes, sockets: live.TCPWRAP.size, timers: live.Timeout.size };
  appendFileSync(process.env.BENCH_SAMPLES, `${JSON.stringify(sample)}\n`);
}, Number(process.env.BENCH_SAMPLE_MS)).unref();
