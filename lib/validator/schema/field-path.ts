// The paths of a rule's `fieldPath` and of selectable fields: `.spec.limits['example.com/gpu']`.
import type { Schema } from '../crd.js';
import { didYouMeanValue } from '../../core/suggest.js';
import { shown } from '../../core/words.js';
import { getOwn } from '../../core/json.js';

export type FieldPath =
  | { steps: string[]; spelling: string; target: Schema | undefined; usesBrackets: boolean }
  | { problem: string; hint?: string | undefined };

const QUOTED = String.raw`'(?:[^']|(?<=\\)')*(?<!\\)'`;
/** After a dot, the server takes even a lone delimiter for a name. */
const STEP = new RegExp(String.raw`\.(${QUOTED}|[^.[\]]+|[.[\]])|\[(${QUOTED})\]`, 'y');
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unquoted(quoted: string): string | undefined {
  let isValid = true;
  const name = quoted.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => {
    isValid &&= `'\\`.includes(letter) || letter in ESCAPES;
    return ESCAPES[letter] ?? letter;
  });
  return isValid ? name : undefined;
}

export function resolveFieldPath(path: string, root: Schema): FieldPath {
  const found = { steps: [] as string[], spelling: '', target: root as Schema | undefined, usesBrackets: false };
  for (let position = 0; position < path.length; position = STEP.lastIndex) {
    STEP.lastIndex = position;
    const [, dotted, bracketed] = STEP.exec(path) ?? [];
    const name = bracketed === undefined ? dotted : unquoted(bracketed);
    if (name === undefined) {
      return {
        problem: `cannot be read from ${shown(path.slice(position))} on`,
        hint: "Write each step as .name or ['name']. A path cannot lead into a list.",
      };
    }
    const { properties = {}, additionalProperties } = found.target ?? {};
    const names = Object.keys(properties);
    if (names.length === 0 && additionalProperties !== undefined) {
      found.target = typeof additionalProperties === 'object' ? additionalProperties : undefined;
      found.spelling += `[${name}]`;
    } else {
      found.target = getOwn(properties, name);
      if (!found.target)
        return { problem: `names no field: there is no ${shown(name)}`, hint: didYouMeanValue(name, names) };
      found.spelling += found.steps.length === 0 ? name : `.${name}`;
    }
    found.steps.push(name);
    found.usesBrackets ||= bracketed !== undefined;
  }
  return found;
}
