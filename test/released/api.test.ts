// What was released stays. If this fails, mend the product: additions pass without a change to fixtures/.
import fs from 'node:fs';
import * as assert from 'uvu/assert';
import { launcher } from '../support/project.js';
import { suite } from '../support/suite.js';
import { apiBreaks, releasedValues } from './api.js';
import { commandBreaks, factsOfHelp, readCommands } from './commands.js';

const test = suite('the released API');
const commands = JSON.parse(fs.readFileSync(new URL('fixtures/commands.json', import.meta.url), 'utf8'));

/** The breaks, had the release declared each second text in place of the first. */
const breaksIfReleased = (...edits: [string, string][]) =>
  apiBreaks((file, text) => {
    if (!file.endsWith('fixtures/api.d.ts')) return text;
    for (const [from, to] of edits) {
      assert.ok(text.includes(from), `the snapshot has no ${from}`);
      text = text.replace(from, to);
    }
    return text;
  });

test('no export has been removed or narrowed', () => {
  assert.equal(apiBreaks(), []);
});

test('each released value is there when its module is loaded', async () => {
  const values = releasedValues();
  assert.ok(values.length > 80);
  for (const { module, name } of values) assert.ok((await import(module))[name], `${module} ${name}`);
});

test('no command, flag or choice has been removed', () => {
  assert.equal(commandBreaks(commands, readCommands(launcher, Object.keys(commands))), []);
});

test('the guard notices a removed export and a removed field of a built-in kind', () => {
  const breaks = apiBreaks((file, text) =>
    file.includes('/dist/') ? text.replace(/\bfreePort\b/g, 'renamed').replace('holderIdentity?', 'holder?') : text,
  );
  assert.ok(breaks.includes('crdgen/testing freePort is gone'));
  assert.ok(breaks.includes('crdgen/k8s/coordination/v1 LeaseSpec.holderIdentity is gone'));
});

test('the guard notices narrowed parameters, lost and newly required options, and wider results', () => {
  const breaks = breaksIfReleased(
    ['replicas: number, options', 'replicas: number | symbol, options'],
    ['interface EventuallyOptions {', 'interface EventuallyOptions { patience?: number;'],
    ['interface ObjectKey { name: string;', 'interface ObjectKey {'],
    ['freePort(): Promise<number>', 'freePort(): Promise<80>'],
    ['recordEvent(type: EventType', "recordEvent(type: EventType | 'Odd'"],
  ).join('\n');
  assert.match(breaks, 'Client.scale(replicas): number | symbol became number');
  assert.match(breaks, /eventually\(\w+\)\.patience is gone/);
  assert.match(breaks, '.name is new and required');
  assert.match(breaks, 'freePort(): 80 became number');
  assert.match(breaks, /defineController\(definition\)\.reconcile\(context\)\.recordEvent\(type\)/);
});

test('the guard lets new exports, options, members and choices pass', () => {
  const additions: [string, string][] = [
    ["export { freePort } from 'inner/runtime/testing/ports';", ''],
    ['pageSize?: number | undefined;', ''],
    ['readonly server: string;', ''],
    ['recordEvent(type: EventType, reason: string, message: string): void;', ''],
    ['getScale(target: Target<R>, options?: CallOptions)', 'getScale(target: Target<R>)'],
    ["'ADDED' | 'MODIFIED' | 'DELETED'", "'ADDED' | 'MODIFIED'"],
  ];
  assert.equal(breaksIfReleased(...additions), []);
});

test('the guard notices a removed flag, choice or command and a newly required flag, but no other addition', () => {
  const build = (...lines: string[]) => ({ build: factsOfHelp(`Options:\n${lines.join('\n')}`) });
  const [out, format] = ['  -o, --out  Where  [string]', '      --format  How\n         [choices: "text", "json"]'];
  const released = build(out, format);
  assert.equal(commandBreaks(released, build(format)), ['build --out is gone', 'build -o=--out is gone']);
  assert.equal(commandBreaks(released, build(out, format.replace(', "json"', ''))), ['build --format=json is gone']);
  assert.equal(commandBreaks(released, build(`${out} [required]`, format)), ['build --out is now required']);
  assert.equal(commandBreaks(released, {}), ['build is gone']);
  assert.equal(commandBreaks(released, build(out, '      --new  [boolean]', format.replace(']', ', "xml"]'))), []);
});

test.run();
