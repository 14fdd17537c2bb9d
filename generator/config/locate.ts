import { existsSync } from 'node:fs';
import path from 'node:path';
import type { JsonPath } from '../../lib/core/json.js';
import { readDocuments } from '../files/documents.js';
import type { SourceLocation } from '../model/diagnostic.js';
import { CONFIG_FILE, type Config } from './config.js';

/** Where a setting is written, for a fault that shows only once the sources are known. Reads the file again. */
export function locateSetting(config: Config, setting: JsonPath): SourceLocation {
  const file = path.join(config.root, CONFIG_FILE);
  const [document] = existsSync(file) ? readDocuments(file) : [];
  return document?.locate(setting, 'key') ?? { file, line: 1, column: 1 };
}
