import sqlite from 'node-sqlite3-wasm';
import type { IndexSpec } from '../../generated/clients/database.example.com/v1/index.js';
import { withDatabaseLock } from './lock.js';

/** The table that the sample Index names. */
const DEMO_TABLE = 'CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, customer_id INTEGER, created_at TEXT)';

export interface IndexDatabase {
  indexesStartingWith(prefix: string): string[];
  createIndex(name: string, definition: IndexSpec): void;
  dropIndex(name: string): void;
}

export class SqliteDatabase implements IndexDatabase {
  readonly #file: string;
  readonly #isDemo: boolean;

  /** A demo database is made whenever it is missing. */
  constructor(file: string, { isDemo = false } = {}) {
    this.#file = file;
    this.#isDemo = isDemo;
  }

  indexesStartingWith(prefix: string): string[] {
    const sql = "SELECT name FROM sqlite_schema WHERE type = 'index' AND instr(name, ?) = 1";
    return this.#use((database) => database.all(sql, [prefix]).map(({ name }) => String(name)));
  }

  createIndex(name: string, { table, columns, unique }: IndexSpec): void {
    const target = `${quoted(table)} (${columns.map(quoted).join(', ')})`;
    this.#use((database) => database.exec(`CREATE ${unique ? 'UNIQUE ' : ''}INDEX ${quoted(name)} ON ${target}`));
  }

  dropIndex(name: string): void {
    this.#use((database) => database.exec(`DROP INDEX IF EXISTS ${quoted(name)}`));
  }

  /** Opened for each statement, so that a file that was replaced or restored is seen. */
  #use<T>(work: (database: sqlite.Database) => T): T {
    return withDatabaseLock(this.#file, () => {
      const database = new sqlite.Database(this.#file, { fileMustExist: !this.#isDemo });
      try {
        if (this.#isDemo) database.exec(DEMO_TABLE);
        return work(database);
      } finally {
        database.close();
      }
    });
  }
}

/** In double quotes, SQLite would take a column that does not exist for a string, and index that. */
function quoted(identifier: string): string {
  return `\`${identifier.replaceAll('`', '``')}\``;
}
