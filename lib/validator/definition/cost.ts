// The server's budgets for the estimated cost of rules, and what to bound in order to meet them.
import { maxCardinality, RULE_ESTIMATE_LIMIT, SCHEMA_ESTIMATE_LIMIT, type Program } from '../cel/index.js';
import { forbidden, type FieldError } from '../field-error.js';
import type { JsonPath } from '../../core/json.js';
import { fieldName, isResource, lineage, type Place } from './places.js';

/** A compiled rule or message expression. */
export interface Expression {
  place: Place;
  at: JsonPath;
  program: Program<unknown>;
  /** How many values of one resource it can run on. The server counts a message expression only once. */
  runs: number;
}

/** A list or map that a rule lies in, so that the rule runs once for each of its entries. */
interface Container {
  name: string;
  keyword: 'maxItems' | 'maxProperties';
  current: number | undefined;
}

const ROUND_BOUNDS = [1024, 256, 64, 32, 16, 8, 4, 2, 1];
/** A container this large suits most APIs. Where less would fit, the rule's own inputs are bounded first. */
const COMFORTABLE_BOUND = 16;
const BLAMED_RULES = 4;

function containersAround(place: Place): Container[] {
  // To the server, `additionalProperties: true` makes a map even of an object with declared fields.
  const isContainer = ({ schema }: Place): boolean =>
    schema.type === 'array' || (schema.type === 'object' && schema.additionalProperties !== undefined);
  const containers = lineage(place).slice(1).filter(isContainer).reverse();
  return containers.map((container) => {
    const keyword = container.schema.type === 'array' ? 'maxItems' : 'maxProperties';
    const bound = container.schema[keyword];
    return { name: fieldName(container), keyword, current: bound === undefined ? bound : Math.max(0, Number(bound)) };
  });
}

function runsWithin(containers: Container[], cap = Infinity): number {
  return containers.reduce((runs, { current = Infinity }) => runs * Math.min(current, cap), 1);
}

export function runsOf(place: Place): number {
  const containers = containersAround(place);
  const isBounded = containers.every(({ current }) => current !== undefined);
  return isBounded ? runsWithin(containers) : maxCardinality(place.schema, isResource(place));
}

const costOf = ({ program, runs }: Expression): number => program.estimatedCost * runs;

function advice(name: string, keyword: string, current: number | undefined, suggested: number): string {
  return `${keyword} ${suggested} on ${name}${current === undefined ? '' : ` (now ${current})`}`;
}

/** Bounds that together bring an expression within `limit`: on the containers around it, on its inputs, or both. */
function boundsToFit({ place, at, program, runs }: Expression, limit: number): string[] {
  const containers = at.at(-1) === 'rule' ? containersAround(place) : [];
  const capped = (cap: number): string[] =>
    containers
      .filter(({ current = Infinity }) => current > cap)
      .map(({ name, keyword, current }) => advice(name, keyword, current, cap));
  const inputs = (count: number): string[] =>
    program.boundsToFit(Math.floor(limit / count)).map(({ name, keyword, current, suggested }) => {
      const owner = place.role === 'root' ? name.replace(/^self\./, '') : name.replace(/^self/, () => fieldName(place));
      return advice(owner, keyword, current, suggested);
    });

  const widest = ROUND_BOUNDS.find((cap) => runsWithin(containers, cap) * program.estimatedCost <= limit) ?? 0;
  if (widest >= COMFORTABLE_BOUND) return capped(widest);
  const isBounded = containers.every(({ current }) => current !== undefined);
  const inputsAlone = isBounded ? inputs(runs) : [];
  if (inputsAlone.length > 0) return inputsAlone;
  const inputsToo = inputs(runsWithin(containers, COMFORTABLE_BOUND));
  if (inputsToo.length > 0) return [...capped(COMFORTABLE_BOUND), ...inputsToo];
  return widest > 0 ? capped(widest) : [];
}

function hintFor(expression: Expression, limit: number): string {
  const bounds = boundsToFit(expression, limit);
  if (bounds.length > 0) return `It fits with ${bounds.join(', and ')}.`;
  const unsized = expression.program.unsizedValue();
  if (unsized) {
    const remedy = 'Read a field with maxItems or maxLength there, or use format([...]) in a message.';
    return `The server cannot tell the size of ${unsized}, and takes it to be endless. ${remedy}`;
  }
  return 'Simplify it: no maxItems, maxProperties or maxLength on what it reads brings it within the budget.';
}

function excess(cost: number, limit: number): string {
  const factor = cost / limit;
  const budget = `the budget of ${limit.toLocaleString('en-US')}`;
  if (factor < 1.1) return `${(cost - limit).toLocaleString('en-US')} over ${budget}`;
  return `${factor >= 1e6 ? 'more than a million' : factor.toFixed(factor < 100 ? 1 : 0)} times ${budget}`;
}

function overBudget(expression: Expression): FieldError {
  const { at, runs } = expression;
  const repeats = runs > 1 ? `, since it may run on ${runs.toLocaleString('en-US')} values` : '';
  const message = `the ${at.at(-1)}'s estimated cost is ${excess(costOf(expression), RULE_ESTIMATE_LIMIT)}${repeats}`;
  return forbidden(at, message, hintFor(expression, RULE_ESTIMATE_LIMIT));
}

/** Each expression against its own budget, and their sum against the schema's. */
export function checkCosts(expressions: Expression[], rootAt: JsonPath): FieldError[] {
  const errors = expressions.filter((expression) => costOf(expression) > RULE_ESTIMATE_LIMIT).map(overBudget);
  // A rule that is over its own budget nearly always breaks the total too, which is then no news.
  const total = expressions.reduce((sum, expression) => sum + costOf(expression), 0);
  if (errors.length > 0 || total <= SCHEMA_ESTIMATE_LIMIT) return errors;

  const costliest = expressions.toSorted((a, b) => costOf(b) - costOf(a)).slice(0, BLAMED_RULES);
  const message = `the estimated cost of all rules together is ${excess(total, SCHEMA_ESTIMATE_LIMIT)}`;
  const blame = (expression: Expression): FieldError => {
    const share = `this ${expression.at.at(-1)} has ${((100 * costOf(expression)) / total).toFixed(1)}% of it`;
    const bounds = boundsToFit(expression, costOf(expression) / 10);
    const hint = bounds.length > 0 ? `It would cost a tenth or less with ${bounds.join(', and ')}.` : undefined;
    return forbidden(expression.at, `${message}, and ${share}`, hint);
  };
  const hint = 'Add or lower maxItems, maxProperties and maxLength where the costliest rules read.';
  return [...costliest.map(blame), forbidden(rootAt, message, hint)];
}
