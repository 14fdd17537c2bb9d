// Reads the value of `@default`, `@example` or `@const`. JSDoc has these tags too, and there they hold prose and code.
import type { JsonValue } from '../../../../lib/core/json.js';
import { error, warning, type Diagnostic } from '../../../model/diagnostic.js';
import type { SourceSchema } from '../../../model/schema.js';
import { isDependency } from '../compiler.js';
import { jsonStringIn, parseJson } from '../tags/arguments.js';
import type { Tag } from '../tags/doc.js';
import { sortOf, sortsOf, type Sort } from './sorts.js';

/** Narrow, since bare text such as `rate(5m)`, `example.com` or `${HOME}` is a fine default. */
const CODE_OR_PROSE = [
  /^[A-Za-z_$][\w$]*(\.[\w$]+)+\(.*\)/s,
  /^[A-Za-z_$][\w$]*\(\)/,
  /^new [A-Z][\w$.]*\(/,
  /^(process\.(env|platform|arch|pid|argv|version)|import\.meta|__dirname|__filename)\b/,
  /^(- |\{@link )/,
  /^`.*`$/s,
];

function takes(schema: SourceSchema, sort: Sort): boolean {
  const sorts = sortsOf(schema);
  return !sorts || sorts.includes(sort) || (sort === 'null' && schema.nullable === true);
}

/** In a package that the user cannot correct, only what is plainly a value of the type counts. */
function plainValueOf(argument: string, schema: SourceSchema): JsonValue | undefined {
  const text = argument.replace(/^`([^`]*)`$/, '$1');
  const parsed = parseJson(text);
  const value = parsed !== undefined ? parsed : (/^'([^'\\]*)'$/.exec(text)?.[1] ?? (schema.enum && text));
  if (value === undefined || !takes(schema, sortOf(value))) return undefined;
  return !schema.enum || schema.enum.includes(value) ? value : undefined;
}

/** JSON where the type takes such a value; otherwise text, letter for letter. */
export function valueOf(
  tag: Tag,
  schema: SourceSchema,
  report: (diagnostic: Diagnostic) => void,
): JsonValue | undefined {
  const argument = tag.argument.replace(/^```\w*\n([^]*)\n\s*```$/, '$1').trim();
  if (isDependency(tag.at.file)) return plainValueOf(argument, schema);
  if (tag.name === 'default' && !schema.enum?.includes(argument)) {
    if (/^`?undefined`?$/.test(argument)) return undefined;
    if (parseJson(argument) === undefined && CODE_OR_PROSE.some((pattern) => pattern.test(argument))) {
      const message = `@default ${argument} is code or prose, and the server would store it as text`;
      const hint =
        'Say it in the description or with @defaultValue. If this very text is meant, write it as a JSON string.';
      report(error('invalid-tag', tag.at, message, hint));
      return undefined;
    }
  }
  const sorts = sortsOf(schema);
  const quoted = jsonStringIn(argument);
  if (quoted !== undefined) return takes(schema, 'string') ? quoted : (parseJson(quoted) ?? quoted);
  const value = parseJson(argument);
  const isFractionalQuantity =
    typeof value === 'number' && !Number.isInteger(value) && schema.type?.includes('integer');
  if (value !== undefined && ((takes(schema, sortOf(value)) && !isFractionalQuantity) || !takes(schema, 'string')))
    return value;
  if (takes(schema, 'string') && (sorts || !/^[[{]/.test(argument))) {
    if (/^(['"]).*\1$/.test(argument)) {
      const message = `the quotes in @${tag.name} ${argument} are part of the value`;
      report(warning('suspicious-tag', tag.at, message, 'Write the value bare, or as a JSON string in double quotes.'));
    }
    return argument;
  }
  const hint = 'Write JSON, with double quotes around keys and strings.';
  if (tag.name === 'example') report(warning('ignored-tag', tag.at, '@example is not JSON, so it is left out', hint));
  else report(error('invalid-tag', tag.at, `@${tag.name} ${argument} is not a value of this type`, hint));
  return undefined;
}
