// Files as people write them by hand, for which kubectl's verdict is not obvious.
import type { Random } from '../support/random.js';

const head = (name: string) => `apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: ${name}}\n`;
const json = (name: string, spec = '1') =>
  `{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "${name}"},\n"spec": ${spec}}\n`;

/** Each follows `spec:`. */
const SPECS = [
  // Brackets and quotes.
  ...[' [\na,\nb\n]', ' {\na: 1\n}', ' "a\nb"', " 'a\n\nb'", ' "x"#c', ' [a]#c', ' [a,]', ' [a,,b]', ' [,]', ' {a}'],
  ...[
    ' [:8080]',
    ' [a, :b]',
    ' {a: :b}',
    ' [":8080"]',
    ' :8080',
    '\n- :8080',
    ' [a:b]',
    ' [::1]',
    ' {"a":b}',
    ' {a:b}',
  ],
  ...[' [http://a.example/b?x=1]', ' [http://a.example/b]', ' {a: b?}', ' {a?: b}', ' a?b', ' ["a?"]', ' [a ? b]'],
  ...[
    ' [-f, -]',
    ' [-, -]',
    ' {a: -}',
    ' [- a]',
    ' [--]',
    ' [a: b]',
    ' [a#b]',
    ' [a #b\n]',
    ' [*]',
    ' [@a]',
    ' [a[0]]',
  ],
  ...[
    ' {a:}',
    ' {a: b:}',
    ' {a: 1,\n} b: 2',
    ' "a\n" b: 2',
    ' [a:, b]',
    ' [: a]',
    ' [{a: b}: c]',
    ' {a: ?b}',
    ' {a:, b: 1}',
    ' {a: }',
    ' {"a":}',
    ' [${A}]',
    '\n  - [a]\n  - b?\n  - :c',
    ' [!!str a?]',
    ' [[a?]]',
  ],
  // Escapes and characters.
  ...[' "a\\/b"', ' "a\\\\/b"', " 'a\\/b'", ' a\\/b"', ' "it\\\'s"', ' "\\d"', ' "\\e\\_\\N\\ \\0"', ' "\\x41\\u00e9"'],
  ...[' "\\ud83d\\ude00"', ' "\\U0001F600"', ' "\\U00110000"', ' "a\\\n  b"', ' |\n  "a\\/b"', ' 😀', ' a\xa0b'],
  ...['\x1b', '\x7f', '\x9b', '\x0c', '\ufeff', '\uffff', '\u2028', '\x85'].flatMap((odd) =>
    odd === '\x85' ? [` a${odd}b`] : [` a${odd}b`, ` "a${odd}b"`, ` a # b${odd}c`, ` |\n  a${odd}b`],
  ),
  // Tabs.
  ...[
    '\ta',
    ' a\t',
    ' a\tb',
    ' a\t# c',
    '\t\n  a: 1',
    '\n\ta: 1',
    '\n  \ta: 1',
    '\n-\ta',
    '\n- \ta',
    '\n- -\ta',
    '\n-\t\n  a',
  ],
  ...['a', '"a"', '[a]', '', 'a # c', '|\n  a', '\n  a: b', '\n  - a', '\n  - a: b', '&x a'].flatMap((value) =>
    ['\t', ' \t', '  \t', '   \t', '     \t', '\t# c', '   \t# c'].map((line) => ` ${value}\n${line}\nstatus: 1`),
  ),
  ...[
    ' [\n\ta,\n\tb,\n]',
    ' [\n\ta\n\t]',
    ' [\n\t"a"\n\t]',
    ' "a\n\tb"',
    ' a\n \tb',
    ' a\n  -\tb',
    ' |\n  \ta',
    ' |2\n  \ta',
  ],
  ...[
    ' |\n  a\n  \tb',
    ' |\n\n  \n  -\ta',
    ' |\t# c\n  a',
    '\n  a\t: 1',
    '\n  ?\ta\n  : b',
    '\n  ? a\n  :\tb',
    '\n \ta',
  ],
  // Anchors, tags, keys and blocks.
  ...[
    ' &a.b 1',
    ' &a/b {}',
    ' &a-b_1 1',
    ' &é 1',
    ' [&a 1, *a]',
    ' *a',
    ' !!int a',
    ' !!int 1.5',
    ' !!int 0xe',
    ' !!float 1',
  ],
  ...[
    ' !!bool 1',
    ' !!bool yes',
    ' !!null a',
    ' !!binary a',
    ' !!binary |\n  aG\n  k=',
    ' !Ref a',
    ' !!str',
    ' !!map {}',
  ],
  ...[1020, 1030].map((length) => `\n  ${'k'.repeat(length)}: 1`),
  ...[
    '\n  ~: 1',
    '\n  [a]: 1',
    '\n  a: 1\n  a: 2',
    '\n  a : 1',
    '\n  a:1',
    ' a: b',
    ' a:',
    ' - a',
    ' %a',
    ' `a`',
    ' "a" b',
    ' -',
  ],
  ...[
    ' >\n  a\n\n   b\n  c',
    ' |+\n  a\n\n',
    ' |\n    \n  a',
    ' |\n    a\n  # c',
    ' |0\n a',
    ' | a',
    '\n  a: 1\n b: 2',
    ' 1\n}',
  ],
  // The end of a document.
  ...[
    ' 1\n...',
    ' 1\n... # c',
    ' 1\n...\nstatus: 1',
    ' |\n  a\n  ---\n  b',
    ' 1\n---',
    ' 1\n--- # c',
    ' 1\n---#c',
    ' 1\n----',
  ],
];

