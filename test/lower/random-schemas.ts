// Random JSON Schemas over few names and values, and values that nearly fit them.
import type { Random } from '../support/random.js';

const NAMES = ['a', 'b', 'c-d', 'in', 'metadata'];
/** Each with a value on which the server's loose test and a strict one agree. */
export const FORMATS = { ipv4: '10.0.0.1', date: '2030-01-02', 'date-time': '2030-01-02T03:04:05Z' };
const STRINGS = [
  '',
  'a',
  'b',
  'A',
  'ab',
  'abc',
  'a b',
  'a\u00a0b',
  'a\r',
  "'\\",
  '12',
  'é😀',
  ...Object.values(FORMATS),
];
const NUMBERS = [-2, -1.5, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 3, 6, 65, 97];
const PATTERNS = [
  '^a',
  'b$',
  '^\\S+$',
  '^.$',
  '^\\u0041',
  '^[a-c]*$',
  '\\d',
  '\\s',
  '^[^\\s]{2}',
  '^(?!a)\\w+$',
  '^(?=.*b)(?!ab$|b)',
];
const SCALARS = ['string', 'integer', 'number', 'boolean'];
const KINDS = ['scalar', 'object', 'object', 'map', 'list', 'tuple', 'union', 'union', 'merge', 'evaluated', 'wide'];

export class RandomSchemas {
  /** What the references name. They belong at the root of the document. */
  readonly $defs: Record<string, any> = {};

  hasDefaults = false;
  private readonly fieldsOf = new Map<object, object>();

  constructor(private readonly random: Random) {}

  schema(depth: number): any {
    const { random } = this;
    const schema = this[depth > 0 ? random.pick(KINDS) : 'scalar'](depth - 1);
    if (random.chance(0.05)) return this.referenceTo(schema);
    if (random.chance(0.9)) return schema;
    if (typeof schema.type === 'string' && random.chance(0.5)) return { ...schema, type: [schema.type, 'null'] };
    return { anyOf: [schema, { type: 'null' }] };
  }

  scalar(): any {
    const { random } = this;
    if (random.chance(0.04)) return {};
    if (random.chance(0.03)) return { type: random.pick(SCALARS), nullable: true };
    if (random.chance(0.03)) return { enum: [random.pick([[1], [], { a: 1 }, {}]), this.scalarValue()] };
    if (random.chance(0.08)) return { const: this.scalarValue() };
    if (random.chance(0.08)) return { enum: this.distinct(() => (random.chance(0.1) ? null : this.scalarValue())) };
    const type = random.chance(0.15) ? this.distinct(() => random.pick(SCALARS)) : random.pick(SCALARS);
    return this.withChecks({ type }, 1);
  }

  object(depth: number, closed = this.random.chance(0.85)): any {
    const properties = Object.fromEntries(this.names().map((name) => [name, this.schema(depth)]));
    if (this.random.chance(0.1)) {
      properties[this.random.pick(NAMES)] = { type: 'boolean', default: true };
      this.hasDefaults = true;
    }
    return this.withChecks({ type: 'object', properties, additionalProperties: !closed }, 1);
  }

  map(depth: number): any {
    const { random } = this;
    const values = this.schema(depth);
    const variant = () => (random.chance(0.3) ? values : this.withChecks({ ...values }, 0));
    const map: any = { type: 'object', maxProperties: 4, additionalProperties: values };
    if (random.chance(0.3)) map.patternProperties = { [random.pick(PATTERNS)]: variant() };
    if (random.chance(0.3)) map.properties = { [random.pick(NAMES)]: variant() };
    if (map.patternProperties && random.chance(0.5)) map.additionalProperties = false;
    return this.withChecks(map, 1);
  }

  list(depth: number): any {
    return this.withChecks({ type: 'array', maxItems: 4, items: this.schema(depth) }, 1);
  }

  tuple(depth: number): any {
    const { random } = this;
    const base = this.schema(Math.min(depth, 1));
    const item = () => (random.chance(0.15) ? this.scalar() : this.withChecks({ ...base }, 0));
    const rest = { [random.chance(0.2) ? 'unevaluatedItems' : 'items']: random.chance(0.5) && item() };
    return { type: 'array', maxItems: 4, prefixItems: random.list(1, 2, item), ...rest };
  }

  union(depth: number): any {
    const { random } = this;
    const style = random.pick(['tagged', 'objects', 'any']);
    const shared = this.schema(depth);
    const arms = random.list(2, 3, (index) => {
      if (style === 'any') return this.schema(depth);
      const arm = this.object(depth, true);
      if (random.chance(0.5)) arm.properties.shared = this.withChecks({ ...shared }, 0);
      if (style === 'objects') return arm;
      arm.properties.tag = { const: STRINGS[index + 1] };
      return { ...arm, required: [...(arm.required ?? []), 'tag'] };
    });
    return { [random.pick(['anyOf', 'oneOf'])]: arms };
  }

