// The name that generated code gives to a schema's type.
import path from 'node:path';
import type { Keywords } from './keywords.js';
import type { Place } from './place.js';

/** A longer title is a sentence, and no name. */
const MAX_TITLE_WORDS = 4;

function pascalCase(words: string[]): string | undefined {
  const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
  return /^\p{L}/u.test(name) ? name : undefined;
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Its key in `$defs`, else its title, else the name of the file that it fills. */
export function typeNameOf({ place, keywords }: { place: Place; keywords?: Keywords }): string | undefined {
  const [container, key] = place.path.slice(-2);
  const isDefinition = /^(\$defs|definitions|schemas)$/.test(String(container)) && place.path.at(-3) !== 'properties';
  // Of `io.k8s.api.core.v1.Container`, only the end is a name.
  if (isDefinition) return pascalCase(wordsOf(String(key).replace(/^.*\.(?=\p{Lu})/u, '')));

  const { title, properties, enum: values, anyOf, oneOf, allOf } = keywords?.values ?? {};
  const words = typeof title === 'string' && (properties ?? values ?? anyOf ?? oneOf ?? allOf) ? wordsOf(title) : [];
  if (words.length > 0 && words.length <= MAX_TITLE_WORDS) return pascalCase(words);
  return place.path.length === 0 ? pascalCase(wordsOf(path.basename(place.document.file).split('.')[0]!)) : undefined;
}
