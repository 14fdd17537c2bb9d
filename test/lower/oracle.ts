// What JSON Schema says of a value: ajv, but for two keywords that it gets wrong.
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { FORMATS } from './random-schemas.js';

const ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false, code: { optimize: false } });
addFormats.default(ajv, Object.keys(FORMATS) as any);

/** ajv counts the fields of a failed `if` as evaluated, and loses others. This follows section 11.3 of the standard. */
function evaluates(schema: any, object: object, name: string): boolean {
  const fits = (part: any) => ajv.validate(part, object);
  const branches = schema.if === undefined ? [] : fits(schema.if) ? [schema.if, schema.then] : [schema.else];
  const dependents = Object.entries(schema.dependentSchemas ?? {}).filter(([trigger]) => trigger in object);
  const parts = [schema.allOf, schema.anyOf, schema.oneOf, branches, dependents.map(([, part]) => part)].flat();
  return (
    name in (schema.properties ?? {}) ||
    'additionalProperties' in schema ||
    parts.some((part) => part && fits(part) && evaluates(part, object, name))
  );
}

ajv.removeKeyword('unevaluatedProperties').addKeyword({
  keyword: 'unevaluatedProperties',
  type: 'object',
  validate: (_: false, object: object, schema: any) =>
    Object.keys(object).every((name) => evaluates(schema, object, name)),
});

/** Each dynamic anchor is given once, which makes it a plain one. ajv looks for one only at the root. */
export function oracleFor(source: object): (value: unknown) => boolean {
  const plain = JSON.stringify(source).replaceAll('$dynamicRef', '$ref').replaceAll('$dynamicAnchor', '$anchor');
  return ajv.compile(JSON.parse(plain));
}
