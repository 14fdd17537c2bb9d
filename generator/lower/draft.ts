// A node while it is being lowered.
import type { Schema, ValidationRule } from '../../lib/validator/crd.js';
import type { Diagnostic, SourceLocation } from '../model/diagnostic.js';
import { locationOf, NOTES, type LoweredNotes, type LoweredSchema, type SourceSchema } from '../model/schema.js';
import type { RewriteCode } from './rewrites.js';
import type { Scope } from './scope.js';
import type { Shape } from './shape.js';

export type Lower = (source: SourceSchema, scope: Scope) => Shape;

export const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'] as const;

const UNCHANGED = /\bself\s*==\s*oldSelf\b|\boldSelf\s*==\s*self\b/;

export class Draft {
  readonly flat: SourceSchema;
  readonly schema: LoweredSchema;
  readonly notes: LoweredNotes;
  /** With the status subresource, the server takes no value checks at the root. */
  readonly takesChecks: boolean;
  readonly compared: Scope['compared'];

  constructor(
    readonly shape: Shape,
    readonly scope: Scope,
    private readonly lower: Lower,
  ) {
    this.flat = shape.flat;
    this.schema = shape.schema;
    this.notes = this.schema[NOTES] = { ...this.flat[NOTES] };
    if (scope.allow.length > 0) this.notes.allow = scope.allow;
    this.takesChecks = scope.role !== 'root' || !(scope.run.statusSubresource ?? this.flat.properties?.status);
    const isFrozen =
      this.flat['x-immutable'] || this.flat['x-kubernetes-validations']?.some(({ rule }) => UNCHANGED.test(rule));
    this.compared = scope.compared ?? (isFrozen ? 'old' : undefined);
  }

  at(keyword?: string): SourceLocation | undefined {
    return locationOf(this.flat, keyword) ?? this.scope.at;
  }

  report(diagnostic: Diagnostic): void {
    this.scope.run.report(diagnostic);
  }

  /** Whether the rewrite is on. Ask only where it would change something: the answer is noted. */
  rewrite(code: RewriteCode): boolean {
    if (this.scope.allow.includes(code)) return false;
    if (!this.notes.rewrites?.includes(code)) this.notes.rewrites = [...(this.notes.rewrites ?? []), code];
    return true;
  }

  copy(keywords: readonly (keyof Schema & keyof SourceSchema)[]): void {
    const schema = this.schema as Record<string, unknown>;
    for (const keyword of keywords) if (this.flat[keyword] !== undefined) schema[keyword] = this.flat[keyword];
  }

  child(source: SourceSchema, place?: Pick<Scope, 'role' | 'uncorrelated' | 'unpruned' | 'compared'>): Shape {
    const { run, allow, depth, uncorrelated } = this.scope;
    const descriptionLimit = this.flat['x-max-description-length'] ?? this.scope.descriptionLimit;
    const child = this.lower(source, {
      run,
      allow,
      descriptionLimit,
      at: this.at(),
      depth: depth + 1,
      role: place?.role,
      uncorrelated: uncorrelated || place?.uncorrelated,
      unpruned: place?.unpruned,
      hidden: this.scope.hidden || this.schema.type === undefined,
      compared: place?.compared ?? this.compared,
    });
    this.shape.size += child.size;
    this.shape.incomparable ||= child.incomparable;
    return child;
  }

  /** Notes that `keyword` of the lowered node stems from `at`. */
  place(keyword: string, at: SourceLocation | undefined): void {
    if (at) this.notes.keywordAt = { ...this.notes.keywordAt, [keyword]: at };
  }

  addRule(rule: ValidationRule, at: SourceLocation | undefined): void {
    const rules = this.schema['x-kubernetes-validations'] ?? [];
    if (rules.some((other) => other.rule === rule.rule)) return;
    this.place(`x-kubernetes-validations/${rules.length}`, at);
    this.schema['x-kubernetes-validations'] = [...rules, rule];
  }

  /** Adds keywords as they were written. The checks that lowering has put under their junctors make way. */
  addAsWritten(keywords: Schema): void {
    const displaced: Schema = {};
    for (const junctor of JUNCTORS) {
      if (keywords[junctor] && this.schema[junctor]) Object.assign(displaced, { [junctor]: this.schema[junctor] });
    }
    Object.assign(this.schema, keywords);
    this.addCheck(displaced, undefined);
  }

  /** Adds value checks: under their own junctor where that is free, and else as a member of `allOf`. */
  addCheck(check: Schema, at: SourceLocation | undefined): void {
    const { allOf = [], ...rest } = check;
    for (const junctor of ['anyOf', 'oneOf', 'not'] as const) {
      if (rest[junctor] === undefined || this.schema[junctor] !== undefined) continue;
      Object.assign(this.schema, { [junctor]: rest[junctor] });
      this.place(junctor, at);
      delete rest[junctor];
    }
    const members = Object.keys(rest).length > 0 ? [rest, ...allOf] : allOf;
    if (members.length === 0) return;
    if (!this.schema.allOf) this.place('allOf', at);
    this.schema.allOf = [...(this.schema.allOf ?? []), ...members];
  }
}
