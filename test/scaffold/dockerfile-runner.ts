// Runs a Dockerfile's steps in folders, for machines without a container engine.
import fs from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../support/project.js';
import { run, userEnvironment } from './tutorial-runner.js';

/** Gives the last stage: its working folder, its user and its entry point. */
export async function buildImage(context) {
  const linesOf = (file) =>
    fs
      .readFileSync(path.join(context, file), 'utf8')
      .split('\n')
      .filter((line) => /^[^#]/.test(line));
  const ignored = linesOf('.dockerignore').map((entry) => path.join(context, entry));
  const stages = new Map();
  let stage;

  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') stages.set(words[2], (stage = { root: temporaryFolder() }));
    else if (instruction === 'WORKDIR') fs.mkdirSync((stage.cwd = path.join(stage.root, words[0])));
    else if (instruction === 'RUN') await run(words.join(' '), { cwd: stage.cwd, env: userEnvironment() });
    else if (instruction === 'USER') stage.user = words[0];
    else if (instruction === 'ENTRYPOINT') stage.entryPoint = JSON.parse(words.join(' '));
    else if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') ? stages.get(words.shift().split('=')[1]).root : context;
      const target = words.pop();
      for (const source of words) {
        const destination = path.join(stage.cwd, target, target.endsWith('/') ? path.basename(source) : '');
        fs.cpSync(path.join(from, source), destination, { recursive: true, filter: (file) => !ignored.includes(file) });
      }
    } else throw new Error(`This runner does not know ${instruction}.`);
  }
  return stage;
}