  merge(depth: number): any {
    const base = this.schema(depth + 1);
    return { allOf: this.random.shuffled([base, this.check(base, 1), this.check(base, 0)]) };
  }

  /** An object whose parts declare its fields. A name has one type throughout, as the server needs it. */
  evaluated(depth: number): any {
    const { random } = this;
    const types = Object.fromEntries(NAMES.map((name) => [name, random.pick(SCALARS)]));
    const part = (levels: number): any => {
      const own: any = {};
      const field = (name: string) => [name, { type: types[name], ...this.check({ type: types[name] }, 0) }];
      if (random.chance(0.8)) own.properties = Object.fromEntries(this.names().map(field));
      if (random.chance(0.4)) own.required = [random.pick(own.properties ? Object.keys(own.properties) : NAMES)];
      if (levels === 0) return random.chance(0.03) ? { ...own, additionalProperties: true } : own;
      const inner = () => {
        const isNested = random.chance(0.2);
        return { ...part(isNested ? levels - 1 : 0), ...(random.chance(0.15) && { unevaluatedProperties: false }) };
      };
      const logic = random.pick(['allOf', 'anyOf', 'oneOf', 'if', 'dependentSchemas']);
      if (logic === 'if') return { ...own, if: inner(), then: inner(), ...(random.chance(0.5) && { else: inner() }) };
      return { ...own, [logic]: logic.endsWith('Of') ? random.list(1, 3, inner) : { [random.pick(NAMES)]: inner() } };
    };
    const schema = { type: 'object', ...part(1 + Math.min(depth, 1)), unevaluatedProperties: false };
    this.fieldsOf.set(schema, Object.fromEntries(NAMES.map((name) => [name, { type: types[name] }])));
    return schema;
  }

  /** Too many optional fields to list their sets, beside another type. */
  wide(): any {
    const { random } = this;
    const names = [...'abcdefghij'].slice(0, random.integer(7, 10));
    const properties = Object.fromEntries(names.map((name) => [name, { type: 'boolean' }]));
    const rest = random.pick([{}, { additionalProperties: false }, { additionalProperties: false, required: ['a'] }]);
    return { [random.pick(['anyOf', 'oneOf'])]: [{ type: 'string' }, { type: 'object', properties, ...rest }] };
  }

  private referenceTo(schema: any): any {
    const name = `d${Object.keys(this.$defs).length}`;
    const anchor = this.random.pick([undefined, '$anchor', '$dynamicAnchor']);
    this.$defs[name] = anchor ? { [anchor]: name, allOf: [schema] } : schema;
    return { [anchor === '$dynamicAnchor' ? '$dynamicRef' : '$ref']: anchor ? `#${name}` : `#/$defs/${name}` };
  }

  private withChecks(schema: any, depth: number): any {
    // To us `nullable` takes null whatever else is said, and to ajv it does not.
    if (schema.nullable) return schema;
    const check = this.check(schema, depth);
    for (const owned of ['properties', 'items', 'type']) delete check[owned];
    return { ...check, ...schema };
  }

  /** Keywords that only constrain, and name no field that `of` lacks. */
  private check(of: any, depth: number): any {
    const { random } = this;
    const check: any = {};
    const sometimes = (chance: number, keyword: string, make: () => unknown) => {
      if (random.chance(chance)) check[keyword] = make();
    };
    const types = [of.type ?? []].flat();
    const small = () => random.integer(0, 3);
    if (types.includes('string')) {
      sometimes(0.2, 'minLength', small);
      sometimes(0.6, 'maxLength', () => random.integer(1, 3));
      sometimes(0.2, 'pattern', () => random.pick(PATTERNS));
      sometimes(0.1, 'enum', () => this.distinct(() => random.pick(STRINGS)));
      sometimes(check.maxLength ? 0.05 : 0.4, 'format', () => random.pick(Object.keys(FORMATS)));
    } else if (types.includes('integer') || types.includes('number')) {
      sometimes(0.3, random.pick(['minimum', 'exclusiveMinimum']), () => random.pick(NUMBERS.slice(0, 9)));
      sometimes(0.3, random.pick(['maximum', 'exclusiveMaximum']), () => random.pick(NUMBERS));
      sometimes(0.1, 'multipleOf', () => random.pick([0.25, 0.5, 1, 1.5, 2]));
      sometimes(0.1, 'enum', () => this.distinct(() => random.pick(types.includes('number') ? NUMBERS : [0, 1, 2])));
    } else if (types.includes('array')) {
      sometimes(0.2, 'minItems', () => random.integer(0, 2));
      sometimes(0.2, 'uniqueItems', () => true);
      sometimes(0.2, 'contains', () => this.check(of.items || {}, 0));
      sometimes(check.contains ? 0.4 : 0, random.pick(['minContains', 'maxContains']), () => random.integer(1, 2));
      // Inside a loop or beside `prefixItems`, ajv can let an empty list pass `contains`.
      if (check.contains) check.minItems ||= 1;
      sometimes(of.prefixItems ? 0 : 0.3, 'items', () => this.check(of.items, 0));
    } else if (types.includes('object')) {
      const names = of.additionalProperties === false && !of.patternProperties ? Object.keys(of.properties) : NAMES;
      const name = () => random.pick(names);
      const declared = Object.keys(of.properties ?? {});
      sometimes(0.5, 'required', () => this.distinct(name));
      sometimes(0.1, random.pick(['minProperties', 'maxProperties']), () => random.integer(1, 2));
      sometimes(0.1, 'dependentRequired', () => ({ [name()]: [name()] }));
      sometimes(0.05, 'dependencies', () => ({ [name()]: random.pick([[name()], { required: [name()] }]) }));
      sometimes(depth * 0.1, 'dependentSchemas', () => ({ [name()]: this.check(of, 0) }));
      sometimes(of.additionalProperties === true ? 0 : 0.1, 'propertyNames', () =>
        this.check({ type: 'string' }, depth),
      );
      sometimes(declared.length > 0 ? 0.6 : 0, 'properties', () => {
        const picked = random.pick(declared);
        return { [picked]: this.check(of.properties[picked], 0) };
      });
    }
    if (types.length > 1) sometimes(0.3, 'type', () => random.pick(types));
    // Alone these say nothing, whatever the schema beside them has.
    sometimes(0.05, random.pick(['then', 'else']), () => false);
    sometimes(check.contains ? 0 : 0.03, 'maxContains', () => 0);
    sometimes(0.02, 'format', () => check.format ?? 'ipv4');
    if (depth === 0) return check;
    const inner = () => this.check(of, depth - 1);
    const negated = inner();
    sometimes(Object.keys(negated).length > 0 ? 0.1 : 0, 'not', () => negated);
    sometimes(0.1, random.pick(['anyOf', 'oneOf', 'allOf']), () => random.list(1, 3, inner));
    sometimes(0.1, 'if', inner);
    for (const branch of ['then', 'else']) sometimes(check.if ? 0.7 : 0, branch, inner);
    return check;
  }

