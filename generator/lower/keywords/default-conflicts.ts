// The server fills in defaults before it checks an object, so a default can make a valid object fail.
import { getOwn, isJsonObject, stringifyJson, type JsonValue } from '../../../lib/core/json.js';
import { error, warning } from '../../model/diagnostic.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { meetsKeywords } from '../../values/judge.js';
import { holdsInEveryWorld, type World } from '../../values/world.js';
import { all, type Condition, type Slot } from '../conditions/condition.js';
import { dependenciesCondition, logicCondition, namesCondition } from '../conditions/from-schema.js';
import { groupsCondition } from '../conditions/keys.js';
import { toKeywords } from '../conditions/to-keywords.js';
import type { Draft } from '../draft.js';
import { Run } from '../scope.js';
import type { Shape } from '../shape.js';
import { BOOLEAN, OBJECT } from '../types.js';

const CHECKS = [
  'not',
  'dependentRequired',
  'dependentSchemas',
  'propertyNames',
  'if',
  'allOf',
  'anyOf',
  'oneOf',
] as const;
/** These pick what applies. That the value of a default does so is most often meant. */
const CHOICES = ['if', 'allOf', 'anyOf', 'oneOf'];
/** Kinds of object tried for one condition. */
const MAX_CASES = 2000;

interface Defaulted {
  path: string[];
  field: Shape;
  /** Whether a condition looks at its value, and not only at whether it is there. */
  isRead: boolean;
}

export function refuseTrippingDefaults(draft: Draft): void {
  const { flat, scope } = draft;
  if (!(draft.shape.types & OBJECT) || scope.run.isQuiet || scope.allow.includes('union-default')) return;
  const shape = { ...draft.shape, types: OBJECT };
  refuseDefaultsPastLimit(draft);
  const keywords = CHECKS.filter((keyword) => flat[keyword] !== undefined);
  if (keywords.length === 0 || !hasDefaults(shape)) return;

  const conditions = keywords.map((keyword) => {
    const part: SourceSchema = {
      [keyword]: flat[keyword],
      ...(keyword === 'if' && { then: flat.then, else: flat.else }),
    };
    return scope.run.quietly(() =>
      all([logicCondition, dependenciesCondition, namesCondition].map((of) => of(part, shape, scope))),
    );
  });
  const whole = all([...conditions, groupsCondition(flat, shape)]);
  for (const [index, keyword] of keywords.entries()) {
    for (const condition of conjunctsOf(conditions[index]!)) {
      const blamed = trippingDefault(condition, whole, shape);
      if (blamed) report(draft, blamed, keyword, blamed.isRead && CHOICES.includes(keyword));
    }
  }
}

function conjunctsOf(condition: Condition): Condition[] {
  return typeof condition === 'object' && condition.kind === 'all' ? condition.of : [condition];
}

/** Looks for an object that meets `whole` as it is written, and fails `condition` once it has its defaults. */
function trippingDefault(condition: Condition, whole: Condition, shape: Shape): Defaulted | undefined {
  const defaults = defaultsIn(condition, shape, []);
  if (defaults.length === 0) return undefined;
  let blamed: Defaulted | undefined;
  const isHarmless = (world: World): boolean => {
    const meets = (checked: Condition, fills: (path: string) => boolean): boolean =>
      new Reading(world, fills).meets(checked, shape, []);
    // One default may make up for another, so all are filled in together.
    if (meets(condition, () => true) || !meets(condition, () => false) || !meets(whole, () => false)) return true;
    blamed = defaults.find(({ path }) => !meets(condition, (other) => other === path.join('.'))) ?? defaults[0];
    return false;
  };
  holdsInEveryWorld(isHarmless, { cases: MAX_CASES });
  return blamed && { ...blamed, isRead: defaults.some(({ field, isRead }) => field === blamed!.field && isRead) };
}

function refuseDefaultsPastLimit(draft: Draft): void {
  const { flat, shape } = draft;
  if (flat.maxProperties === undefined || (!shape.open && shape.fields.size <= flat.maxProperties)) return;
  for (const [name, field] of shape.fields) {
    if (field.schema.default === undefined || flat.required?.includes(name)) continue;
    return report(draft, { path: [name], field, isRead: false }, 'maxProperties', false);
  }
}

