// A random source, its lowered schema, and values with the verdict of ajv on the source.
import { isDeepStrictEqual } from 'node:util';
import { validateDefinition } from '../../lib/validator/index.js';
import { Random } from '../support/random.js';
import { oracleFor } from './oracle.js';
import { RandomSchemas } from './random-schemas.js';
import { crdOf, lowerSpec } from './support.js';

/** What lowering may answer instead of a CRD. `null-item` says that the CRD is weaker. */
const REFUSALS = [
  'not-enforceable',
  'hidden-rule',
  'contradiction',
  'fractional-multiple',
  'null-item',
  'undeclared-required',
  'unsupported-keyword',
  'union-default',
  'deciding-default',
];

/** Whether `stored` is `value` with some fields added. */
function keeps(stored: any, value: any): boolean {
  if (typeof value !== 'object' || value === null) return stored === value;
  return typeof stored === 'object' && Object.keys(value).every((key) => keeps(stored?.[key], value[key]));
}

/** Undefined where the build refuses the source, and says why. */
export async function randomCase(seed: number, valueCount: number) {
  const make = new RandomSchemas(new Random(seed));
  const source = make.schema(1 + (seed % 3));
  const { schema, diagnostics } = await lowerSpec(source, { $defs: make.$defs });
  if (diagnostics.some(({ code }) => REFUSALS.includes(code))) return undefined;
  const unexpected = diagnostics.find(({ severity }) => severity === 'error');
  const [invalid] = unexpected ? [unexpected] : validateDefinition(crdOf(schema));
  if (invalid && /budget|default is refused/.test(invalid.message)) return undefined;

  const shown = `seed ${seed}: ${JSON.stringify({ ...source, $defs: make.$defs })} became ${JSON.stringify(schema?.properties?.spec)}`;
  if (invalid) throw new Error(`${invalid.message}; ${shown}`);
  const takes = oracleFor({ ...source, $defs: make.$defs });
  return {
    schema: schema!,
    values: Array.from({ length: valueCount }, () => make.value(source)),
    /** `stored` is undefined for a refusal. The server drops a null that it does not take, and what is left must fit. */
    disagreement(value: unknown, stored: unknown) {
      const agrees =
        (make.hasDefaults
          ? !takes(value) || keeps(stored, value)
          : isDeepStrictEqual(stored, value) === takes(value)) &&
        (stored === undefined || takes(stored));
      return agrees
        ? undefined
        : `${JSON.stringify(value)} is ${stored === undefined ? 'refused' : 'accepted'}; ${shown}`;
    },
  };
}
