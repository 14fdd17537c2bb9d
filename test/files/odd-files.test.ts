// kubectl is the judge of which files can be applied, and of what they hold.
import { spawnSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as assert from 'uvu/assert';
import { parseDocuments } from '../../generator/files/documents.js';
import { appliedManifests } from '../../generator/files/manifests.js';
import { decodeText } from '../../generator/files/read.js';
import { findBinaries } from '../../lib/testing/index.js';
import { onDefaultServer, withBinaries } from '../support/cluster.js';
import { temporaryFolder } from '../support/project.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { ODD_FILES, slippedFile } from './odd-files.js';

const test = suite('odd files in kubectl');
const REFUSED = 'refused';

function readByUs(text: string, file: string) {
  const documents = [...appliedManifests(decodeText(Buffer.from(text), file), file)];
  const isBroken = ({ value, diagnostics }) => diagnostics.some((it) => it.severity === 'error') || !value.kind;
  return documents.some(isBroken) ? REFUSED : documents.map(({ value }: any) => value.spec);
}

/** One call reads them all: kubectl goes on after a broken file, and names it. */
async function disagreements(makers: ((name: string) => string)[]) {
  const files = Object.fromEntries(makers.map((make, i) => [`f${i}.${i % 2 ? 'yaml' : 'json'}`, make(`f${i}`)]));
  const { stdout, stderr } = spawnSync(
    path.join(await findBinaries(), 'kubectl'),
    ['label', '--local', '-f', '.', 'a=b', '-o', 'json'],
    { cwd: temporaryFolder(files), env: { KUBECONFIG: os.devNull }, encoding: 'utf8', maxBuffer: 1 << 28 },
  );
  const objects = parseDocuments(stdout, 'out.json').map(({ value }: any) => value);
  const refused = new Set(stderr.match(/\bf\d+\.(?:yaml|json)/g));
  assert.ok(objects.length > makers.length / 5 && refused.size > makers.length / 5, stderr);
  return Object.entries(files).flatMap(([file, text]) => {
    const own = objects.filter(({ metadata }) => metadata.name === path.parse(file).name);
    const kubectl = refused.has(file) ? REFUSED : own.map(({ spec }) => spec);
    const ours = readByUs(text, file);
    return isDeepStrictEqual(ours, kubectl)
      ? []
      : [JSON.stringify({ text: text.replace(/^api.*\n.*\n.*\n/, ''), kubectl, ours })];
  });
}

// Older releases of kubectl do not read a file as YAML once it has started like JSON.
const compare = onDefaultServer(withBinaries(test));

compare('hand-written files get the verdict and the values that kubectl gives', async () => {
  assert.is((await disagreements(ODD_FILES)).join('\n'), '');
});

compare('so do files with a slip of the hand', async () => {
  const random = new Random(Number(process.env.SEED ?? 1));
  const count = Number(process.env.FUZZ_ROUNDS ?? 1000);
  assert.is((await disagreements(random.list(count, count, () => slippedFile(random)))).join('\n'), '');
});

test('a refusal has its place and its cause', () => {
  const rows = [
    ['a: "b"\n\t\nc: d', '2:1 kubectl refuses a tab on this blank line'],
    ['a:\n-\tb', '2:2 kubectl refuses a tab after "-"'],
    ['a: [b, :8080]', '1:8 between brackets, kubectl refuses a value that starts with a colon'],
    ['a: [b?c]', '1:6 between brackets, kubectl does not take ? as text'],
    ['a: "\\\\ \\/"', '1:8 in YAML, kubectl does not know the escape \\/'],
    ['a: b # \x1b', '1:8 kubectl refuses the control character U+001B'],
    ['{"a": 1, // b\n"c": 2}', '1:10 kubectl does not take comments in JSON'],
    ['  a: 1\nb: 2', '2:1 kubectl ignores the rest of this document'],
  ];
  for (const [text, expected] of rows) {
    const [{ diagnostics }] = appliedManifests(text, 'a.yaml');
    assert.is(diagnostics.map(({ line, column, message }) => `${line}:${column} ${message}`).join(), expected);
  }
});

test.run();