/** Each makes a whole file, whose objects have the name that it is given. */
export const ODD_FILES: ((name: string) => string)[] = [
  ...SPECS.map((spec) => (name: string) => `${head(name)}spec:${spec}\n`),
  ...[
    '\t\n',
    '\t# c\n',
    '\ufeff',
    '---\n',
    '# c\n---\n\ufeff',
    '%YAML 1.1\n---\n',
    '%YAML 1.2\n---\n',
    '--- !a\n',
    '// c\n',
  ].map((start) => (name: string) => start + head(name)),
  (name) => head(name).replace(/^(?=.)/gm, '  '),
  (name) => `${head(name).replace(/^(?=.)/gm, '  ')}spec: 1\n`,
  (name) => `{apiVersion: example.com/v1, kind: Thing,\n\tmetadata: {name: ${name}}, spec: http://a}`,
  ...[
    '[1,]',
    '"a\\/b"',
    '["a\\/b",]',
    '"\\ud83d\\ude00"',
    '"\x7f"',
    '"\x1b"',
    '"a\tb"',
    "'a'",
    '01',
    '1 # c\n',
    '[1 2]',
    '\n\t1',
  ]
    .concat('// c\n1, "a": 2, // d\n"b": 3', '"a" /* c */', '"a" // c\n', '"// c"', '{"a": 1, "a": 2}')
    .map((spec) => (name: string) => json(name, spec)),
  (name) => `// c\n${json(name)}`,
  (name) => `# c\n${json(name)}`,
  (name) => `${json(name)}// c\n`,
  (name) => `${json(name)}# c\n`,
  (name) => `---\n${json(name, '"a\\/b"')}`,
  (name) => json(name).repeat(3),
  (name) => json(name) + json(name, '[1,]'),
  (name) => json(name).repeat(2) + json(name, '[1,]'),
  (name) => [json(name), json(name), head(name)].join('---\n'),
  // Lists.
  (name) => `{"apiVersion": "v1", "kind": "List", "items": [${json(name)}]}`,
  (name) => `apiVersion: example.com/v1\nkind: ThingList\nitems:\n- metadata: {name: ${name}}\n  spec: 1\n`,
  (name) => `apiVersion: v1\nkind: List\nitems:\n---\n${head(name)}`,
  (name) => `${head(name)}items: [a]\n`,
  (name) => `${head('outer')}items: [${json(name)}]\n`,
];

const ORDINARY = `spec:
  a: one two
  b: "text" # note
  c:
  - x
  - k: [p, 'q', {r: s}]
    l: |
      line
      more

  d: {e: 1,
    f: g}
`;

/** An ordinary file after a slip or two of the hand. */
export function slippedFile(random: Random): (name: string) => string {
  let text = ORDINARY;
  for (let slips = random.integer(1, 2); slips > 0; slips--) {
    const at = random.integer(6, text.length - 1);
    const typed = random.pick([...'\t\t\t  \n?:-#,"\'[]{}\\', '\n\t', '\n  \t', '']);
    text = text.slice(0, at) + typed + text.slice(typed ? at : at + 1);
  }
  // The known differences: we refuse `[?a]`, which is a map to kubectl, and `|#`.
  if (/[[{,]\s*\?|\|#/.test(text)) return slippedFile(random);
  return (name) => head(name) + text;
}
