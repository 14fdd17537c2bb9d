import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { configSchema } from '../../generator/config/schema.js';
import { crdgen, readFiles, repositoryRoot } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('the docs');
const pages = {
  ...Object.fromEntries(
    Object.entries(readFiles(path.join(repositoryRoot, 'docs'))).map(([name, text]) => [`docs/${name}`, text]),
  ),
  'README.md': fs.readFileSync(path.join(repositoryRoot, 'README.md'), 'utf8'),
};

test('every diagnostic code has its line', () => {
  const source = Object.values(readFiles(path.join(repositoryRoot, 'generator'))).join('\n');
  const codes = new Set(
    [...source.matchAll(/(?:\b(?:error|warning|Refusal)\(\s*|\bcode: )'([a-z\d-]+)'/g)].map((match) => match[1]),
  );
  const text = pages['docs/reference/codes.md'];
  assert.ok(codes.size > 50);
  assert.equal(
    [...codes].filter((code) => !text.includes(`\n- \`${code}\``)),
    [],
  );
});

test('every command and flag is listed', () => {
  const help = (...command) => crdgen([...command, '--help'], { cwd: repositoryRoot }).stdout;
  const commands = [...help().matchAll(/^ {2}crdgen ([a-z]+)/gm)].map((match) => match[1]);
  const sections = pages['docs/reference/commands.md'].split(/^## /m);
  assert.ok(commands.includes('build'));
  for (const command of new Set(commands)) {
    const section = sections.find((text) => text.startsWith(`\`${command}\``));
    assert.ok(section, command);
    for (const [, flag] of help(command).matchAll(/^ +(?:-\w, )?(--[a-z-]+)/gm)) {
      if (flag !== '--help' && flag !== '--version') assert.ok(section.includes(flag), `${command} ${flag}`);
    }
  }
});

test('every setting is listed', () => {
  const settingsOf = (schema) => [
    ...Object.entries(schema?.properties ?? {}).flatMap(([name, child]) => [name, ...settingsOf(child)]),
    ...[schema?.items, schema?.additionalProperties].filter(Boolean).flatMap(settingsOf),
  ];
  const settings = settingsOf(configSchema);
  assert.ok(settings.includes('guardFinalizers'));
  assert.equal(
    settings.filter((name) => !pages['docs/reference/config.md'].includes(`\`${name}\``)),
    [],
  );
});

const withoutCodeBlocks = (text: string) => text.replace(/^ *```[^]*?^ *```/gm, '');

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(text: string): string[] {
  const slugs = [...withoutCodeBlocks(text).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

test('every link leads to a file, and to a heading if it names one', () => {
  const broken = [];
  for (const page of [...Object.keys(pages), 'examples/README.md']) {
    const from = path.join(repositoryRoot, page);
    const prose = withoutCodeBlocks(fs.readFileSync(from, 'utf8')).replace(/`[^`\n]*`/g, '');
    for (const [, link] of prose.matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const [file, anchor] = link.split('#');
      const target = file ? path.join(path.dirname(from), file) : from;
      const isFound = fs.existsSync(target) && (!anchor || anchorsOf(fs.readFileSync(target, 'utf8')).includes(anchor));
      if (!isFound) broken.push(`${page} links to ${link}`);
    }
  }
  assert.equal(broken, []);
});

test('the README links every page', () => {
  assert.equal(
    Object.keys(pages).filter((page) => page !== 'README.md' && !pages['README.md'].includes(`](${page})`)),
    [],
  );
});

test.run();
