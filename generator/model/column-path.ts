// Follows the JSONPath of a column or a scale field through a schema.
import { valuesOf } from '../../lib/core/walk.js';
import type { Schema } from '../../lib/validator/crd.js';
import { didYouMeanValue } from '../../lib/core/suggest.js';
import { parseColumnPath, type ColumnStep } from '../../lib/validator/json-path.js';
import { getOwn } from '../../lib/core/json.js';
import { IMPLIED_FIELDS } from './metadata.js';

export interface PathTarget {
  /** Absent where the path leads into free-form data, or to several different fields. */
  schema?: Schema;
  /** Why the path names nothing, as a clause that follows it. */
  fault?: string;
  hint?: string;
  matchesMany?: boolean;
}

export function followPath(root: Schema, jsonPath: string): PathTarget {
  const { steps, error } = parseColumnPath(jsonPath);
  if (!steps)
    return { fault: `does not parse: ${error}`, hint: 'Correct the path. The server also hides every later column.' };
  return follow({ ...root, 'x-kubernetes-embedded-resource': true }, steps);
}

function follow(start: Schema, steps: readonly ColumnStep[]): PathTarget {
  let target: PathTarget = { schema: start };
  let matchesMany = false;
  for (const step of steps) {
    matchesMany ||= !['field', 'index', 'filter', 'literal'].includes(step.kind);
    if (target.schema) target = take(target.schema, step);
  }
  return { ...target, matchesMany };
}

function take(schema: Schema, step: ColumnStep): PathTarget {
  if (schema.type === undefined && schema['x-kubernetes-preserve-unknown-fields']) return {};
  switch (step.kind) {
    case 'field':
      return field(schema, step.name);
    case 'wildcard':
      return { schema: schema.items ?? valuesOf(schema) };
    case 'recursive':
      return {};
    case 'literal':
      return {
        fault: 'has a word that is no field',
        hint: 'Put a dot before each field, and \\ before a space in one.',
      };
    case 'union': {
      const options = step.options.map((option) => follow(schema, option));
      return options.every(({ fault }) => fault) ? options[0]! : {};
    }
    default: {
      const { items } = schema;
      if (!items) return { fault: `takes items from a value of type ${schema.type ?? 'integer or string'}` };
      const tests = step.kind === 'filter' ? step.paths.map((path) => follow(items, path)) : [];
      return tests.find(({ fault }) => fault) ?? { schema: items };
    }
  }
}

function field(schema: Schema, name: string): PathTarget {
  const implied = schema['x-kubernetes-embedded-resource'] ? IMPLIED_FIELDS : undefined;
  const child = getOwn(implied, name) ?? getOwn(schema.properties, name) ?? valuesOf(schema);
  if (child) return { schema: child };
  if (schema.items)
    return {
      fault: `asks a list for the field ${name}`,
      hint: 'Choose an item first, as in [0] or [?(@.type=="Ready")].',
    };
  if (schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties === true) return {};
  const known = Object.keys({ ...implied, ...schema.properties });
  const isCutKey = schema.type === 'string' && name.includes('/');
  return {
    fault: `names the field ${name}, which does not exist`,
    hint: isCutKey ? 'Write a dot in a key as \\.' : didYouMeanValue(name, known),
  };
}
