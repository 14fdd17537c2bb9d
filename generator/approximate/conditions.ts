// A schema as a condition that the server can check. Where it cannot, the condition errs in the direction asked for.
import { equalJson, getOwn } from '../../lib/core/json.js';
import { LimitExceeded } from '../../lib/core/limit.js';
import { all, any, exactlyOne, implies, isOfType, not } from '../lower/conditions/condition.js';
import type { Condition, SizeKeyword, Slot } from '../lower/conditions/condition.js';
import { isCatchAll } from '../lower/conditions/keys.js';
import { boundKeywords, boundsOf, dividesExactly } from '../lower/conditions/limits.js';
import { exactEnum } from '../lower/conditions/scalars.js';
import { splitLookaheads } from '../model/ecma-pattern.js';
import { includesJson } from '../lower/normalize/parts.js';
import { UNDECLARED } from '../lower/shape.js';
import { ANY, ARRAY, NUMBER, OBJECT, STRING, type Types } from '../lower/types.js';
import { isImpliedField } from '../model/metadata.js';
import type { SourceSchema } from '../model/schema.js';
import type { Node } from './graph.js';
import { demandsOf, kindOfValue, KINDS, takesAll, takesNull, typesOf, writtenTypes } from './kinds.js';
import type { Place, Work } from './place.js';
import { alongside, serverPattern } from './projection.js';

/** Listing the sets of fields that an object may have doubles with each optional one. */
const MAX_OPTIONAL_FIELDS = { roomy: 6, cramped: 3 };
const ROOMY_BYTES = 150_000;

export interface Question {
  /** Undefined for a value that is stored without a schema. */
  place: Place | undefined;
  /** The answer where the server cannot tell: true takes too much, and false, as under `not`, too little. */
  doubt: boolean;
  /** Levels of fields and items that may still be looked into. */
  depth: number;
}

const flipped = (question: Question): Question => ({ ...question, doubt: !question.doubt });

/** A condition on one kind of value that the others are to pass. */
export function onlyOn(kind: Types, among: Types, condition: Condition): Condition {
  return ignoresOtherKinds(condition) ? condition : implies(isOfType(kind, among), condition);
}

function ignoresOtherKinds(condition: Condition): boolean {
  if (typeof condition === 'boolean') return condition;
  if (condition.kind === 'all') return condition.of.every(ignoresOtherKinds);
  if (condition.kind === 'any') return condition.of.some(ignoresOtherKinds);
  return ['size', 'pattern', 'has', 'items'].includes(condition.kind);
}

/** One attempt, which gives up with `LimitExceeded` after so many steps. */
export class Conditions {
  /** How often the server could not tell. */
  doubts = 0;

  constructor(
    private readonly work: Work,
    public stepsLeft: number,
  ) {}

  /** What one keyword asks of values of one kind, beyond what their place already does. */
  ofKeyword(node: Node, keyword: keyof Node & string, kind: Types, question: Question): Condition {
    const among = (question.place?.types ?? ANY) & kind;
    const of = (inner: Node | undefined, asked = question): Condition => !inner || this.ofKind(inner, kind, asked);
    switch (keyword) {
      case 'type':
        return isOfType(writtenTypes(node) & ANY, among);
      case 'enum':
        return this.listed(node, among, question);
      case 'allOf':
        return all(node.allOf!.map((member) => of(member)));
      case 'anyOf':
        return any(node.anyOf!.map((arm) => of(arm)));
      case 'oneOf': {
        const before = this.doubts;
        const arms = node.oneOf!.map((arm) => of(arm));
        if (this.doubts === before) return exactlyOne(arms);
        return question.doubt ? any(arms) : node.oneOf!.filter((arm) => typesOf(arm) & kind).length === 1 && any(arms);
      }
      case 'not':
        return not(of(node.not, flipped(question)));
      case 'if': {
        const [then, otherwise] = [of(node.then), of(node.else)];
        return all([
          then === true || implies(of(node.if, flipped(question)), then),
          otherwise === true || any([otherwise, of(node.if)]),
        ]);
      }
    }
    if (kind === OBJECT) return this.onObject(node, keyword, question);
    if (kind === ARRAY) return this.onList(node, keyword, question);
    if (kind === STRING) return this.onString(node, keyword, question);
    return kind !== NUMBER || this.onNumber(node, keyword, among, question);
  }

  private inDoubt({ doubt }: Question): boolean {
    this.doubts++;
    return doubt;
  }

  private ofValue(node: Node, question: Question): Condition {
    const among = question.place?.types ?? ANY;
    const each = KINDS.filter((kind) => kind & among)
      .map((kind) => ({ kind, condition: this.ofKind(node, kind, question) }))
      .filter(({ condition }) => condition !== false);
    const taken = each.reduce((types, { kind }) => types | kind, 0) & among;
    const guarded = each.map(({ kind, condition }) => (each.length === 1 ? condition : onlyOn(kind, among, condition)));
    return all([among === 0 || isOfType(taken, among), ...guarded]);
  }