function report(draft: Draft, { path, field }: Defaulted, keyword: string, mayBeMeant: boolean): void {
  const at = locationOf(field.flat, 'default') ?? draft.at();
  const code = mayBeMeant ? 'deciding-default' : 'union-default';
  const allowed = [...draft.scope.allow, ...(field.flat['x-allow'] ?? [])];
  const isTold = draft.scope.run.diagnostics.some(
    (told) =>
      told.code === 'union-default' && told.file === at?.file && told.line === at?.line && told.column === at?.column,
  );
  if (isTold || allowed.includes(code) || allowed.includes('union-default')) return;
  const name = path.join('.');
  const message = `the server fills in the default of ${name} first, so an object that is valid without ${name} can then fail ${keyword}`;
  const hint = mayBeMeant
    ? 'If that is meant, allow deciding-default. If not, apply the default in the controller.'
    : 'Remove the default and apply it in the controller.';
  draft.report((mayBeMeant ? warning : error)(code, at, message, hint));
}

const withDefaults = new WeakMap<Shape['fields'], boolean>();

function hasDefaults({ fields }: Shape): boolean {
  if (!withDefaults.has(fields)) {
    withDefaults.set(
      fields,
      [...fields.values()].some((field) => field.schema.default !== undefined || hasDefaults(field)),
    );
  }
  return withDefaults.get(fields)!;
}

/** The fields with a default that the condition asks about. */
function defaultsIn(condition: Condition, shape: Shape, path: string[]): Defaulted[] {
  if (typeof condition === 'boolean') return [];
  const named = (name: string, isRead: boolean): Defaulted[] => {
    const field = shape.fields.get(name);
    return field?.schema.default === undefined ? [] : [{ path: [...path, name], field, isRead }];
  };
  switch (condition.kind) {
    case 'all':
    case 'any':
    case 'one':
    case 'not':
      return [condition.of].flat().flatMap((member) => defaultsIn(member, shape, path));
    case 'has':
      return named(condition.name, false);
    case 'field': {
      const { name, slot } = condition;
      return [...named(name, true), ...defaultsIn(slot.of, slot.shape, [...path, name])];
    }
    default:
      return [];
  }
}

/** One object, of which a world says what it has, with some of its defaults filled in. */
class Reading {
  /** The search has its own bound, and must not use up the steps of the build. */
  private readonly run = new Run(false, undefined);

  constructor(
    private readonly world: World,
    private readonly fills: (path: string) => boolean,
  ) {}

  meets(condition: Condition, shape: Shape, path: string[]): boolean {
    if (typeof condition === 'boolean') return condition;
    const holds = (member: Condition): boolean => this.meets(member, shape, path);
    switch (condition.kind) {
      case 'all':
        return condition.of.every(holds);
      case 'any':
        return condition.of.some(holds);
      case 'one':
        return condition.of.filter(holds).length === 1;
      case 'not':
        return !holds(condition.of);
      case 'has':
        return this.isWritten(condition.name, shape, path) || this.defaultOf(condition.name, shape, path) !== undefined;
      case 'field': {
        const { name, slot } = condition;
        if (this.isWritten(name, shape, path)) return this.writtenMeets(slot, [...path, name]);
        const value = this.defaultOf(name, shape, path);
        return value === undefined || this.valueMeets(slot, value);
      }
      default:
        return this.either(condition, path);
    }
  }

  private isWritten(name: string, shape: Shape, path: string[]): boolean {
    return shape.schema.required?.includes(name) || this.world.choose(stringifyJson([...path, name]), [false, true]);
  }

  private defaultOf(name: string, shape: Shape, path: string[]): JsonValue | undefined {
    const field = shape.fields.get(name);
    return field && this.fills([...path, name].join('.')) ? storedDefault(field, field.schema.default) : undefined;
  }

  private writtenMeets(slot: Slot, path: string[]): boolean {
    const values = slot.shape.flat.enum ?? (slot.shape.types === BOOLEAN ? [true, false] : []);
    if (values.length === 0) return this.meets(slot.of, slot.shape, path);
    return this.valueMeets(slot, this.world.choose(`value ${stringifyJson(path)}`, values));
  }

  /** What only CEL can judge is taken to hold. */
  private valueMeets({ of, onNull = true }: Slot, value: JsonValue): boolean {
    return value === null ? onNull : meetsKeywords(toKeywords(of, this.run) ?? {}, value);
  }

  private either(condition: Condition, path: string[]): boolean {
    const check = toKeywords(condition, this.run);
    return !check || this.world.choose(stringifyJson([path, check]), [true, false]);
  }
}

/** The server goes on to fill in the defaults inside a default. */
function storedDefault({ fields }: Shape, value: JsonValue | undefined): JsonValue | undefined {
  if (!isJsonObject(value)) return value;
  const inner = [...fields].flatMap(([name, field]) => {
    const stored = storedDefault(field, getOwn(value, name) ?? field.schema.default);
    return stored === undefined ? [] : [[name, stored] as const];
  });
  return { ...value, ...Object.fromEntries(inner) };
}
