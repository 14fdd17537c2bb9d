import path from 'node:path';
import * as assert from 'uvu/assert';
import { readTypeScript } from '../../generator/sources/typescript/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { temporaryFolder } from '../support/project.js';

const IMPORTS =
  "import type { Condition, Duration, Int32, Integer, IntOrString, Quantity, Time } from 'crdgen/schema';";

/** A source whose `spec` is the `Spec` that `declarations` declares, from line 2 on. */
export function sourceWith(declarations: string) {
  return `${IMPORTS}\n${declarations}\n/** @crd example.com/v1 */\nexport interface Thing { spec: Spec }\n`;
}

/** Reads the `.ts` files under `schemas/`. */
export function read(files: Record<string, string | Buffer>) {
  const folder = temporaryFolder(files);
  const roots = Object.keys(files).filter((file) => /^schemas\/.*\.ts$/.test(file));
  return { folder, ...readTypeScript(roots.map((file) => path.join(folder, file))) };
}

/** The schema of `Spec` with its notes; any diagnostic fails the test. */
export function notedSpecOf(declarations: string, files = {}): any {
  const { resources, diagnostics } = read({ 'schemas/thing.ts': sourceWith(declarations), ...files });
  assert.equal(diagnostics, []);
  return resources[0].schema.properties.spec;
}

export function specOf(declarations: string, files = {}): any {
  return cloneJson(notedSpecOf(declarations, files));
}
