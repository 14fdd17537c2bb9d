// Runs each test file in its own process. Arguments keep the files whose path contains one of them,
// and --quick those that start nothing slow.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { compiledPath, compileTest } from './compile-tests.js';

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

const FILE_DEADLINE_MS = 8 * 60_000;
/** These mostly wait, on installs or on timeouts, so they start first and overlap with the rest. */
const LONG_RUNNING = /^test.(scaffold|runtime|examples)/;
/** These build whole projects or run the compiler. */
const SLOW_FOLDERS = /^test.(scaffold|ship|released|project|codegen|examples|pack)/;
/** A control plane, or the command line as a process. */
const SLOW_HELPERS = /support\/cluster\.js|harness\.js|\bcrdgen\(/;
/** Tests import the runtime's own modules, so the examples that they load must not get a second copy from the bundle. */
const NODE_FLAGS = ['--conditions=crdgen-unbundled', '--enable-source-maps'];
const TALLY_LINE = /^tally (\{.*\})\n/m;

const sources = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .map((file) => path.join('test', file))
  .filter((file) => file.endsWith('.ts') && !file.split(path.sep).includes('fixtures'));

const isQuick = (file: string): boolean => !SLOW_FOLDERS.test(file) && !SLOW_HELPERS.test(readFileSync(file, 'utf8'));

function testFiles(args: string[]): string[] {
  const filters = args.filter((word) => word !== '--quick');
  return sources
    .filter((file) => file.endsWith('.test.ts'))
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
    .filter((file) => !args.includes('--quick') || isQuick(file))
    .sort()
    .sort((a, b) => Number(LONG_RUNNING.test(b)) - Number(LONG_RUNNING.test(a)));
}

async function runFile(file: string): Promise<Tally> {
  const started = Date.now();
  const child = spawn(process.execPath, [...NODE_FLAGS, compiledPath(file)], {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: FILE_DEADLINE_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exitCode = await new Promise((resolve) => child.on('close', resolve));

  const tally: Tally = JSON.parse(TALLY_LINE.exec(output)?.[1] ?? '{"passed":0,"failed":0,"skipped":0}');
  const hasNoTests = tally.passed + tally.failed + tally.skipped === 0;
  if (exitCode !== 0 || hasNoTests) tally.failed ||= 1;

  const verdict = tally.failed ? 'FAIL' : tally.skipped ? 'SKIP' : 'ok  ';
  console.log(`${verdict} ${file} (${tally.passed} passed in ${((Date.now() - started) / 1000).toFixed(1)} s)`);
  if (tally.failed || tally.skipped) console.log(output.replace(TALLY_LINE, '') || 'The file ran no test.');
  return tally;
}

const queue = testFiles(process.argv.slice(2));
const total: Tally = { passed: 0, failed: 0, skipped: 0 };
if (queue.length === 0) {
  console.log('No test file matches.');
  total.failed = 1;
}

async function drainQueue(): Promise<void> {
  for (let file = queue.shift(); file !== undefined; file = queue.shift()) {
    const tally = await runFile(file);
    total.passed += tally.passed;
    total.failed += tally.failed;
    total.skipped += tally.skipped;
  }
}

await Promise.all(sources.map(compileTest));
await Promise.all(Array.from({ length: Math.min(availableParallelism() + 1, 6) }, drainQueue));
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed ? 1 : 0;
