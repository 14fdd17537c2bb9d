// Preloaded into each measured Node process, to record its peak resident memory in kilobytes.
process.on('exit', () => {
  const { writeFileSync } = process.getBuiltinModule('node:fs');
  writeFileSync(`${process.env.BENCH_RECORD}/peak`, String(process.resourceUsage().maxRSS));
});
