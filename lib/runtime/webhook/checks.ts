// Checks beyond the CRD: validators that a webhook runs on fields, before its own handlers.
import { cloneJson, equalJson, isJsonObject, type JsonPath, type JsonValue } from '../../core/json.js';
import { pathText, valueAt } from '../../core/path.js';

/** One fault that a `StandardValidator` found. */
export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict = { readonly issues?: readonly StandardIssue[] | undefined };

/** What a check needs of a Standard Schema, as zod, Valibot and ArkType make them. */
export interface StandardValidator {
  readonly '~standard': { readonly validate: (value: unknown) => Verdict | Promise<Verdict> };
  /** Slow work that is best done before the first request. A server calls it as it starts. */
  readonly prepare?: () => Promise<unknown>;
}

/** Holds a field to a validator wherever the field is present. */
export interface FieldCheck {
  /** Null stands for each item of a list, or each value of a map. An empty path is the whole object. */
  path: readonly (string | null)[];
  validator: StandardValidator;
  /** Fields of the value that the validator is not shown, such as the `metadata` that the server adds to an object. */
  ignores?: readonly string[];
  /** The field may be null, whatever the validator says. */
  takesNull?: boolean;
}

/** A longer answer helps nobody, and the API server cuts warnings short. */
const MAX_REJECTIONS = 20;
const MAX_WARNINGS = 3;

interface Fault {
  path: JsonPath;
  message: string;
}

interface Answers {
  reject(path: string, message: string): void;
  warn(message: string): void;
}

/** As with the server's own checks, an update is spared a fault that was there before, in a value that it left alone. */
export async function runChecks(
  checks: readonly FieldCheck[],
  incoming: object,
  stored: object | undefined,
  answers: Answers,
): Promise<void> {
  const [object, old] = [incoming as JsonValue, stored as JsonValue | undefined];
  const isUnchanged = (path: JsonPath): boolean =>
    old !== undefined && equalJson(valueAt(object, path), valueAt(old, path));
  const refused = new Map<string, Fault>();
  const spared = new Map<string, Fault>();
  for (const check of checks) {
    for (const path of pathsIn(object, check.path).filter((each) => !isUnchanged(each))) {
      const faults = await faultsAt(object, path, check);
      const hadValue = faults.length > 0 && valueAt(old, path) !== undefined;
      const earlier = new Set(hadValue ? (await faultsAt(old!, path, check)).map(textOf) : []);
      for (const fault of faults) {
        (earlier.has(textOf(fault)) && isUnchanged(fault.path) ? spared : refused).set(textOf(fault), fault);
      }
    }
  }
  for (const { path, message } of [...refused.values()].slice(0, MAX_REJECTIONS))
    answers.reject(pathText(path), message);
  if (refused.size > MAX_REJECTIONS) answers.reject('', `and ${refused.size - MAX_REJECTIONS} more`);
  for (const text of [...spared.keys()].slice(0, MAX_WARNINGS))
    answers.warn(`${text} (let through, as it is unchanged)`);
}

function textOf({ path, message }: Fault): string {
  return `${pathText(path)}: ${message}`;
}

function pathsIn(object: JsonValue, pattern: FieldCheck['path']): JsonPath[] {
  const keysOf = (value: JsonValue | undefined): JsonPath =>
    Array.isArray(value) ? [...value.keys()] : isJsonObject(value) ? Object.keys(value) : [];
  return pattern
    .reduce<JsonPath[]>(
      (paths, step) =>
        paths.flatMap((path) => (step === null ? keysOf(valueAt(object, path)) : [step]).map((key) => [...path, key])),
      [[]],
    )
    .filter((path) => valueAt(object, path) !== undefined);
}

async function faultsAt(
  object: JsonValue,
  at: JsonPath,
  { validator, ignores = [], takesNull }: FieldCheck,
): Promise<Fault[]> {
  // A validator may fill in defaults in place.
  const value = cloneJson(valueAt(object, at));
  if (value === null && takesNull) return [];
  if (isJsonObject(value)) for (const name of ignores) delete value[name];
  const { issues = [] } = await validator['~standard'].validate(value);
  return Array.from(issues, ({ path: steps = [], message }) => {
    const path = [...at];
    for (const step of steps) {
      const key = String(typeof step === 'object' ? step.key : step);
      path.push(Array.isArray(valueAt(object, path)) ? Number(key) : key);
    }
    return { path, message };
  });
}
