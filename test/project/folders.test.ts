import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { repositoryRoot } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('the folders');

test('each top folder of generator/ and lib/ has a README.md that opens with what belongs there', () => {
  for (const half of ['generator', 'lib']) {
    const entries = fs.readdirSync(path.join(repositoryRoot, half), { withFileTypes: true });
    for (const { name } of entries.filter((entry) => entry.isDirectory())) {
      const readme = path.join(repositoryRoot, half, name, 'README.md');
      assert.ok(fs.existsSync(readme), `${half}/${name} needs a README.md`);
      const [title, paragraph = ''] = fs.readFileSync(readme, 'utf8').split(/\r?\n\r?\n/);
      assert.is(title, `# ${half}/${name}`);
      assert.ok(paragraph.split(/\s+/).length >= 15, `${half}/${name}/README.md needs a paragraph`);
    }
  }
});

test.run();
