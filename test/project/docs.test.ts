import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { readFiles, repositoryRoot } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('the docs');
const pages = {
  ...Object.fromEntries(
    Object.entries(readFiles(path.join(repositoryRoot, 'docs'))).map(([name, text]) => [`docs/${name}`, text]),
  ),
  'README.md': fs.readFileSync(path.join(repositoryRoot, 'README.md'), 'utf8'),
};

test('every diagnostic code is explained', () => {
  const source = Object.values(readFiles(path.join(repositoryRoot, 'generator'))).join('\n');
  const codes = new Set(
    [...source.matchAll(/(?:\b(?:error|warning|Refusal)\(\s*|\bcode: )'([a-z\d-]+)'/g)].map((match) => match[1]),
  );
  const text = Object.values(pages).join('\n');
  assert.ok(codes.size > 50);
  assert.equal(
    [...codes].filter((code) => !text.includes(`\`${code}\``)),
    [],
  );
});

test('every link leads to a file, and the README links every page', () => {
  for (const [page, text] of Object.entries(pages)) {
    const prose = text.replace(/```[^]*?```|`[^`\n]*`/g, '');
    for (const [, target] of prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      assert.ok(fs.existsSync(path.join(repositoryRoot, path.dirname(page), target)), `${page} links to ${target}`);
    }
    if (page !== 'README.md') assert.match(pages['README.md'], `](${page})`);
  }
});

test.run();
