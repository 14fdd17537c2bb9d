// Random schemas, edits and objects from one small vocabulary, so that objects often land on an edit's edge.
// Nothing here uses generator/values, which is what is being tested.
import { validateDefinition } from '../../../lib/validator/index.js';
import type { Random } from '../../support/random.js';
import { crdWith, rules } from './crds.js';

const NAMES = ['a', 'b', 'c', 'd'];
const STRINGS = ['', 'a', 'b', 'ab', 'abc', 'A', '1', 'a-1', 'abcde', '10.0.0.1', '1h', '60m', '2024-01-02'];
const NUMBERS = [-3, -1, 0, 1, 2, 3, 4, 6, 10, 0.5, 1.5, -0.5];
const PATTERNS = ['^[a-z]+$', '^[a-z]*$', 'a', '^a', '^[a-z0-9-]+$', '(?i)^a', '^.{0,3}$', '\\d$', '^(a|ab)$'];
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const LIST_TYPE = 'x-kubernetes-list-type';
const VALIDATIONS = 'x-kubernetes-validations';

function test(random: Random, node, name: string, depth = 0): string {
  const compare = random.pick(['==', '!=', '<', '<=', '>', '>=']);
  const small = random.integer(0, 3);
  if (node.type === 'boolean') return random.pick([name, `!${name}`]);
  if (node.type === 'integer') return `${name} ${compare} ${small}`;
  if (node.type === 'number') return `${name} ${compare} ${random.pick(['0.5', '1.0', '2.0'])}`;
  if (node.type === 'string') {
    const word = `'${random.pick(STRINGS.slice(0, 5))}'`;
    const tests = [`${name} == ${word}`, `${name} != ${word}`, `${name} in [${word}, 'b']`];
    return random.pick([...tests, `${name}.startsWith(${word})`, `size(${name}) ${compare} ${small}`]);
  }
  if (node.type === 'array' && random.chance(0.7)) {
    const inner = `x${depth}, ${test(random, node.items, `x${depth}`, depth + 1)}`;
    return random.pick([`${name}.all(${inner})`, `!${name}.exists(${inner})`, `${name}.filter(${inner}).size() <= 1`]);
  }
  if (!node.properties) return `size(${name}) ${compare} ${small}`;
  const atom = () => {
    const field = random.pick(Object.keys(node.properties));
    const [has, inner] = [
      `has(${name}.${field})`,
      test(random, node.properties[field] ?? {}, `${name}.${field}`, depth),
    ];
    return random.pick([has, `!${has}`, `(!${has} || ${inner})`, `(${has} && ${inner})`, `(${inner})`]);
  };
  return random.pick([
    atom(),
    `(${atom()} || ${atom()})`,
    `(${atom()} && ${atom()})`,
    `(${atom()} ? ${atom()} : true)`,
  ]);
}

function rule(random: Random, node) {
  if (!random.chance(0.2)) return test(random, node, 'self');
  return random.pick(['self == oldSelf', `!(${test(random, node, 'oldSelf')}) || ${test(random, node, 'self')}`]);
}

function arms(random: Random, node) {
  const names = Object.keys(node.properties ?? {});
  return random.list(1, 3, () => {
    if (names.length === 0) return random.pick([{ minLength: 2 }, { pattern: '^a' }, { maximum: 2 }, { minItems: 1 }]);
    const required = { required: [random.pick(names)] };
    return random.pick([
      required,
      required,
      { not: required },
      { properties: { [random.pick(names)]: { enum: ['a', 1] } } },
    ]);
  });
}

