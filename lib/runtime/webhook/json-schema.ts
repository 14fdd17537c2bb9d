// A JSON Schema as a validator for a webhook's checks. ajv is loaded when a server first needs it.
import type { ErrorObject, ValidateFunction } from 'ajv';
import type { JsonValue } from '../../core/json.js';
import type { StandardIssue, StandardValidator } from './checks.js';

const MAX_MILLISECONDS = 2000;

/** Makes a validator of a self-contained JSON Schema of draft 2020-12. Generated code uses it for `x-approximate`. */
export function jsonSchemaValidator(schema: object): StandardValidator {
  let compiled: Promise<(value: unknown) => StandardIssue[]> | undefined;
  const validate = async (value: unknown): Promise<{ issues?: StandardIssue[] }> => {
    const issues = (await (compiled ??= compile(schema)))(value);
    return issues.length > 0 ? { issues } : {};
  };
  return { '~standard': { validate }, prepare: () => (compiled ??= compile(schema)) };
}

async function compile(schema: object): Promise<(value: unknown) => StandardIssue[]> {
  const [{ Ajv2020 }, formats, { forAjv, newAjv }, { withinTime }] = await Promise.all([
    import('ajv/dist/2020.js'),
    import('ajv-formats'),
    import('./ajv-setup.js'),
    import('./time-limit.js'),
  ]);
  const check: ValidateFunction = newAjv(Ajv2020, formats.default.default).compile(schema);
  return (value) =>
    withinTime(MAX_MILLISECONDS, () => (check(forAjv(value as JsonValue)) ? [] : telling(check.errors!).map(issueOf)));
}

/** Leaves out "must be string" where the value got further in another alternative, and ajv's sums of other errors. */
function telling(errors: ErrorObject[]): ErrorObject[] {
  const isUnion = ({ keyword }: ErrorObject): boolean => keyword === 'anyOf' || keyword === 'oneOf';
  const entered = new Set<string>();
  for (const error of errors.filter((each) => !isUnion(each))) {
    const steps = error.instancePath.split('/');
    const own = error.keyword === 'type' ? 0 : 1;
    for (let length = 1; length < steps.length + own; length++) entered.add(steps.slice(0, length).join('/'));
  }
  return errors.filter(
    ({ keyword, instancePath }) =>
      keyword !== 'if' && keyword !== 'propertyNames' && !(keyword === 'type' && entered.has(instancePath)),
  );
}

function issueOf({
  instancePath,
  keyword,
  params,
  message = 'is not valid',
  propertyName,
}: ErrorObject): StandardIssue {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const unknown = (params.additionalProperty ?? params.unevaluatedProperty) as string | undefined;
  if (unknown !== undefined) return { path: [...path, unknown], message: 'is not a known field' };
  if (propertyName !== undefined) return { path: [...path, propertyName], message: `the name ${message}` };
  if (keyword === 'required') return { path: [...path, params.missingProperty as string], message: 'is required' };
  if (keyword === 'false schema') return { path, message: 'is not allowed' };
  const allowed = (params.allowedValues as unknown[] | undefined)?.map((value) => JSON.stringify(value));
  return { path, message: allowed && allowed.length <= 10 ? `must be ${allowed.join(' or ')}` : message };
}
