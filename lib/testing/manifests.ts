// Finds and reads the manifests that a test names.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isJsonObject, type JsonObject } from '../core/json.js';

/** `contents` names what was expected there, for the error. */
export function manifestFiles(source: string | URL, contents: string): string[] {
  const location = source instanceof URL ? fileURLToPath(source) : path.resolve(source);
  if (!fs.existsSync(location)) throw new Error(`There are no ${contents} at ${location}. Has \`crdgen build\` run?`);
  if (!fs.statSync(location).isDirectory()) return [location];

  const names = fs.readdirSync(location).filter((name) => /^(?!\.|kustomization\.).*\.(ya?ml|json)$/.test(name));
  if (names.length === 0) throw new Error(`There are no YAML or JSON files in ${location}.`);
  return names.map((name) => path.join(location, name));
}

/** So that an unchanged CRD stays the same object, and its rules are compiled once. */
const parsed = new Map<string, { text: string; objects: JsonObject[] }>();

export async function objectsIn(files: readonly string[]): Promise<JsonObject[]> {
  const { loadAll, CORE_SCHEMA } = await import('js-yaml');
  return files.flatMap((filename) => {
    const text = fs.readFileSync(filename, 'utf8');
    if (parsed.get(filename)?.text !== text) {
      const objects = loadAll(text, undefined, { filename, schema: CORE_SCHEMA })
        .filter(isJsonObject)
        .flatMap((object) => (Array.isArray(object.items) ? object.items.filter(isJsonObject) : [object]));
      parsed.set(filename, { text, objects });
    }
    return parsed.get(filename)!.objects;
  });
}
