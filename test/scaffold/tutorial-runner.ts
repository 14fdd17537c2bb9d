// Does what docs/tutorial.md tells its reader to do.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { eventually } from '../support/cluster.js';
import { repositoryRoot, temporaryFolder, writeFiles } from '../support/project.js';

const LAST_SECTION = '## Deploy it';
const SLOW = { timeoutMs: 180_000 };

const jobs = [];
process.on('exit', () => jobs.forEach((job) => job.signal('SIGKILL')));

/** A user's environment: none of what `npm test` has set for this checkout, and no cluster. */
export function userEnvironment(more = {}) {
  const isOurs = (entry) => entry.startsWith(repositoryRoot);
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  const PATH = process.env.PATH.split(path.delimiter)
    .filter((entry) => !isOurs(entry))
    .join(path.delimiter);
  const quietNpm = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };
  return { ...Object.fromEntries(inherited), ...quietNpm, PATH, KUBECONFIG: os.devNull, NO_COLOR: '1', ...more };
}

/** Starts a shell command in a process group of its own, as a terminal would. */
export function start(command, options) {
  const child = spawn('bash', ['-c', command], { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const job = {
    output: '',
    status: once(child, 'close').then(([status]) => status),
    signal(name) {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, name);
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (job.output += chunk));
  jobs.push(job);
  return job;
}

export async function run(command, options) {
  const job = start(command, options);
  if ((await job.status) !== 0) throw new Error(`${command} failed:\n${job.output}`);
  return job.output;
}

/** Packs a copy, since `prepare` would rewrite dist/ under the tests that run beside this one. */
export async function packTarball() {
  const manifest = JSON.parse(fs.readFileSync(path.join(repositoryRoot, 'package.json'), 'utf8'));
  const copy = temporaryFolder({ 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
  for (const entry of manifest.files.filter((pattern) => !pattern.startsWith('!'))) {
    fs.cpSync(path.join(repositoryRoot, entry), path.join(copy, entry), { recursive: true });
  }
  await run('npm pack --silent', { cwd: copy, env: userEnvironment() });
  return path.join(copy, `${manifest.name}-${manifest.version}.tgz`);
}

/** npx keeps a whole install for each path that it has seen. */
export async function forgetInNpx(tarball) {
  const cache = path.join((await run('npm config get cache', { env: userEnvironment() })).trim(), '_npx');
  for (const entry of fs.existsSync(cache) ? fs.readdirSync(cache) : []) {
    const manifest = path.join(cache, entry, 'package.json');
    const isOurs =
      fs.existsSync(manifest) && fs.readFileSync(manifest, 'utf8').includes(path.basename(path.dirname(tarball)));
    if (isOurs) fs.rmSync(path.join(cache, entry), { recursive: true, force: true });
  }
}

/** Gives the project's folder, the reader's second terminal, and `npm run dev`, which is still running. */
export async function followTutorial(tarball) {
  const page = fs.readFileSync(path.join(repositoryRoot, 'docs/tutorial.md'), 'utf8').split(LAST_SECTION)[0];
  const blocks = [...page.matchAll(/^```(\w+)\n([^]*?)^```$/gm)].map(([, language, text]) => ({ language, text }));
  const options = { cwd: temporaryFolder(), env: userEnvironment({ CRDGEN: tarball }) };
  let dev;
  let exports = '';

  for (const [index, { language, text }] of blocks.entries()) {
    if (language === 'ts') writeFiles(options.cwd, { [/^\/\/ (.+)/.exec(text)[1]]: text });
    if (language !== 'sh') continue;
    const expected = blocks[index + 1]?.language === 'text' ? blocks[index + 1].text.trim() : undefined;
    const commands = text.trim().split('\n');

    for (const command of commands) {
      if (command.startsWith('cd ')) {
        options.cwd = path.join(options.cwd, command.slice(3));
      } else if (command === 'npm run dev') {
        dev = start(command, options);
        await eventually(() => assert.match(dev.output, 'Serving webhooks', dev.output), SLOW);
        exports = /export KUBECONFIG=.*\n/.exec(dev.output)[0];
      } else if (expected && command === commands.at(-1)) {
        assert.is((await run(`${exports}${command} || true`, options)).trim(), expected);
      } else {
        await run(exports + command, options);
      }
    }
  }
  return { folder: options.cwd, dev, inTerminal: (command) => run(exports + command, options) };
}