/** For each keyword that suits the node, a maker of its value. */
function keywordsFor(random: Random, node, depth: number): Record<string, () => unknown> {
  const size = () => random.integer(0, 4);
  const common = {
    nullable: () => true,
    default: () => randomValue(random, node),
    description: () => random.pick(STRINGS),
    [VALIDATIONS]: () => {
      const [first, ...rest] = node[VALIDATIONS] ?? [];
      const joined = first && { rule: `(${first.rule}) ${random.pick(['||', '&&'])} (${test(random, node, 'self')})` };
      return joined && random.chance(0.6)
        ? [joined, ...rest]
        : [...(node[VALIDATIONS] ?? []), ...rules(rule(random, node))[VALIDATIONS]];
    },
    [random.pick(['oneOf', 'anyOf', 'allOf'])]: () => arms(random, node),
  };
  const values = () => [...new Set(random.list(1, 4, () => randomValue(random, { type: node.type })))];
  const bound = () => random.pick(NUMBERS);
  const numbers = {
    minimum: bound,
    maximum: bound,
    exclusiveMinimum: () => true,
    multipleOf: () => random.pick([2, 3, 4]),
    enum: values,
  };
  const own = {
    string: {
      minLength: size,
      maxLength: size,
      pattern: () => random.pick(PATTERNS),
      enum: values,
      format: () => random.pick(['ipv4', 'duration', 'date']),
    },
    integer: numbers,
    number: numbers,
    array: {
      minItems: size,
      maxItems: size,
      [LIST_TYPE]: () => random.pick(['set', 'atomic']),
      items: () => randomSchema(random, depth + 1),
    },
    object: {
      minProperties: () => random.integer(0, 2),
      maxProperties: size,
      [PRESERVE]: () => true,
      ...(node.properties
        ? {
            required: () => Object.keys(node.properties).filter(() => random.chance(0.4)),
            properties: () =>
              random.chance(0.6)
                ? { ...node.properties, [random.pick(NAMES)]: randomSchema(random, depth + 1) }
                : Object.fromEntries(Object.entries(node.properties).slice(1)),
          }
        : { additionalProperties: () => (random.chance(0.2) ? true : randomSchema(random, depth + 1)) }),
    },
  };
  return { ...common, ...own[node.type] };
}

function setKeyword(random: Random, node, depth: number) {
  const makers = keywordsFor(random, node, depth);
  const keyword = random.pick(Object.keys(makers));
  node[keyword] = makers[keyword]();
}

export function randomSchema(random: Random, depth = 0) {
  const scalars = ['string', 'string', 'integer', 'integer', 'number', 'boolean'];
  const type =
    depth === 0
      ? 'object'
      : random.pick(depth > 2 ? scalars : [...scalars, 'array', 'array', 'object', 'object', 'map']);
  const node: any = { type: type === 'map' ? 'object' : type };
  if (type === 'array') node.items = randomSchema(random, depth + 1);
  if (type === 'map') node.additionalProperties = randomSchema(random, depth + 1);
  if (type === 'object')
    node.properties = Object.fromEntries(
      NAMES.slice(0, random.integer(1, 3)).map((name) => [name, randomSchema(random, depth + 1)]),
    );
  random.list(0, 2, () => setKeyword(random, node, depth));
  return node;
}

function nodesOf(node, depth = 0): [any, number][] {
  const children = [...Object.values(node.properties ?? {}), node.items, node.additionalProperties];
  return [
    [node, depth],
    ...children.filter((child) => typeof child === 'object').flatMap((child) => nodesOf(child, depth + 1)),
  ];
}

function edited(random: Random, schema) {
  const copy = structuredClone(schema);
  const [node, depth] = random.pick(nodesOf(copy));
  const removable = Object.keys(node).filter((keyword) => keyword !== 'type');
  if (random.chance(0.25) && removable.length > 0) delete node[random.pick(removable)];
  else if (random.chance(0.05)) node.type = random.pick(['string', 'integer', 'number']);
  else setKeyword(random, node, depth);
  return copy;
}

export function randomValue(random: Random, node) {
  if (node.enum && random.chance(0.9)) return random.pick(node.enum);
  if (node.type === 'string') return random.pick(STRINGS);
  if (node.type === 'integer') return random.pick(NUMBERS.filter(Number.isInteger));
  if (node.type === 'number') return random.pick(NUMBERS);
  if (node.type === 'boolean') return random.chance(0.5);
  const member = (child) => (random.chance(0.06) ? null : randomValue(random, child));
  if (node.type === 'array') return random.list(0, random.pick([2, 5]), () => member(node.items ?? {}));
  if (node.type !== 'object') return random.pick(['a', 1, 0.5, true, { a: 1 }, ['a']]);
  const entries = NAMES.flatMap((name) => {
    const child = node.properties?.[name] ?? node.additionalProperties ?? (node[PRESERVE] && {});
    return child && (node.required?.includes(name) || random.chance(0.5)) ? [[name, member(child)]] : [];
  });
  return Object.fromEntries(entries);
}

function accepted(make: () => any, maxTries: number) {
  for (let i = 0; i < maxTries; i++) {
    const schema = JSON.parse(JSON.stringify(make()));
    if (validateDefinition(crdWith(schema)).length === 0) return schema;
  }
}

/** The schemas of `spec` in two CRDs that the server accepts, one edit apart, or several. */
export function randomEdit(random: Random, edits = 1): { old: any; new: any } {
  for (;;) {
    const old = accepted(() => randomSchema(random), 1);
    const next =
      old && accepted(() => random.list(edits, edits, () => 0).reduce((schema) => edited(random, schema), old), 5);
    if (next && JSON.stringify(next) !== JSON.stringify(old)) return { old, new: next };
  }
}
