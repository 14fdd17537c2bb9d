// Small inputs that would expand without end are refused by name, in a process with little memory.
import * as assert from 'uvu/assert';
import { crdgen, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { kindSource, schemaSource } from './support.js';

const test = suite('limits');
const levels = (make) => Array.from({ length: 60 }, (_, level) => make(level));
const withRule = (kind, rule) => schemaSource({ type: 'object', 'x-kubernetes-validations': [{ rule }] }, { kind });

const doublingDefinitions = Object.fromEntries([
  ...levels((i) => {
    const next = { $ref: `#/$defs/l${i + 1}` };
    return [`l${i}`, { type: 'object', properties: { a: next, b: next } }];
  }),
  ['l60', { type: 'string' }],
]);
const doublingTypes = `${levels((i) => `interface L${i} { a: L${i + 1}; b: L${i + 1} }\n`).join('')}type L60 = string;\n`;

const CASES: Record<string, [source: string, limit: RegExp]> = {
  'aliases.yaml': [
    `l0: &l0 [a]\n${levels((i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}]\n`).join('')}`,
    /limit of 1000000/,
  ],
  'nested.json': ['['.repeat(100_000) + ']'.repeat(100_000), /limit of 256/],
  'nested.yaml': [`${'- '.repeat(5000)}a\n`, /limit of 256/],
  'references.json': [
    schemaSource({ $ref: '#/$defs/l0' }, { kind: 'References' }, { $defs: doublingDefinitions }),
    /200,?000/,
  ],
  'types.ts': [kindSource('Types', 'L0') + doublingTypes, /[15]00,?000/],
  'long-rule.json': [withRule('Long', `'${'a'.repeat(200_000)}' != ''`), /100,?000/],
  'deep-rule.json': [withRule('Deep', `${'('.repeat(20_000)}true${')'.repeat(20_000)}`), /250/],
};

test('each is refused by its limit, at its file', () => {
  const cwd = temporaryFolder(Object.fromEntries(Object.entries(CASES).map(([file, [source]]) => [file, source])));
  const { status, stdout } = crdgen(['build', '.', '--format', 'json'], {
    cwd,
    env: { NODE_OPTIONS: '--max-old-space-size=512' },
  });
  assert.is(status, 1);
  for (const [file, [, limit]] of Object.entries(CASES)) {
    const messages = JSON.parse(stdout)
      .diagnostics.filter((found) => found.file === file)
      .map(({ message }) => message.slice(0, 300));
    assert.ok(
      messages.some((message) => limit.test(message)),
      `${file}: ${messages}`,
    );
  }
});

test.run();
