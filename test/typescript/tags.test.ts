import fs from 'node:fs';
import * as assert from 'uvu/assert';
import { parseDoc } from '../../generator/sources/typescript/tags/parse.js';
import { TAG_TABLE, usageOf } from '../../generator/sources/typescript/tags/table.js';
import { cloneJson } from '../../lib/core/json.js';
import { assertGolden } from '../support/golden.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('tags');

const commentOf = (lines: string[]) =>
  lines.length === 1 ? `/** ${lines[0]} */` : `/**\n * ${lines.join('\n * ')}\n */`;
const parse = (...lines: string[]) => parseDoc([{ text: commentOf(lines), at: { file: 'a.ts', line: 1, column: 1 } }]);
const rules = (...list) => ({ 'x-kubernetes-validations': list });

const KEYWORDS: [lines: string[], keywords: object, description?: string][] = [
  [['The size. @minimum -1.5 @maximum "9"'], { minimum: -1.5, maximum: 9 }, 'The size.'],
  [['@maximum 9223372036854775807'], { maximum: 9223372036854775807n }],
  [['Runs @daily, mails a@b.c and has a `x @minimum 1`.'], {}, 'Runs @daily, mails a@b.c and has a `x @minimum 1`.'],
  [['Every *\\/5 minutes.', '', '  Indented.'], {}, 'Every */5 minutes.\n\n  Indented.'],
  [['```', '@minimum 1', '```', '@maximum 2'], { maximum: 2 }, '```\n@minimum 1\n```'],
  [['Text.', '@see other', 'and more', '@internal @minLength 1', '@madeUpByOthers'], { minLength: 1 }, 'Text.'],
  [['@minimum 1', 'Prose after a short tag.'], { minimum: 1 }, 'Prose after a short tag.'],
  [['Ignored.', '@description "Two\\nlines"'], {}, 'Two\nlines'],
  [['@pattern ^\\d+ @x\\.y$'], { pattern: '^\\d+ @x\\.y$' }],
  [['@pattern "^a*\\/ $"'], { pattern: '^a*/ $' }],
  [['@rule "a" in self && "b" in self'], rules({ rule: '"a" in self && "b" in self' })],
  [["@rule !self.contains(' @default x')"], rules({ rule: "!self.contains(' @default x')" })],
  [['@rule self.a // why', '&& self.b'], rules({ rule: 'self.a // why\n&& self.b' })],
  [
    ['@rule self.a <', '  self.b', '@message too', 'big', '@reason FieldValueForbidden @fieldPath .a', '@rule true'],
    rules(
      { rule: 'self.a < self.b', message: 'too big', reason: 'FieldValueForbidden', fieldPath: '.a' },
      { rule: 'true' },
    ),
  ],
  [
    ['@exactlyOneOf a, b "c d"', '  e', '@exactlyOneOf f g'],
    {
      'x-exactly-one-of': [
        ['a', 'b', 'c d', 'e'],
        ['f', 'g'],
      ],
    },
  ],
  [
    ['@schema {', '"title": "a @minimum } b"', '} @minItems 1'],
    { 'x-schema': { title: 'a @minimum } b' }, minItems: 1 },
  ],
  [['@printColumn "How Many" priority=1'], { 'x-print-column': { name: 'How Many', priority: 1 } }],
  [['@deprecated @immutable'], { deprecated: true, 'x-immutable': true }],
  [['@not {"enum": [1]} @uniqueItems false'], { not: { enum: [1] } }],
  [['@category Helpers', '@const'], {}],
];

test('comments of fields give keywords and a description', () => {
  for (const [lines, keywords, description] of KEYWORDS) {
    const doc = parse(...lines);
    assert.equal([cloneJson(doc.keywords), doc.description, doc.diagnostics], [keywords, description, []], lines[0]);
  }
});

test('comments of resources give a header', () => {
  const { header, diagnostics } = parse(
    '@crd example.com/v1 @kind Db @scope cluster @shortName d db @storage @served false',
    '@printColumn Ready .status.conditions[?(@.type=="Ready")].status type=string description="Is it @ready now"',
    '@printColumn "A B" ".spec[\'a b\']"',
    '@scale .spec.n .status.n .status.selector',
    '@label a=b @annotation example.com/note=two words',
    '@deprecated use v2,',
    'please',
  );
  assert.equal(diagnostics, []);
  assert.equal(header, {
    apiVersion: 'example.com/v1',
    kind: 'Db',
    scope: 'Cluster',
    shortNames: ['d', 'db'],
    storage: true,
    served: false,
    printColumns: [
      {
        name: 'Ready',
        jsonPath: '.status.conditions[?(@.type=="Ready")].status',
        type: 'string',
        description: 'Is it @ready now',
      },
      { name: 'A B', jsonPath: ".spec['a b']" },
    ],
    scale: { specReplicasPath: '.spec.n', statusReplicasPath: '.status.n', labelSelectorPath: '.status.selector' },
    labels: { a: 'b' },
    annotations: { 'example.com/note': 'two words' },
    deprecated: 'use v2, please',
  });
});

test('random comments never throw, and each diagnostic points at a tag', () => {
  const names = TAG_TABLE.flatMap(({ tags }) => tags.map(({ name }) => ` @${name} `));
  const pieces = [
    ...'"\\{}[],=`@:*\'\t\u2028😀',
    '\n * ',
    '\n * ',
    ' ',
    '```',
    '1',
    '1e999',
    '-',
    'a/v1',
    'true',
    '{"a":',
    '__proto__',
  ];
  const random = new Random(1);
  let diagnosed = 0;
  for (let round = 0; round < 10_000; round++) {
    const body = random.list(1, 14, () => random.pick(random.chance(0.25) ? names : pieces)).join('');
    const text = `/** ${body.replaceAll('*/', '')} */`;
    for (const { line, column } of parseDoc([{ text, at: { file: 'a.ts', line: 1, column: 1 } }]).diagnostics) {
      assert.is(text.split('\n')[line - 1][column - 1], '@', text);
      diagnosed++;
    }
  }
  assert.ok(diagnosed > 1000);
});

test('the reference page lists the table', () => {
  const page = new URL('../../docs/reference/tags.md', import.meta.url);
  const sections = TAG_TABLE.map(({ title, tags }) => {
    const rows = tags.map((tag) => {
      const on = tag.fits ? `${{ array: 'list' }[tag.fits] ?? tag.fits}s` : '';
      const notes = [on && `On ${on}.`, tag.freeText && 'Free text.', tag.repeats && 'Repeats.'].filter(Boolean);
      return `| \`${usageOf(tag).replaceAll('|', '\\|')}\` | ${tag.summary} | ${notes.join(' ')} |`;
    });
    return `## ${title}\n\n| Tag | Meaning | Notes |\n|---|---|---|\n${rows.join('\n')}\n\n`;
  });
  const current = fs
    .readFileSync(page, 'utf8')
    .replace(/^## Resource\n[^]*(?=^## What can be allowed)/m, () => sections.join(''));
  assert.ok(current.includes(sections[0]));
  assertGolden(page, current);
});

test.run();
