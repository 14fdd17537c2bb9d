// What to write instead, for the faults that the type checker finds.
import { closestWord, didYouMean, suggest } from '../../../core/suggest.js';
import { functionNames } from '../library/index.js';
import type { Overload } from '../library/overload.js';
import { MACRO_NAMES } from '../syntax/macros.js';
import { DOUBLE, INT, isOptional, NULL, printType, type Type, UINT } from '../types.js';

/** Parts of CEL that other hosts have, and habits from JavaScript. */
const ABSENT_NAMESPACES = new Set(['math', 'base64', 'cel', 'regex', 'proto', 'jsonpatch', 'authorizer']);
const JAVASCRIPT_HABITS = new Map([
  ['length', 'size()'],
  ['includes', 'contains() on a string, or the in operator'],
  ['every', 'all(x, ...)'],
  ['some', 'exists(x, ...)'],
  ['toLowerCase', 'lowerAscii()'],
  ['toUpperCase', 'upperAscii()'],
  ['toString', 'string(...)'],
  ['test', 'matches()'],
]);

const notOffered = (name: string): string => `The API server does not offer ${name} to a CRD's rules.`;

export function unknownNameHint(name: string, scope: ReadonlyMap<string, Type>): string | undefined {
  if (scope.get('self')?.fields?.typeOf(name)) return suggest(`self.${name}`);
  if (!scope.has('self')) {
    const names = [...scope.keys()].filter((known) => /^[a-z]/i.test(known));
    return didYouMean(name, names) ?? `This expression sees ${names.join(', ')}.`;
  }
  if (ABSENT_NAMESPACES.has(name)) return notOffered(`the ${name} library`);
  return didYouMean(name, scope.keys()) ?? 'A rule sees its value as self, and the previous one as oldSelf.';
}

export function unknownFunctionHint(name: string, namespace: string | undefined): string | undefined {
  if (JAVASCRIPT_HABITS.has(name)) return `Use ${JAVASCRIPT_HABITS.get(name)}.`;
  if (name === 'existsOne') return 'With one variable, it is spelled exists_one.';
  if (MACRO_NAMES.includes(name)) return `${name} is a macro, and these are not the arguments that it takes.`;
  const known = [...functionNames(), ...MACRO_NAMES];
  const closest = closestWord(`${namespace}.${name}`, known) ?? closestWord(name, known);
  return suggest(closest);
}

export function overloadHint(name: string, offered: Overload[], given: Type[]): string | undefined {
  if (/^[a-z]/.test(name)) return `It takes ${offered.map((overload) => printSignature(name, overload)).join(', ')}.`;
  if (given.some(isOptional)) return 'Take the value out of an optional with .orValue(...) or .value().';
  if (given.includes(NULL)) return 'Test for an absent or null field with has(...).';
  if (given.every((type) => type === INT || type === UINT || type === DOUBLE)) {
    return 'Numbers of different types do not mix: write 1.0 for a double, or convert with int() or double().';
  }
  if (given.every((type) => type.fields))
    return 'Objects at different places in a schema differ in type. Compare their fields.';
  return undefined;
}

function printSignature(name: string, { isMethod, parameters }: Overload): string {
  const printed = parameters.map(printType);
  return `${isMethod ? `${printed.shift()}.` : ''}${name}(${printed.join(', ')})`;
}
