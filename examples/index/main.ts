import { tmpdir } from 'node:os';
import path from 'node:path';
import { runManager } from 'crdgen/runtime';
import { indexController } from './controller.js';
import { SqliteDatabase } from './database.js';

const file = process.env.INDEX_DATABASE;
const database = new SqliteDatabase(file || path.join(tmpdir(), 'crdgen-index-example.sqlite'), { isDemo: !file });

await runManager({ controllers: [indexController(database)] });
