// The thread that runs users' sources. It answers each constant that it is sent with that constant's JSON Schema.
import { setTimeout } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { createJiti } from 'jiti';
import { equalJson, type JsonValue } from '../../../lib/core/json.js';
import { readText } from '../../files/read.js';
import type { Constant } from '../../model/constant.js';
import { convert, NotConvertible } from './libraries.js';
import { RUN_HINT, type Answer } from './messages.js';

type Module = Record<string, unknown>;

/** The keys that lead to the first difference. */
function difference(a: JsonValue | undefined, b: JsonValue | undefined): string[] {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return [];
  const [left, right] = [a, b] as Record<string, JsonValue>[];
  const key = Object.keys(a).find((each) => !equalJson(left![each], right![each]));
  return key === undefined ? [] : [key, ...difference(left![key], right![key])];
}

async function answer({ file, specifier, path, isExported }: Constant): Promise<Answer> {
  const jiti = createJiti(file, { fsCache: false, interopDefault: false, tsconfigPaths: true });
  const load = (id: string): Promise<Module> => jiti.import(id);
  const [name, ...properties] = path;
  const exposed = (): unknown =>
    jiti.evalModule(`${readText(file)}\n;export { ${name} as $constant };`, { filename: file, async: true });
  const constant = isExported ? (await load(specifier ?? file))[name] : ((await exposed()) as Module).$constant;
  const schema = properties.reduce((value, key) => (value as Module | undefined)?.[key], constant);

  const first = await convert(schema, load);
  // A default may be a function that reads the clock, or draws a number.
  await setTimeout(2);
  const { jsonSchema } = await convert(schema, load);
  const keys = difference(first.jsonSchema, jsonSchema);
  if (!keys.includes('default')) return first;
  const field = keys.filter((_, index) => keys[index - 1] === 'properties').join('.');
  const hint = 'A CRD holds one fixed default. Make the field optional, and fill it in a mutating webhook.';
  throw new NotConvertible(`has a default${field && ` for ${field}`} that differs each time`, hint);
}

function failed(thrown: unknown, { path }: Constant): Answer {
  const name = path.join('.');
  if (thrown instanceof NotConvertible) return { failure: { message: `${name} ${thrown.message}`, hint: thrown.hint } };
  const { message = String(thrown), stack = '' } = Object(thrown) as Partial<Error>;
  return {
    failure: {
      message: `running the source of ${name} failed: ${String(message).split('\n')[0]!.trim()}`,
      hint: RUN_HINT,
      stack: String(stack),
    },
  };
}

parentPort!.on('message', (constant: Constant) => {
  // Otherwise the port alone would keep alive a source that awaits what nothing will ever settle.
  parentPort!.unref();
  void answer(constant)
    .catch((thrown: unknown) => failed(thrown, constant))
    .then((result) => {
      parentPort!.ref();
      parentPort!.postMessage({ answer: result });
    });
});
