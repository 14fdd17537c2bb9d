// Reads an operator's `defineController` declarations, for its RBAC and its wiring. They are never run.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Config } from '../../config/config.js';
import { DEFAULT_CONTROLLERS_FOLDER } from '../../config/operator.js';
import { findFiles } from '../../files/find.js';
import type { FoundControllers } from '../../model/controller.js';

const NOT_CONTROLLERS = /\.(test|spec|d)\.m?ts$/;

/** The files and folders that are searched. None unless the config names an operator. */
export function controllerPaths({ root, operator }: Config): string[] {
  const paths = operator.name ? (operator.controllers ?? [DEFAULT_CONTROLLERS_FOLDER]) : [];
  return paths.map((entry) => path.resolve(root, entry));
}

/** `clients` holds the text of the generated modules that controllers may import, by their paths. */
export async function readControllers(clients: ReadonlyMap<string, string>, config: Config): Promise<FoundControllers> {
  // The default folder may be missing, but not one that the config names.
  const paths = controllerPaths(config).filter((entry) => config.operator.controllers || existsSync(entry));
  const files = findFiles(paths, ['.ts', '.mts'], (entry) => entry === config.out || NOT_CONTROLLERS.test(entry));
  if (files.length === 0) return { controllers: [], diagnostics: [], files };

  const { findControllers } = await import('./find.js');
  return findControllers(files, clients, config);
}
