import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { CASES } from './cases.js';
import { BUNDLER, generate, NODENEXT, typeErrors } from './support.js';

const test = suite('generated code compiles');

const PRELUDE = `import * as api from './index.js';
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
export declare function same<A, B>(proof: Same<A, B>): void;
`;
const folderOf = (title: string) => title.replace(/\W+/g, '-');

test.before(async (context) => {
  context.files = {};
  for (const [title, { apis, probe }] of Object.entries(CASES)) {
    const files = { ...(await generate(...apis)), 'probe.ts': PRELUDE + probe };
    for (const [name, text] of Object.entries(files)) context.files[`${folderOf(title)}/${name}`] = text;
  }
  context.errors = typeErrors(context.files, NODENEXT);
});

for (const title of Object.keys(CASES)) {
  test(title, ({ errors }) => {
    assert.is(
      errors
        .split('\n')
        .filter((line) => line.startsWith(folderOf(title)))
        .join('\n'),
      '',
    );
  });
}

test('nothing else is wrong, with nodenext or with bundler', ({ errors, files }) => {
  assert.is(errors, '');
  assert.is(typeErrors(files, BUNDLER), '');
});

test('a wrong probe is noticed', () => {
  assert.match(
    typeErrors({ 'index.ts': 'export const a = 1;', 'probe.ts': `${PRELUDE}same<1, typeof api>(true);` }),
    /TS2345/,
  );
});

test('it has no `any`, and imports only public subpaths', ({ files }) => {
  for (const [name, text] of Object.entries<string>(files).filter(([file]) => !file.endsWith('probe.ts'))) {
    assert.not.match(text, /\bany\b/, name);
    for (const [, specifier] of text.matchAll(/(?:from |import\()'(.*?)'/g)) {
      assert.match(specifier, /^(\.\/[\w.-]+\.js|crdgen\/(runtime|validator|k8s\/\w+\/v\d))$/, name);
    }
  }
});

test.run();
