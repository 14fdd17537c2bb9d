// Where the programs come from. The installers here are scripts that only make empty files.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { eventually, findBinaries } from '../../lib/testing/index.js';
import { repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('finding binaries');
const original = process.env;
test.after.each(() => void (process.env = original));

const INSTALLS = `echo "$@" >> "$0.log"; /bin/sleep 0.5; /bin/mkdir -p "$5/bin"; cd "$5/bin"; : > etcd; : > kubectl; : > kube-apiserver`;

function scripts(bodies) {
  const folder = temporaryFolder();
  for (const [name, body] of Object.entries(bodies)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

const machineWith = (installers) => (process.env = { PATH: scripts(installers), XDG_CACHE_HOME: temporaryFolder() });
const failureOf = (promise) => promise.then(() => 'no failure', String);

test('installs once for several callers, and then uses the cache', async () => {
  const { PATH, XDG_CACHE_HOME } = machineWith({ conda: INSTALLS });
  const cache = path.join(XDG_CACHE_HOME, 'crdgen/control-plane');
  const found = await Promise.all([findBinaries('1.30.3'), findBinaries('1.30.3'), findBinaries('1.30.3')]);
  assert.equal(found, Array(3).fill(path.join(cache, '1.30.3/bin')));
  assert.match(
    fs.readFileSync(path.join(PATH, 'conda.log'), 'utf8'),
    /^create .* --channel conda-forge kubernetes-server=1.30.3 kubernetes-client=1.30.3 etcd\n$/,
  );
  assert.equal(fs.readdirSync(cache), ['1.30.3']);

  Object.assign(process.env, { PATH: '', CRDGEN_KUBERNETES_VERSION: '1.30.3' });
  assert.is(await findBinaries(), found[0]);
});

test('gets past a failing installer and the lock of a killed process', async () => {
  const { XDG_CACHE_HOME } = machineWith({ micromamba: 'exit 1', mamba: INSTALLS });
  const lock = path.join(XDG_CACHE_HOME, 'crdgen/control-plane/1.34.3.lock');
  fs.mkdirSync(lock, { recursive: true });
  fs.utimesSync(lock, 0, 0);
  assert.ok(fs.existsSync(path.join(await findBinaries(), 'etcd')));
});

test('says how to get them, and caches no half install', async () => {
  machineWith({});
  assert.match(await failureOf(findBinaries()), /^BinariesUnavailableError[^]*micromamba, mamba or conda/);

  const { XDG_CACHE_HOME } = machineWith({ mamba: '/bin/mkdir -p "$5/bin"; echo no network >&2; exit 1' });
  assert.match(await failureOf(findBinaries()), 'mamba could not install Kubernetes 1.34.3: no network');
  assert.equal(fs.readdirSync(path.join(XDG_CACHE_HOME, 'crdgen/control-plane')), []);
});

test('takes KUBEBUILDER_ASSETS first, and a wrong setting is no reason to skip', async () => {
  const assets = scripts({ etcd: '', kubectl: '', 'kube-apiserver': 'echo Kubernetes v1.31.0' });
  process.env = { KUBEBUILDER_ASSETS: assets };
  assert.equal([await findBinaries(), await findBinaries('1.31.0')], [assets, assets]);
  assert.match(await failureOf(findBinaries('1.30.3')), /^Error: .* holds Kubernetes v1.31.0/);
  assert.match(await failureOf(findBinaries('../1.30')), /^Error: .* is not a full Kubernetes version/);
  process.env = { KUBEBUILDER_ASSETS: scripts({ etcd: '' }) };
  assert.match(await failureOf(findBinaries()), /^Error: .* has no kube-apiserver, kubectl/);
});

test('a cluster suite is skipped loudly without them, and fails in CI', async () => {
  const runSuite = (more) =>
    new Promise<any>((resolve) => {
      const options = { cwd: repositoryRoot, env: { PATH: '', XDG_CACHE_HOME: temporaryFolder(), ...more } };
      const args = ['--import=tsx', 'test/testing/control-plane.test.ts'];
      execFile(process.execPath, args, options, (error, stdout, stderr) => resolve({ error, text: stderr + stdout }));
    });
  const skipped = await runSuite({});
  assert.is(skipped.error, null);
  assert.match(skipped.text, /SKIPPED[^]*KUBEBUILDER_ASSETS[^]*"passed":0,"failed":0,"skipped":[1-9]/);
  const inCi = await runSuite({ CI: 'true' });
  assert.is(inCi.error.code, 1);
  assert.match(inCi.text, 'KUBEBUILDER_ASSETS');
});

test('eventually gives the first result, or the last failure', async () => {
  let attempts = 0;
  assert.is(await eventually(() => ++attempts > 2 && 'done'), 'done');
  assert.match(await failureOf(eventually(() => assert.ok(false, 'still wrong'), { timeoutMs: 20 })), 'still wrong');
  assert.match(await failureOf(eventually(() => false, { timeoutMs: 20 })), 'Still false after 20 ms');
});

test.run();
