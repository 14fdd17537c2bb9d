// Which conversions a build wires, and what it says of them.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { readFiles, temporaryProject, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('linking versions');
const CONFIG = { 'crdgen.config.yaml': 'operator: { name: shop }' };

const kind = (version, fields, tags = '') => ({
  [`schemas/${version}.ts`]: `/** @crd example.com/${version} @conversion webhook ${tags} */
    export interface Lamp { spec: { ${fields} } }`,
});
const fileOf = (version) => `webhooks/example.com/${version}/lamp.conversion.ts`;
const conversion = (own, other, handler = '({ spec }) => ({ spec: { ...spec, x: 1 } })') => ({
  [fileOf(own)]: `import { defineConversion } from 'crdgen/runtime';
    import { Lamp as Own } from '../../../generated/clients/example.com/${own}/index.js';
    import * as other from '../../../generated/clients/example.com/${other}/lamp.client.js';
    const handler = ${handler};
    export default defineConversion({ for: Own, storage: other.Lamp, toStorage: handler, fromStorage: handler });`,
});

async function built(cwd, files = {}) {
  writeFiles(cwd, files);
  const { ok, diagnostics } = await build({ cwd });
  assert.ok(ok, JSON.stringify(diagnostics));
  const wiring = fs.readFileSync(path.join(cwd, 'generated/webhooks/index.ts'), 'utf8');
  return {
    wired: [...wiring.matchAll(/(\w+)\/lamp\.conversion/g)].map((match) => match[1]),
    files: Object.keys(readFiles(path.join(cwd, 'webhooks'))).filter((file) => file.includes('conversion')).length,
    codes: diagnostics.map(({ code }) => code),
    text: diagnostics.map(({ message, hint }) => `${message}. ${hint}`).join('\n'),
    passesCheck: (await build({ cwd, check: true })).ok,
  };
}

test('keeps written conversions when the storage version moves, and chains a third version', async () => {
  const cwd = temporaryProject({ ...CONFIG, ...conversion('v2', 'v1') });
  const linked = { wired: ['v2'], files: 1, codes: [], text: '', passesCheck: true };
  assert.equal(await built(cwd, { ...kind('v1', 'a: string', '@storage'), ...kind('v2', 'b: string') }), linked);
  assert.equal(await built(cwd, { ...kind('v1', 'a: string'), ...kind('v2', 'b: string', '@storage') }), linked);

  const third = await built(cwd, kind('v3', 'c: string'));
  assert.equal([third.wired, third.codes, third.passesCheck], [['v2', 'v3'], ['conversion-unwritten'], false]);
  assert.match(third.text, 'between v3 and v2 has not been written');
  assert.equal(await built(cwd), third);

  const moved = { ...kind('v2', 'b: string'), ...kind('v3', 'c: string', '@storage'), ...conversion('v3', 'v2') };
  assert.equal(await built(cwd, moved), { ...linked, wired: ['v2', 'v3'], files: 2 });

  fs.rmSync(path.join(cwd, 'schemas/v1.ts'));
  const retired = await built(cwd);
  assert.equal([retired.wired, retired.codes, retired.passesCheck], [['v3'], ['conversion-unused'], true]);
});

test('prefers a written conversion to a stub that throws, and says when a needed one names a version that is gone', async () => {
  const cwd = temporaryProject({
    ...{ ...CONFIG, ...kind('v1', 'a: string'), ...kind('v2', 'b: string', '@storage') },
    ...{ ...conversion('v2', 'v1'), ...conversion('v1', 'v2', "() => { throw new Error('no'); }") },
  });
  const both = await built(cwd);
  assert.equal([both.wired, both.codes, both.passesCheck], [['v2'], ['conversion-unused'], true]);

  for (const file of ['schemas/v1.ts', fileOf('v1')]) fs.rmSync(path.join(cwd, file));
  const cut = await built(cwd, { ...kind('v3', 'c: string'), ...conversion('v3', 'v1') });
  assert.equal([cut.codes, cut.passesCheck], [['conversion-unused', 'conversion-unwritten'], false]);
  assert.match(cut.text, 'Rewrite it to link v3 and v2');
});

test('notices when the schemas outgrow a pass-through', async () => {
  const cwd = temporaryProject({ ...CONFIG, ...kind('v1', 'a: string', '@storage'), ...kind('v2', 'a: string') });
  assert.equal((await built(cwd)).codes, []);
  const grown = await built(cwd, kind('v2', 'a: string; b?: string'));
  assert.equal([grown.codes, grown.passesCheck], [['conversion-outgrown'], false]);
  assert.match(grown.text, 'passes v2 on as it is, but v1 cannot hold its spec.b');

  for (const handler of ['({ spec }) => ({ spec })', 'function (o) { return { ...o } as any; }']) {
    assert.equal((await built(cwd, conversion('v2', 'v1', handler))).codes, ['conversion-outgrown'], handler);
  }
});

test('notices a controller for a version that is not served', async () => {
  const cwd = temporaryProject({
    ...{ ...CONFIG, ...kind('v1', 'a: string', '@served false'), ...kind('v2', 'a: string', '@storage') },
    'controllers/lamp.ts': `import { defineController } from 'crdgen/runtime';
      import { Lamp } from '../generated/clients/example.com/v1/index.js';
      export default defineController({ for: Lamp, reconcile() {} });`,
  });
  const { codes, text, passesCheck } = await built(cwd);
  assert.equal([codes, passesCheck], [['version-not-served'], false]);
  assert.match(text, 'Import the kind from v2');
});

test.run();
