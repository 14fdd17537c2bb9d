// For random types and values, the CRD stores a value whole exactly when tsc takes it. SEED picks other types.
import path from 'node:path';
import * as assert from 'uvu/assert';
import { lowerSchema } from '../../generator/lower/index.js';
import { ts } from '../../generator/sources/typescript/compiler.js';
import { readTypeScript } from '../../generator/sources/typescript/index.js';
import { equalJson } from '../../lib/core/json.js';
import { createValidator } from '../../lib/validator/index.js';
import { crdOf, thing } from '../lower/support.js';
import { temporaryFolder } from '../support/project.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('TypeScript sources against tsc');
const random = new Random(Number(process.env.SEED ?? 1));

const HELPERS = `
type Deep<T> = { [K in keyof T]?: Deep<T[K]> };
type Records<T> = T extends Record<string, unknown> ? { [K in keyof T]?: Records<T[K]> } : T;
type Item<T> = T extends (infer I)[] ? I : T;
type Single<T> = T extends { length: 1 } ? string : T;
type Lists<T> = { [K in keyof T]-?: T[K][] };
type Renamed<T> = { [K in keyof T as \`my\${Capitalize<K & string>}\`]: T[K] };
type Whole<T> = [T] extends [string] ? boolean : T;
class Held<T> { value!: T; count = 1 }`;

const declarations: string[] = [];
const fields = (depth: number) =>
  ['a', ...random.shuffled(['b', 'c']).slice(random.integer(0, 2))]
    .map((name) => `${name}${random.pick(['', '?'])}: ${anyType(depth - 1)}`)
    .join('; ');
const declared = (text: (name: string) => string) => `D${declarations.push(text(`D${declarations.length}`)) - 1}`;

function objectType(depth: number): string {
  const body = fields(depth);
  const inner = () => objectType(depth - 1);
  const plain = [
    () => `{ ${body} }`,
    () => declared((name) => `interface ${name} { ${body} }`),
    () => declared((name) => `declare class ${name} { ${body} }`),
  ];
  const made = [
    () => `${random.pick(['Partial', 'Required', 'Readonly', 'Deep', 'Records', 'Lists'])}<${inner()}>`,
    () => `Pick<${inner()}, 'a'>`,
    () => `(Omit<${inner()}, 'b'> & { d: ${anyType(0)} })`,
  ];
  return random.pick(depth > 0 && random.chance(0.6) ? made : plain)();
}

function anyType(depth: number): string {
  if (depth <= 0)
    return random.pick([
      'string',
      'number',
      'boolean',
      "'x'",
      "('x' | 'y')",
      '(1 | 2)',
      '`x${string}`',
      '(string | number)',
    ]);
  const inner = () => anyType(depth - 1);
  return random.pick([
    () => objectType(depth),
    () => `${inner()}[]`,
    () => `(readonly ${inner()}[])`,
    () => `[${inner()}]`,
    () => `(${inner()} | null)`,
    () => `Record<string, ${inner()}>`,
    () => `({ t: 'x'; a: ${inner()} } | { t: 'y'; a: ${anyType(0)} })`,
    () => `${random.pick(['Item', 'Single', 'Whole', 'Held', 'NonNullable'])}<${inner()}>`,
    () => `Renamed<${objectType(depth - 1)}>`,
    () => `(keyof ${objectType(0)})`,
    () => `Required<${objectType(depth - 1)}>['a']`,
    () => `Exclude<${inner()} | true, ${anyType(0)}>`,
    () => `(${inner()} extends ${inner()} ? ${anyType(0)} : ${inner()})`,
    () => `ReturnType<() => ${inner()}>`,
  ])();
}

/** Mostly a value of tsc's type, with now and then a part that is not. */
function valueNear(type, checker): unknown {
  if (random.chance(0.1)) return random.pick(['x', 'y', 'q', 'a', 1, 2.5, true, false, null, [], ['q'], [1, 1], {}]);
  const near = (inner) => valueNear(inner, checker);
  if (type.isUnion()) return near(random.pick(type.types.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined))));
  if (type.isLiteral()) return type.value;
  if (checker.isArrayLikeType(type))
    return random.list(0, 2, () => near(type.getNumberIndexType() ?? checker.getNullType()));
  if (type.getStringIndexType()) return { key: near(type.getStringIndexType()) };
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) {
    const samples = { string: 'q', number: 2.5, true: true, false: false, null: null };
    const name = checker.typeToString(type);
    return name in samples ? samples[name] : 'xq';
  }
  const present = type.getProperties().filter(() => random.chance(0.85));
  return Object.fromEntries(present.map((property) => [property.name, near(checker.getTypeOfSymbol(property))]));
}

function compile(file: string) {
  return ts.createProgram([file], { strict: true, lib: ['lib.es5.d.ts'], types: [], noErrorTruncation: true });
}

test('the CRD takes a value exactly when tsc does', () => {
  const types = Array.from({ length: 80 }, () => anyType(random.integer(1, 3)));
  const kinds = types.map(
    (type, index) => `/** @crd example.com/v1 */ export interface K${index} { spec: { v: ${type} } }`,
  );
  const source = [...kinds, HELPERS, ...declarations].join('\n');
  const file = path.join(temporaryFolder({ 'kinds.ts': source }), 'kinds.ts');
  const program = compile(file);
  const checker = program.getTypeChecker();
  const { statements } = program.getSourceFile(file);
  const rows = types.flatMap((_, index) => {
    const type = checker.getTypeFromTypeNode((statements[index] as any).members[0].type.members[0].type);
    return Array.from({ length: 10 }, () => ({ index, value: valueNear(type, checker) }));
  });

  const uses = rows.map(
    ({ index, value }, row) => `const v${row}: K${index}['spec'] = { v: ${JSON.stringify(value)} };`,
  );
  const usesFile = path.join(temporaryFolder({ 'uses.ts': [...uses, source].join('\n') }), 'uses.ts');
  const judged = compile(usesFile);
  const errors = judged.getSemanticDiagnostics(judged.getSourceFile(usesFile));
  const refused = new Set(errors.map(({ file, start }) => file.getLineAndCharacterOfPosition(start).line));
  assert.equal(
    [...refused].filter((line) => line >= rows.length),
    [],
  );

  const { resources, diagnostics } = readTypeScript([file]);
  assert.equal(
    diagnostics.map(({ line, message }) => `${types[line - 1]}: ${message}`),
    [],
  );
  // Some unions cannot be lowered, which is an error and no wrong CRD.
  const validators = resources.map(({ schema }) => {
    const lowered = lowerSchema(schema);
    return lowered.diagnostics.some(({ severity }) => severity === 'error')
      ? undefined
      : createValidator(crdOf(lowered.schema));
  });
  const differences = rows.filter(({ index, value }, row) => {
    const result = validators[index]?.validate(thing({ v: value }));
    return result && (result.valid && equalJson(result.stored.spec, { v: value })) === refused.has(row);
  });
  assert.equal(
    differences.map(({ index, value }) => `${types[index]} <- ${JSON.stringify(value)}`),
    [],
  );
  assert.ok(validators.filter(Boolean).length > 65 && refused.size > 200 && rows.length - refused.size > 200);
});

test.run();
