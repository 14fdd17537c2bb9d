// fixtures/project is an operator as commit 267007d built it. Never rebuild or edit it: it stands for users' projects.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import * as assert from 'uvu/assert';
import { clusterSuite, eventually } from '../support/cluster.js';
import { crdgen, readFiles, repositoryRoot, temporaryProject } from '../support/project.js';

// Each has its own control plane, so that the second is not answered by the first's CRDs or webhooks.
const untouched = clusterSuite('a project of the first release');
const rebuilt = clusterSuite('a project of the first release, rebuilt');
const released = readFiles(path.join(repositoryRoot, 'test/released/fixtures/project'));
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');

function compile(project: string) {
  const { status, stdout } = spawnSync(
    process.execPath,
    [tsc, '--noEmit', 'false', '--rootDir', '.', '--outDir', 'dist'],
    {
      cwd: project,
      encoding: 'utf8',
    },
  );
  assert.is(status, 0, stdout);
}

/** Runs the project's own entry point, and uses each of its parts through the API server. */
async function assertWorks(plane, project: string, name: string) {
  compile(project);
  const { webhooks } = await import(pathToFileURL(path.join(project, 'dist/generated/operator.js')).href);
  await plane.installCrds(path.join(project, 'generated/crds'));
  const env = { ...process.env, ...(await plane.routeWebhooks(webhooks)), KUBECONFIG: plane.kubeconfig };
  const operator = spawn(process.execPath, ['dist/src/main.js'], {
    cwd: project,
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = once(operator, 'exit');
  const url = (version: string, rest: string) => `/apis/hello.example.com/${version}/namespaces/default/${rest}`;
  const create = (version: string, kind: string, spec: object, query = '') =>
    plane.request('POST', url(version, `${kind.toLowerCase()}s${query}`), {
      apiVersion: `hello.example.com/${version}`,
      kind,
      metadata: { name },
      spec,
    });

  try {
    await eventually(async () => {
      const { body } = await create('v1', 'Greeting', { message: 'HELLO' }, '?dryRun=All');
      assert.match(body.message, 'spec.message: must not shout');
    });
    await eventually(async () => assert.is((await create('v2', 'Greeting', { text: 'hi' })).status, 201));
    await eventually(async () => {
      const { body } = await plane.request('GET', url('v1', `greetings/${name}`));
      assert.equal(body.spec, { message: 'hi', times: 2 });
      assert.equal(body.metadata.labels, { greeted: 'yes' });
      assert.is(body.status.conditions[0].status, 'True');
    });
    assert.is(await plane.kubectl(['get', 'configmap', name, '-o', 'jsonpath={.data.text}']), 'hi hi');
    assert.is((await create('v1', 'Audience', { size: 0 })).status, 422);
    assert.equal((await create('v1', 'Audience', {})).body.spec, { size: 10 });
  } finally {
    operator.kill();
    await ended;
  }
}

untouched('compiles and runs untouched', ({ plane }) => assertWorks(plane, temporaryProject(released), 'untouched'));

rebuilt("compiles and runs after a rebuild, which keeps the user's files", async ({ plane }) => {
  const project = temporaryProject(released);
  const { status, stdout, stderr } = crdgen(['build'], { cwd: project });
  assert.is(status, 0, stdout + stderr);
  for (const folder of ['schemas', 'controllers', 'webhooks']) {
    for (const [file, text] of Object.entries(readFiles(path.join(project, folder)))) {
      assert.is(text, released[path.join(folder, file)], file);
    }
  }
  assert.is(crdgen(['build', '--check'], { cwd: project }).status, 0);
  await assertWorks(plane, project, 'rebuilt');
});

rebuilt('its record still tells a build which files to remove', () => {
  const { 'schemas/hello.example.com/audience.yaml': _, ...rest } = released;
  const project = temporaryProject({ ...rest, 'generated/notes.txt': 'mine' });
  assert.is(crdgen(['build'], { cwd: project }).status, 0);
  const generated = readFiles(path.join(project, 'generated'));
  assert.equal(
    Object.keys(generated).filter((file) => file.includes('audience')),
    [],
  );
  assert.is(generated['notes.txt'], 'mine');
});

untouched.run();
rebuilt.run();