  value(schema: any): unknown {
    const { random } = this;
    if (typeof schema !== 'object' || random.chance(0.04)) return this.anyValue();
    const reference = schema.$ref ?? schema.$dynamicRef;
    if (reference) return this.value(this.$defs[/d\d+$/.exec(reference)![0]]);
    if (schema.nullable && random.chance(0.2)) return null;
    if (schema.format && random.chance(0.4)) return FORMATS[schema.format];
    if (schema.unevaluatedProperties === false) return this.objectValue({ properties: this.fieldsOf.get(schema) }, 0.3);
    if (schema.const !== undefined) return schema.const;
    if (schema.enum && random.chance(0.7)) return random.pick(schema.enum);
    const members = schema.anyOf ?? schema.oneOf ?? schema.allOf;
    if (!schema.type && members) {
      const typed = members.filter(
        (member) =>
          !schema.allOf ||
          (member.type ?? member.$ref ?? member.$dynamicRef ?? member.anyOf ?? member.oneOf ?? member.allOf),
      );
      const [first, second] = [this.value(random.pick(typed)), this.value(random.pick(typed))] as any[];
      return first?.constructor === Object && second?.constructor === Object && random.chance(0.2)
        ? { ...first, ...second }
        : first;
    }
    switch (random.pick([schema.type].flat())) {
      case 'null':
        return null;
      case 'string':
        return random.pick(STRINGS);
      case 'integer':
        return random.pick(NUMBERS.filter(Number.isInteger));
      case 'number':
        return random.pick(NUMBERS);
      case 'boolean':
        return random.chance(0.5);
      case 'array':
        return random.list(0, 3, (index) =>
          this.value(schema.prefixItems?.[index] ?? schema.items ?? schema.unevaluatedItems),
        );
      case 'object':
        return this.objectValue(schema);
      default:
        return this.anyValue();
    }
  }

  private objectValue(
    { properties = {}, required = [], additionalProperties, patternProperties = {} }: any,
    share = 0.6,
  ): unknown {
    const { random } = this;
    const others = additionalProperties || Object.values(patternProperties)[0];
    const declared = Object.keys(properties).filter(() => random.chance(share));
    const extra = others || random.chance(0.05) ? random.list(0, 2, () => random.pick([...NAMES, ...STRINGS])) : [];
    const names = [...required.filter(() => random.chance(0.9)), ...declared, ...extra];
    return Object.fromEntries(names.map((name) => [name, this.value(properties[name] ?? others)]));
  }

  private anyValue(): unknown {
    const scalar = this.scalarValue();
    return this.random.pick([scalar, scalar, scalar, null, [], [scalar], {}, { a: scalar }]);
  }

  private scalarValue(): unknown {
    return this.random.pick(this.random.pick<unknown[]>([STRINGS, NUMBERS, [true, false]]));
  }

  private names(): string[] {
    return this.distinct(() => this.random.pick(NAMES));
  }

  private distinct<T>(make: () => T): T[] {
    return [...new Set(this.random.list(1, 3, make))];
  }
}
