// The argument of `@printColumn`.
import type { HeaderColumn } from '../../../model/resource.js';
import type { FieldColumn } from '../../../model/schema.js';
import { ArgumentError, choiceOf, countOf, rawWordsOf, textOf } from './arguments.js';

const COLUMN_TYPES = ['string', 'integer', 'number', 'boolean', 'date'] as const;

function splitOptions(argument: string): { words: string[]; options: FieldColumn } {
  const words: string[] = [];
  const options: FieldColumn = {};
  for (const word of rawWordsOf(argument)) {
    const [, key, value = ''] = /^([a-z]+)=(.*)$/is.exec(word) ?? [];
    if (key === undefined) words.push(textOf(word));
    else if (key === 'priority') options.priority = countOf(value);
    else if (key === 'type') options.type = choiceOf(value, COLUMN_TYPES);
    else if (key === 'format' || key === 'description') options[key] = textOf(value);
    else throw new ArgumentError(`has no option ${key}; it has priority, type, format and description`);
  }
  return { words, options };
}

export function resourceColumnOf(argument: string): HeaderColumn {
  const { words, options } = splitOptions(argument);
  const [name, jsonPath] = words;
  if (name === undefined || jsonPath === undefined) throw new ArgumentError('on a resource needs a name and a path');
  if (words.length > 2) throw new ArgumentError('has a name or path with spaces, which must be a JSON string');
  return { name, jsonPath, ...options };
}

export function fieldColumnOf(argument: string): FieldColumn {
  const { words, options } = splitOptions(argument);
  if (words.length > 1) throw new ArgumentError('on a field takes no path, and a name with spaces is a JSON string');
  return { ...(words[0] !== undefined && { name: words[0] }), ...options };
}
