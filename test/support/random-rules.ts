// Seeded random CEL rules over any schema, using every library that the server has.
import { escapeFieldName } from '../../lib/validator/cel/field-names.js';
import type { Schema } from '../../lib/validator/crd.js';
import type { Random } from './random.js';
import { GENERIC_TEMPLATES, LITERALS, TEMPLATES, TEXTS } from './rule-templates.js';

export interface RandomRuleOptions {
  /** Also reads `oldSelf`. */
  transition?: boolean;
  /** How deeply calls nest. */
  depth?: number;
  /** The chance that an argument has the wrong type. Most such rules are refused. */
  mistakes?: number;
}

const NUMBERS = ['int', 'uint', 'double'];
const ORDERED = [...NUMBERS, 'string', 'bool', 'bytes', 'duration', 'timestamp'];
const COMMON = [...ORDERED, 'int', 'int', 'string', 'string', 'string', 'list<int>', 'list<string>', 'map<string>'];
const SCALAR_TYPES = { integer: 'int', number: 'double', boolean: 'bool', string: 'string' };
const FORMAT_TYPES = new Map(
  Object.entries({ byte: 'bytes', duration: 'duration', date: 'timestamp', 'date-time': 'timestamp' }),
);

/** Something that is in scope, or can be reached from what is. */
interface Source {
  text: string;
  type: string;
}

const containerOf = (type: string) => /^(list|map|optional)<(.*)>$/.exec(type)?.slice(1) ?? [];

class RuleMaker {
  private readonly objects = new Map<string, Schema>();
  private readonly objectNames = new Map<Schema, string>();
  private variableCount = 0;

  constructor(
    private readonly random: Random,
    private readonly mistakes: number,
  ) {}

  /** Undefined for what rules cannot see. */
  typeOf(schema: Schema): string | undefined {
    if (schema['x-kubernetes-int-or-string']) return 'dyn';
    const element = schema.items ?? (typeof schema.additionalProperties === 'object' && schema.additionalProperties);
    if (element) return this.typeOf(element) && `${schema.items ? 'list' : 'map'}<${this.typeOf(element)}>`;
    if (schema.type !== 'object') {
      return (schema.type === 'string' && FORMAT_TYPES.get(schema.format)) || SCALAR_TYPES[schema.type];
    }
    if (!this.objectNames.has(schema)) this.objectNames.set(schema, `object${this.objects.size}`);
    this.objects.set(this.objectNames.get(schema), schema);
    return this.objectNames.get(schema);
  }

  sourcesIn(text: string, type: string | undefined): Source[] {
    if (type === undefined) return [];
    if (type === 'dyn') return ['int', 'string'].map((usedAs) => ({ text, type: usedAs }));
    const fields = Object.entries(this.objects.get(type)?.properties ?? {}).flatMap(([name, schema]) => {
      const [field, fieldType] = [escapeFieldName(name), this.typeOf(schema)];
      if (!field || !fieldType) return [];
      return [
        { text: `has(${text}.${field})`, type: 'bool' },
        { text: `${text}.?${field}`, type: `optional<${fieldType}>` },
        ...this.sourcesIn(`${text}.${field}`, fieldType),
      ];
    });
    return [{ text, type }, ...fields];
  }

  /** Types that no literal has must come from the schema. */
  private canMake(type: string, scope: Source[]): boolean {
    const [, element] = containerOf(type);
    if (type in LITERALS || scope.some((source) => source.type === type)) return true;
    return element !== undefined && this.canMake(element, scope);
  }

  expression(type: string, scope: Source[], depth: number): string {
    const { random } = this;
    if (random.chance(this.mistakes)) type = random.pick(COMMON);
    if (type in TEXTS) return random.chance(0.85) ? random.pick(TEXTS[type]) : this.expression('string', scope, 0);
    const [container, element] = containerOf(type);
    if (depth <= 0 || random.chance(0.15)) return this.leaf(type, scope);

    const own = TEMPLATES[type] && random.chance(container ? 0.4 : 0.8) ? TEMPLATES[type] : undefined;
    const ofContainer = container && random.chance(0.85) ? GENERIC_TEMPLATES[container] : undefined;
    const ofAny = [...GENERIC_TEMPLATES.any, ...(ORDERED.includes(type) ? GENERIC_TEMPLATES.ordered : [])];
    const template = random.pick(own ?? ofContainer ?? ofAny);
    return this.fill(template, !own && ofContainer ? element : type, scope, depth) ?? this.leaf(type, scope);
  }

  fill(template: string, result: string, outerScope: Source[], depth: number): string | undefined {
    const { random } = this;
    const inScope = outerScope.map((source) => containerOf(source.type)[1] ?? source.type);
    const anyType = () => random.pick(inScope.length > 0 && random.chance(0.5) ? inScope : COMMON);
    const chosen = { R: result, T: anyType(), U: anyType(), N: random.pick(NUMBERS), O: random.pick(ORDERED) };
    let scope = outerScope;
    let isPossible = true;
    const text = template.replace(/([#@])([\w<>]+)\1/g, (_hole, mark, pattern) => {
      const type = pattern.replace(/\b[RTUNO]\b/, (letter) => chosen[letter]);
      if (mark === '@') {
        const name = `v${this.variableCount++}`;
        const reached = this.sourcesIn(name, type);
        scope = [...scope, ...reached, ...reached, ...reached];
        return name;
      }
      isPossible &&= type in TEXTS || this.canMake(type, scope);
      return isPossible ? this.expression(type, scope, depth - 1) : '';
    });
    return isPossible ? text : undefined;
  }

  private leaf(type: string, scope: Source[]): string {
    const { random } = this;
    const sources = scope.filter((source) => source.type === type);
    const [container, element] = containerOf(type);
    const hasLiteral = type in LITERALS || (container && this.canMake(element, scope));
    if (sources.length > 0 && (!hasLiteral || random.chance(0.65))) return random.pick(sources).text;
    if (!container) return random.pick(LITERALS[type]);
    const item = () => this.leaf(element, scope);
    if (container === 'list') return `[${random.list(1, 3, item).join(', ')}]`;
    return container === 'map' ? `{'a': ${item()}}` : `optional.of(${item()})`;
  }
}

function prepare(random: Random, schema: Schema, { transition, mistakes = 0 }: RandomRuleOptions) {
  const maker = new RuleMaker(random, mistakes);
  const roots = transition ? ['self', 'oldSelf'] : ['self'];
  return { maker, scope: roots.flatMap((name) => maker.sourcesIn(name, maker.typeOf(schema))) };
}

/** Nearly always well typed. It may well be over budget, or fail when it runs. */
export function randomRule(random: Random, schema: Schema, options: RandomRuleOptions = {}): string {
  const { maker, scope } = prepare(random, schema, options);
  return maker.expression('bool', scope, options.depth ?? random.integer(1, 3));
}

/** Of any type that `format` can print. */
export function randomExpression(random: Random, schema: Schema, options: RandomRuleOptions = {}): string {
  const { maker, scope } = prepare(random, schema, options);
  return maker.expression(
    random.pick([...COMMON, 'bool', 'bool', 'bool', 'bool']),
    scope,
    options.depth ?? random.integer(1, 4),
  );
}