  private ofKind(node: Node, kind: Types, question: Question): Condition {
    if (--this.stepsLeft < 0) throw new LimitExceeded('the condition is too large');
    if (question.place?.view(kind).parts.has(node)) return true;
    if (!(typesOf(node) & kind)) return false;
    return all(demandsOf(node).map((keyword) => this.ofKeyword(node, keyword, kind, question)));
  }

  private listed(node: Node, among: Types, question: Question): Condition {
    const possible = question.place?.schema.enum?.filter((value) => kindOfValue(value) & among);
    const values = node.enum!.filter((it) => kindOfValue(it) & among && (!possible || includesJson(possible, it)));
    if (possible?.every((value) => includesJson(values, value))) return true;
    return values.some((value) => typeof value === 'object') ? this.inDoubt(question) : exactEnum(values, among);
  }

  private size(keyword: SizeKeyword, limit: number, question: Question): Condition {
    const isMinimum = keyword.startsWith('min');
    const enforced = question.place?.schema[keyword] ?? (isMinimum ? 0 : Number.MAX_SAFE_INTEGER);
    if (isMinimum ? enforced >= limit : enforced <= limit) return true;
    return Number.isSafeInteger(limit) && { kind: 'size', keyword, limit };
  }

  private onString(node: Node, keyword: string, question: Question): Condition {
    const enforced = question.place?.schema;
    if (keyword === 'minLength' || keyword === 'maxLength') return this.size(keyword, node[keyword]!, question);
    if (keyword === 'format' || keyword === 'serverFormat') {
      return node[keyword] === enforced?.format || this.inDoubt(question);
    }
    if (keyword !== 'pattern' || node.pattern === enforced?.pattern) return true;
    const { rest, lookaheads } = splitLookaheads(node.pattern!);
    const matches = (written: string, asked: Question): Condition => {
      const pattern = serverPattern(written, this.work.isEcma);
      return pattern === undefined ? this.inDoubt(asked) : { kind: 'pattern', pattern };
    };
    const ahead = lookaheads.map(({ pattern, mustMatch }) =>
      mustMatch ? matches(pattern, question) : not(matches(pattern, flipped(question))),
    );
    return all([matches(rest, question), ...ahead]);
  }

  private onNumber(node: Node, keyword: string, types: Types, question: Question): Condition {
    const enforced = question.place?.schema ?? {};
    if (keyword === 'multipleOf') {
      const factor = Number(node.multipleOf);
      if (factor === enforced.multipleOf) return true;
      return Number.isSafeInteger(factor) || (factor % 1 !== 0 && dividesExactly(factor))
        ? { kind: 'multiple', factor }
        : this.inDoubt(question);
    }
    if (!/^(exclusiveM|m)(in|ax)imum$/.test(keyword)) return true;
    const [bound] = boundsOf({ [keyword]: (node as SourceSchema)[keyword as 'minimum'] });
    if (boundsOf(enforced).some((other) => equalJson(other, bound))) return true;
    return boundKeywords(bound!, types) ? { kind: 'bound', bound: bound!, types } : this.inDoubt(question);
  }

  private onList(node: Node, keyword: string, question: Question): Condition {
    const { prefixItems = [], items, contains, minContains = 1, maxContains } = node;
    switch (keyword) {
      case 'minItems':
      case 'maxItems':
        return this.size(keyword, node[keyword]!, question);
      case 'items':
        if (typesOf(items!) === 0) return this.size('maxItems', prefixItems.length, question);
        if (prefixItems.length === 0) return this.everyItem(items!, question);
        return this.holdsOfEach([items!], question.place?.items, question);
      case 'prefixItems':
        return this.holdsOfEach(prefixItems, question.place?.items, question);
      case 'uniqueItems':
        return !node.uniqueItems || question.place?.schema.uniqueItems === true || this.inDoubt(question);
      case 'contains': {
        const some = minContains === 0 || not(this.everyItem({ not: contains! }, flipped(question)));
        return all([some, (minContains <= 1 && maxContains === undefined) || this.inDoubt(question)]);
      }
      case 'unevaluatedItems':
        return items !== undefined || takesAll(node.unevaluatedItems!) || this.inDoubt(question);
    }
    return true;
  }

  private everyItem(node: Node, question: Question): Condition {
    const slot = this.slot(node, question.place?.items, question);
    const onValues = slot.of === true || ({ kind: 'items', from: 0, slot: { ...slot, onNull: true } } as const);
    return all([onValues, slot.onNull !== false || this.inDoubt(question)]);
  }

  /** For demands on some members, which the server cannot tell apart: they are met only if all members meet them. */
  private holdsOfEach(nodes: Node[], members: Place | undefined, question: Question): boolean {
    const before = this.doubts;
    const slots = nodes.map((node) => this.slot(node, members, { ...question, depth: Math.min(question.depth, 1) }));
    const isMet = this.doubts === before && slots.every(({ of, onNull }) => of === true && onNull !== false);
    return isMet || this.inDoubt(question);
  }

