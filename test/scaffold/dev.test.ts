// `crdgen dev` around an operator that only reports what the server answers it.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { dev } from '../../generator/dev/index.js';
import { kindSource } from '../build/support.js';
import { eventually } from '../support/cluster.js';
import { repositoryRoot, temporaryProject, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('dev mode');

const CONTROLLER = `import { defineController } from 'crdgen/runtime';
import { Apple } from '../generated/clients/example.com/v1/index.js';
export default defineController({ for: Apple, reconcile() {} });`;

const operatorNamed = (name) => `import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'crdgen/runtime';
import { Apple } from '../generated/clients/example.com/v1/index.js';
const apples = (await connect()).client(Apple);
let last;
for (let tries = 0; tries < 10_000; tries++) {
  const answer = await apples.list().then(() => 'allowed', ({ reason }) => reason);
  if (answer !== last && (last || answer === 'allowed')) appendFileSync('answers', '${name} ' + (last = answer) + '\\n');
  await sleep(10);
}`;

test('an operator runs until an edit, and keeps its permissions while it does', async () => {
  const cwd = temporaryProject({
    'crdgen.config.yaml': 'operator: {name: orchard}',
    'schemas/apple.ts': kindSource('Apple'),
    'controllers/apple.ts': CONTROLLER,
    'src/main.ts': operatorNamed('old'),
    answers: '',
  });
  fs.symlinkSync(path.join(repositoryRoot, 'node_modules/tsx'), path.join(cwd, 'node_modules/tsx'));
  const answers = () => fs.readFileSync(path.join(cwd, 'answers'), 'utf8');
  const events = [];
  const stop = new AbortController();
  const running = dev({ cwd, signal: stop.signal, onEvent: (event) => events.push(event) });
  try {
    await eventually(() => assert.match(answers(), 'old allowed', JSON.stringify(events)));
    assert.ok(fs.existsSync(path.join(cwd, 'webhooks')), 'the build has written a stub');
    assert.equal(
      events.map(({ type }) => type),
      ['diagnostics', 'started'],
    );
    writeFiles(cwd, { 'src/main.ts': operatorNamed('new') });
    await eventually(() => assert.match(answers(), 'new allowed', JSON.stringify(events)));
    assert.equal(answers().match(/^old .*/gm), ['old allowed']);
  } finally {
    stop.abort();
    await running;
  }
});

test.run();
