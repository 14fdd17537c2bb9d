// Runs the CEL specification's conformance cases on the engine.
import fs from 'node:fs';
import { tests } from '@bufbuild/cel-spec/testdata/conformance.js';
import { check } from '../../../lib/validator/cel/check/checker.js';
import { literalProblems } from '../../../lib/validator/cel/check/literals.js';
import * as types from '../../../lib/validator/cel/types.js';
import { evaluate } from '../../../lib/validator/cel/compile.js';
import { ArrayList, BuiltMap, List, Mapping } from '../../../lib/validator/cel/values/collections.js';
import { plan } from '../../../lib/validator/cel/run/plan.js';
import { PlanningError } from '../../../lib/validator/cel/run/step.js';
import { Abort, equal, typeNameOf, TypeValue, Uint } from '../../../lib/validator/cel/values/values.js';
import { parse } from '../../../lib/validator/cel/syntax/parser.js';
import { FatalProblem } from '../../../lib/validator/cel/syntax/problem.js';
import { DEFAULT_VERSION } from '../../../lib/validator/versions.js';

function casesIn(suite, prefix: string) {
  const own = (suite.tests ?? []).map(({ original }) => ({ ...original, id: `${prefix}${original.name}` }));
  return [...own, ...(suite.suites ?? []).flatMap((inner) => casesIn(inner, `${prefix}${inner.name}/`))];
}

const PROTOBUF =
  /TestAllTypes|TestRequired|cel\.expr\.conformance|(?:google\.protobuf\.\w+|Value)\s*\{|objectValue|enumValue/;

/** Those that need no protobuf message. */
export const conformanceCases = casesIn(tests, '').filter((testCase) => !PROTOBUF.test(JSON.stringify(testCase)));

/** The reason for each case that Kubernetes itself fails, by its name or by its suite's. */
export const exceptions = new Map<string, string>(
  fs
    .readFileSync(new URL('../fixtures/conformance-exceptions.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n\n')
    .map((paragraph) => paragraph.split('\n'))
    .flatMap(([reason, ...ids]) => ids.map((id) => [id, reason] as const)),
);

export const exceptionFor = ({ id }): string | undefined =>
  exceptions.get(id) ?? exceptions.get(`${id.split('/')[0]}/`);

const PRIMITIVES = {
  BOOL: types.BOOL,
  INT64: types.INT,
  UINT64: types.UINT,
  DOUBLE: types.DOUBLE,
  STRING: types.STRING,
  BYTES: types.BYTES,
};

function toType(type): types.Type {
  if (type.listType) return types.listOf(toType(type.listType.elemType));
  if (type.mapType) return types.mapOf(toType(type.mapType.keyType), toType(type.mapType.valueType));
  if (type.abstractType?.name === 'optional_type') return types.optionalOf(toType(type.abstractType.parameterTypes[0]));
  return PRIMITIVES[type.primitive] ?? ('null' in type ? types.NULL : types.DYN);
}

function toValue(value) {
  if (value.listValue) return new ArrayList((value.listValue.values ?? []).map(toValue));
  if (value.mapValue) {
    const map = new BuiltMap();
    for (const entry of value.mapValue.entries ?? []) map.set(toValue(entry.key), toValue(entry.value));
    return map;
  }
  if ('int64Value' in value) return BigInt(value.int64Value);
  if ('uint64Value' in value) return new Uint(BigInt(value.uint64Value));
  if ('doubleValue' in value) return Number(value.doubleValue);
  if ('bytesValue' in value) return Buffer.from(value.bytesValue, 'base64');
  if ('typeValue' in value) return new TypeValue(value.typeValue);
  return value.stringValue ?? value.boolValue ?? null;
}

/** Stricter than `==`: 1 is not 1.0, and NaN is NaN. */
function isSame(actual, expected): boolean {
  if (actual === undefined || typeNameOf(actual) !== typeNameOf(expected)) return false;
  if (actual instanceof List) {
    return actual.size === expected.size && actual.toArray().every((item, i) => isSame(item, expected.at(i)));
  }
  if (actual instanceof Mapping) {
    return actual.size === expected.size && actual.keys().every((key) => isSame(expected.find(key), actual.find(key)));
  }
  return Object.is(actual, expected) || equal(actual, expected) === true;
}

function run(
  { expr, typeEnv = [], bindings = {} },
  checksLiterals: boolean,
): { value?: unknown; type?: types.Type; error?: string } {
  const variables = Object.fromEntries(typeEnv.filter((d) => d.ident).map((d) => [d.name, toType(d.ident.type)]));
  try {
    const { checked, problems } = check(parse(expr), { variables, version: DEFAULT_VERSION });
    const [problem] = problems.length > 0 || !checksLiterals ? problems : literalProblems(checked);
    if (problem) return { error: problem.message };
    const frame = Object.keys(variables).map((name) => bindings[name] && toValue(bindings[name].value));
    const { value, error } = evaluate(plan(checked, Object.keys(variables)), frame);
    return { value, type: checked.type, error: error?.message };
  } catch (error) {
    if (error instanceof FatalProblem || error instanceof PlanningError || error instanceof Abort) {
      return { error: error.message };
    }
    throw error;
  }
}

/** Undefined where the case passes. A refusal counts as an error, since Kubernetes always checks a rule first. */
export function conformanceFailure(testCase, checksLiterals = true): string | undefined {
  const { value, type, error } = run(testCase, checksLiterals);
  if (testCase.evalError || testCase.anyEvalErrors) return error === undefined ? 'gave a value' : undefined;
  const wantedType = testCase.typedResult?.deducedType;
  if (wantedType && type && !types.sameType(type, toType(wantedType))) return `has the type ${types.printType(type)}`;
  if (type && testCase.checkOnly) return undefined;
  const expected = testCase.value ?? testCase.typedResult?.result ?? { boolValue: true };
  return error ?? (isSame(value, toValue(expected)) ? undefined : 'gave another value');
}
