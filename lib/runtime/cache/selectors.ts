// The server's selectors, judged here, to tell whether a watch will bring an object that we wrote.
import { getOwn, type JsonValue } from '../../core/json.js';
import { valueAt } from '../../core/path.js';
import type { KubeObject } from '../meta.js';

const LABEL_TERM = /(!?)\s*([\w./-]+)\s*(?:(in|notin)\s*\(([^)]*)\)|(==?|!=|[<>])\s*([\w.-]*))?/g;
const FIELD_TERM = /([^,=!\s]+)(==?|!=)((?:\\.|[^\\,])*)/g;
/** What the server compares a field with when it is not set. */
const ZERO_VALUES = ['', 'false', '0'];

type Test = (object: KubeObject) => boolean;

/** The server has checked the syntax by the time that a watch runs. */
export function selectorTest(labelSelector = '', fieldSelector = ''): Test {
  const tests = [
    ...Array.from(labelSelector.matchAll(LABEL_TERM), labelTest),
    ...Array.from(fieldSelector.matchAll(FIELD_TERM), fieldTest),
  ];
  return (object) => tests.every((test) => test(object));
}

function labelTest([, not, key, setOperator, set, valueOperator, value]: RegExpMatchArray): Test {
  const operator = setOperator ?? valueOperator;
  const values: unknown[] = set?.split(',').map((item) => item.trim()) ?? [value];
  return ({ metadata }) => {
    const label = getOwn(metadata.labels, key!);
    if (!operator) return (label === undefined) === Boolean(not);
    if (operator === '<') return Number(label || NaN) < Number(value);
    if (operator === '>') return Number(label || NaN) > Number(value);
    return values.includes(label) !== (operator === 'notin' || operator === '!=');
  };
}

function fieldTest([, path, operator, escaped]: RegExpMatchArray): Test {
  const wanted = escaped!.replace(/\\(.)/g, '$1');
  return (object) => {
    const value = valueAt(object as unknown as JsonValue, path!.split('.'));
    return (value == null ? ZERO_VALUES.includes(wanted) : String(value) === wanted) !== (operator === '!=');
  };
}
