import fs from 'node:fs';
import * as assert from 'uvu/assert';
import { assertGolden } from '../support/golden.js';
import { suite } from '../support/suite.js';
import { read, sourceWith } from './read.js';

const test = suite('errors in TypeScript sources');

for (const name of ['bad-tags', 'bad-types', 'bad-syntax']) {
  test(name, () => {
    const source = fs.readFileSync(new URL(`fixtures/${name}.ts`, import.meta.url), 'utf8');
    const { resources, diagnostics } = read({ 'schemas/thing.ts': source });
    const blocks = diagnostics
      .toSorted((a, b) => a.line - b.line || a.column - b.column)
      .map(({ line, column, severity, code, message, hint }) =>
        [`${line}:${column} ${severity} ${code}: ${message}`, source.split('\n')[line - 1].trim(), hint].join('\n    '),
      );
    assert.equal(resources, []);
    assertGolden(new URL(`golden/${name}.txt`, import.meta.url), `${blocks.join('\n')}\n`);
  });
}

const levels = (count: number, first: string, next: (previous: string) => string) =>
  [
    `type T0 = ${first};`,
    ...Array.from({ length: count }, (_, i) => `type T${i + 1} = ${next(`T${i}`)};`),
    `interface Spec { value: T${count} }`,
  ].join('\n');

const TOO_LARGE: [string, string, RegExp][] = [
  ['fields that double', levels(40, 'string', (t) => `{ a: ${t}; b: ${t} }`), /limit of 100000 values/],
  ['template literals that double', levels(40, "'a' | 'b'", (t) => `\`\${${t}}\${${t}}\``), /limit of 10000 members/],
  ['text that doubles', levels(40, "'a'", (t) => `\`\${${t}}\${${t}}\``), /limit of 65536 characters/],
  ['tuples that double', levels(40, '[1]', (t) => `[...${t}, ...${t}]`), /limit of 10000 members/],
  [
    'intersections that double',
    levels(40, '{}', (t) => `${t} & ({ a${t}: 1 } | { b${t}: 1 })`),
    /limit of 10000 members/,
  ],
  ['deep nesting', levels(200, 'string', (t) => `{ a: ${t} }`), /limit of 100 levels/],
  ['a generic that grows', 'interface G<T> { next?: G<T[]> }\ntype Spec = G<string>;', /limit of 100 levels/],
  ['an alias without end', 'type A<T> = A<T[]>;\ntype Spec = A<string>;', /limit of 1000 aliases/],
  ['brackets', `type Spec = ${'('.repeat(20_000)}string${')'.repeat(20_000)};`, /nested too deeply/],
];

for (const [name, declarations, message] of TOO_LARGE) {
  test(`refuses ${name}`, () => {
    const { diagnostics } = read({ 'schemas/thing.ts': sourceWith(declarations) });
    assert.equal(
      diagnostics.map(({ code }) => code),
      ['type-too-large'],
    );
    assert.match(diagnostics[0].message, message);
  });
}

test('a rule that Pick leaves behind is a warning, which @allow turns off', () => {
  const codesWith = (tag: string) => {
    const declarations = `/** @rule self.a < self.b */ interface Range { a: number; b: number }
      /** ${tag} */ type Spec = Pick<Range, 'a'>;`;
    return read({ 'schemas/thing.ts': sourceWith(declarations) }).diagnostics.map(({ code }) => code);
  };
  assert.equal([codesWith(''), codesWith('@allow ignored-tag')], [['ignored-tag'], []]);
});

test.run();