  private slot(node: Node, place: Place | undefined, { doubt, depth }: Question): Slot {
    const onNull = !place || takesNull(place.node) ? takesNull(node) : undefined;
    const isEnforced = takesAll(node) || place?.kinds.every((kind) => place.view(kind).parts.has(node));
    const question = { place, doubt, depth: depth - 1 };
    const isTooDeep = depth <= 0 && typesOf(node) !== 0;
    const of = isEnforced === true || (isTooDeep ? this.inDoubt(question) : this.ofValue(node, question));
    return { shape: UNDECLARED, of, onNull };
  }

  private has(name: string, { place }: Question): Condition {
    if (place?.schema.required?.includes(name)) return true;
    const isImplied = place?.path.length === 0 && isImpliedField(name);
    return (!place?.isClosed || place.fields.has(name) || isImplied) && { kind: 'has', name };
  }

  private field(name: string, node: Node, question: Question): Condition {
    const has = this.has(name, question);
    if (has === false || typesOf(node) === 0) return not(has);
    const slot = this.slot(node, question.place?.fields.get(name) ?? question.place?.values, question);
    if (slot.of === true && slot.onNull !== false) return true;
    if (slot.of === false && slot.onNull !== true) return not(has);
    // The server lets no junctor describe a field of this name.
    return name === 'metadata' ? this.inDoubt(question) : { kind: 'field', name, slot };
  }

  private onObject(node: Node, keyword: string, question: Question): Condition {
    const { place } = question;
    const { projections } = this.work;
    const declared = (): string[] => [...(place?.fields.keys() ?? [])];
    const ofTheRest = (nodes: Node[]): boolean =>
      place?.isClosed === true || this.holdsOfEach(nodes, place?.values, question);
    switch (keyword) {
      case 'minProperties':
      case 'maxProperties':
        return this.size(keyword, node[keyword]!, question);
      case 'required':
        return all(node.required!.map((name) => this.has(name, question)));
      case 'properties':
        return all(Object.entries(node.properties!).map(([name, field]) => this.field(name, field, question)));
      case 'patternProperties': {
        const patterns = Object.entries(node.patternProperties!);
        const named = patterns.flatMap(([pattern, schema]) =>
          declared().map((name) => !projections.isMatch(pattern, name) || this.field(name, schema, question)),
        );
        return all([...named, ofTheRest(patterns.map(([, schema]) => schema))]);
      }
      case 'additionalProperties':
        return this.additional(node, declared(), question);
      case 'unevaluatedProperties': {
        if (node.additionalProperties ?? takesAll(node.unevaluatedProperties!)) return true;
        const isCertain = (part: Node): boolean => place!.view(OBJECT).parts.has(part) || !part.properties;
        const isWhatClosesIt = place?.isClosed && place.view(OBJECT).parts.has(node);
        return (isWhatClosesIt === true && [...alongside(node)].every(isCertain)) || this.inDoubt(question);
      }
      case 'propertyNames': {
        const names = node.propertyNames!;
        if (demandsOf(names).every((it) => it === 'type') && typesOf(names) & STRING) return true;
        const isMet = place?.isClosed && declared().every((name) => this.work.original.takes(names, name));
        return isMet === true || this.inDoubt(question);
      }
      case 'dependentRequired':
      case 'dependentSchemas': {
        const demand = (it: Node | string[]): Node => (Array.isArray(it) ? { required: it } : it);
        const entries = Object.entries<Node | string[]>(node[keyword]!);
        return all(
          entries.map(([name, it]) => implies(this.has(name, question), this.ofKind(demand(it), OBJECT, question))),
        );
      }
    }
    return true;
  }

  private additional(node: Node, declared: string[], question: Question): Condition {
    const { properties = {}, patternProperties = {}, required = [] } = node;
    const [schema, patterns] = [node.additionalProperties!, Object.keys(patternProperties)];
    if (patterns.some(isCatchAll)) return true;
    const isOwn = (name: string): boolean =>
      getOwn(properties, name) !== undefined || patterns.some((it) => this.work.projections.isMatch(it, name));
    const others = takesAll(schema) ? [] : declared.filter((name) => !isOwn(name));
    this.stepsLeft -= others.length;
    // Refusing the fields of all other arms is bulky, and the first thing to go.
    if (others.length > 0 && question.depth <= 1 && !question.place?.view(OBJECT).parts.has(node)) {
      return this.inDoubt(question);
    }
    const named = (): Condition => all(others.map((name) => this.field(name, schema, question)));
    if (question.place?.isClosed) return named();
    if (typesOf(schema) !== 0) return all([named(), this.holdsOfEach([schema], question.place?.values, question)]);

    const names = Object.keys(properties);
    const needed = [...new Set(required)].filter((name) => names.includes(name));
    const limit = MAX_OPTIONAL_FIELDS[this.work.bytes > ROOMY_BYTES && question.depth > 3 ? 'roomy' : 'cramped'];
    if (patterns.length > 0 || names.length - needed.length > limit) return this.inDoubt(question);
    return all([...needed.map((name) => this.has(name, question)), { kind: 'onlyFields', names, required: needed }]);
  }
}
