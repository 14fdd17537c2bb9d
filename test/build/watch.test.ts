import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { watch } from '../../generator/index.js';
import { readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { buildFiles, kindSource, schemaSource } from './support.js';

const test = suite('watch');

test('follows edits, imports, references, new folders and the config, and outlives errors', async () => {
  const files: Record<string, string> = {
    'schemas/apple.ts': `import type { Size } from '../shared/size.js';\n${kindSource('Apple', '{ size: Size }')}`,
    'schemas/thing.json': schemaSource({ $ref: '../shared/spec.json' }),
    'shared/spec.json': '{"type": "object", "properties": {"a": {"type": "string"}}}',
  };
  const cwd = temporaryFolder(files);
  const results = watch({ cwd, signal: AbortSignal.timeout(120_000) });

  /** One save may cause several builds, so this waits for the one that `isWanted`. */
  const until = async (isWanted) => {
    for (let next = await results.next(); !next.done; next = await results.next()) if (isWanted(next.value)) return;
    assert.unreachable('no build came');
  };
  const edit = async (changes) => {
    writeFiles(cwd, changes);
    const { output } = await buildFiles(Object.assign(files, changes));
    await until(({ ok }) => ok && JSON.stringify(readFiles(path.join(cwd, 'generated'))) === JSON.stringify(output));
  };

  await until(({ diagnostics }) => /size\.js/.test(diagnostics[0]?.message));
  await edit({ 'shared/size.ts': 'export type Size = number;' });
  await edit({ 'shared/size.ts': 'export type Size = string;' });
  await edit({ 'shared/spec.json': '{"type": "object", "properties": {"b": {"type": "string"}}}' });
  await edit({ 'schemas/new/deep/berry.ts': kindSource('Berry') });

  // Editors save by replacing the file, which must not end the watch on it.
  writeFiles(cwd, { 'shared/draft': '{' });
  fs.renameSync(path.join(cwd, 'shared/draft'), path.join(cwd, 'shared/spec.json'));
  await until(({ ok }) => !ok);
  await edit({ 'shared/spec.json': '{"type": "object", "properties": {"c": {"type": "string"}}}' });

  writeFiles(cwd, { 'crdgen.config.yaml': 'outputz: {}' });
  await until(({ diagnostics }) => diagnostics[0]?.code === 'invalid-config');
  await edit({ 'crdgen.config.yaml': 'outputs: {docs: false}' });

  fs.rmSync(path.join(cwd, 'schemas'), { recursive: true });
  await until(({ diagnostics }) => diagnostics[0]?.code === 'unreadable-input');
  await edit(files);
  await edit({ 'schemas/new/deep/berry.ts': kindSource('Cherry') });
  await results.return(undefined);
});

test('a stub that the build wrote is no change, until it is edited', async () => {
  const config = 'operator: {name: orchard, webhooks: {example.com/v1/Apple: {validating: true}}}';
  const cwd = temporaryFolder({ 'crdgen.config.yaml': config, 'schemas/apple.ts': kindSource('Apple') });
  // A file that is saved in the millisecond in which a build starts counts as changed.
  await sleep(20);
  const results = watch({ cwd, signal: AbortSignal.timeout(120_000) });
  try {
    const { stubs, diagnostics } = (await results.next()).value;
    assert.is(stubs.length, 1, JSON.stringify(diagnostics));

    const second = results.next();
    assert.is(await Promise.race([second, sleep(1000, 'no build')]), 'no build');
    fs.appendFileSync(stubs[0], '// Mine.\n');
    assert.ok((await second).value.ok);
  } finally {
    await results.return(undefined);
  }
});

test.run();
