// The index example. These share the control plane of examples.test.ts.
import path from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import * as assert from 'uvu/assert';
import { indexController } from '../../examples/index/controller.js';
import { SqliteDatabase } from '../../examples/index/database.js';
import { Index } from '../../generated/clients/database.example.com/v1/index.js';
import { findCondition } from '../../lib/runtime/index.js';
import { eventually } from '../support/cluster.js';
import { temporaryFolder } from '../support/project.js';
import { runExample } from './operator-process.js';

function setUp(scene) {
  const file = path.join(temporaryFolder(), 'shop.sqlite');
  const database = new sqlite.Database(file);
  scene.atEnd(() => database.close());
  database.exec('CREATE TABLE orders (a, b); INSERT INTO orders VALUES (1, 1), (1, 2)');
  const indexes = scene.admin.client(Index);
  const columnsQuery = `SELECT (SELECT group_concat(name) FROM pragma_index_info(list.name)) AS columns
    FROM pragma_index_list('orders') AS list ORDER BY columns`;
  return {
    file,
    database,
    indexes,
    create: (name, columns) => indexes.create({ metadata: { name }, spec: { table: 'orders', columns } }),
    indexedAre: (expected) =>
      eventually(() =>
        assert.equal(
          database.all(columnsQuery).map(({ columns }) => columns),
          expected,
        ),
      ),
    readyIs: (name, reason) =>
      eventually(async () => {
        const index = await indexes.get(name);
        const ready: any = findCondition(index, 'Ready');
        assert.equal([ready.reason, ready.observedGeneration], [reason, index.metadata.generation]);
        return ready;
      }),
  };
}

export function indexCases(test) {
  test('index builds, keeps the old index until the new one stands, repairs and drops', async ({ scene, plane }) => {
    const { file, database, indexes, create, indexedAre, readyIs } = setUp(scene);
    await scene.manage({ controllers: [indexController(new SqliteDatabase(file), 100)] });
    await create('i', ['a']);
    await readyIs('i', 'Built');
    assert.match(await plane.kubectl(['get', 'idx', '-n', scene.namespace]), /READY +REASON.*\ni +True +Built/);

    await indexes.patch('i', { spec: { unique: true } });
    assert.match((await readyIs('i', 'BuildFailed')).message, 'UNIQUE constraint failed');
    await indexes.patch('i', { spec: { unique: false, columns: ['typo'] } });
    assert.match((await readyIs('i', 'BuildFailed')).message, 'no such column');
    await indexedAre(['a']);
    await indexes.patch('i', { spec: { columns: ['b', 'a'] } });
    await readyIs('i', 'Built');
    await indexedAre(['b,a']);

    database.exec(`DROP INDEX ${(await indexes.get('i')).status.indexName}`);
    await indexedAre(['b,a']);
    await indexes.delete('i');
    await eventually(async () => (await indexes.find('i')) === undefined);
    await indexedAre([]);
  });

  test('index is killed during finalization, and finishes it after a restart', async ({ scene }) => {
    const { file, database, indexes, create, indexedAre, readyIs } = setUp(scene);
    const first = runExample(scene, 'index', { INDEX_DATABASE: file });
    await create('doomed', ['a']);
    await create('changed', ['b']);
    await readyIs('doomed', 'Built');
    await readyIs('changed', 'Built');

    // The lock holds the operator inside its finalization.
    await eventually(() => database.exec('BEGIN EXCLUSIVE'));
    await indexes.delete('doomed');
    await readyIs('doomed', 'DropFailed');
    first.signal('SIGKILL');
    await first.exitCode();
    database.exec('COMMIT');
    await indexedAre(['a', 'b']);
    await indexes.patch('changed', { spec: { columns: ['b', 'a'] } });
    await create('new', ['a', 'b']);

    runExample(scene, 'index', { INDEX_DATABASE: file });
    await eventually(async () => (await indexes.find('doomed')) === undefined);
    await indexedAre(['a,b', 'b,a']);
  });
}
