// The index example's database after a kill, and beside other users of it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import sqlite from 'node-sqlite3-wasm';
import * as assert from 'uvu/assert';
import { SqliteDatabase } from '../../examples/index/database.js';
import { repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('index lock');
const definition = { table: 'orders', columns: ['customer_id'], unique: false };

function demo() {
  const folder = temporaryFolder();
  const file = path.join(folder, 'shop.sqlite');
  const database = new SqliteDatabase(file, { isDemo: true });
  database.createIndex('kept', definition);
  return { folder, file, database };
}

test('a statement that was killed half written is rolled back, and its lock taken over', async () => {
  const { folder, file, database } = demo();
  const before = fs.readFileSync(file);
  // The journal is complete before the database's first page is written, so the kill comes just after that page.
  const script = `
    import fs from 'node:fs';
    import { SqliteDatabase } from '${pathToFileURL(path.join(repositoryRoot, 'dist/examples/index/database.js'))}';
    const [file, { writeSync }] = [process.argv[1], fs];
    fs.writeSync = (descriptor, ...rest) => {
      const written = writeSync(descriptor, ...rest);
      if (fs.fstatSync(descriptor).ino === fs.statSync(file).ino) process.kill(process.pid, 'SIGKILL');
      return written;
    };
    new SqliteDatabase(file).createIndex('torn', ${JSON.stringify(definition)});`;
  await once(spawn(process.execPath, ['--input-type=module', '-e', script, file], { stdio: 'inherit' }), 'close');
  assert.ok(fs.existsSync(`${file}.lock`));
  assert.not.ok(fs.readFileSync(file).equals(before));

  assert.equal(database.indexesStartingWith(''), ['kept']);
  assert.ok(fs.readFileSync(file).equals(before));
  assert.equal(fs.readdirSync(folder), ['shop.sqlite']);
});

test('a lock is kept unless its holder is known to be dead', () => {
  const { folder, file, database } = demo();
  const other = new sqlite.Database(file);
  other.exec('BEGIN EXCLUSIVE');
  assert.throws(() => database.dropIndex('kept'), /locked by another program/);
  other.exec('COMMIT');
  other.close();

  for (const owner of [`${process.ppid} ${hostname()}`, `${process.pid} elsewhere`]) {
    fs.writeFileSync(`${file}.lock`, owner);
    assert.throws(() => database.dropIndex('kept'), /locked by process/);
  }
  // As a container finds it when it was killed during a takeover.
  for (const name of ['lock', 'lock.takeover']) fs.writeFileSync(`${file}.${name}`, `${process.pid} ${hostname()}`);
  assert.equal(database.indexesStartingWith(''), ['kept']);
  assert.equal(fs.readdirSync(folder), ['shop.sqlite']);
});

test.run();
