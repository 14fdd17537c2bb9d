// What lowering knows about the place of a node, and about the run as a whole.
import { LimitExceeded } from '../../lib/core/limit.js';
import type { Diagnostic, SourceLocation } from '../model/diagnostic.js';
import type { SourceSchema } from '../model/schema.js';
import type { Shape } from './shape.js';

/** Schemas in one version once every shared one is written out. A PodTemplateSpec has about 1,300. */
export const MAX_NODES = 200_000;
/** Levels of fields and items. */
export const MAX_DEPTH = 200;
/** Schemas merged, compared or turned into checks for one version. */
export const MAX_STEPS = 2_000_000;

export class Run {
  readonly diagnostics: Diagnostic[] = [];
  readonly flattened = new Map<SourceSchema, SourceSchema>();
  readonly lowered = new Map<SourceSchema, { place: string; shape: Shape }[]>();
  private readonly reported = new Set<string>();
  private steps = 0;
  private quiet = false;

  constructor(
    readonly ecmaPatterns: boolean,
    readonly statusSubresource: boolean | undefined,
    readonly kubernetesVersion?: string,
  ) {}

  /** A shared node is met many times, and its fault is told once. */
  report(diagnostic: Diagnostic): void {
    const key = JSON.stringify(diagnostic);
    if (this.quiet || this.reported.has(key)) return;
    this.reported.add(key);
    this.diagnostics.push(diagnostic);
  }

  get isQuiet(): boolean {
    return this.quiet;
  }

  /** For work whose result goes into notes and not into the CRD. */
  quietly<T>(work: () => T): T {
    const before = this.quiet;
    this.quiet = true;
    const result = work();
    this.quiet = before;
    return result;
  }

  step(count = 1): void {
    this.steps += count;
    if (this.steps <= MAX_STEPS) return;
    throw new LimitExceeded(`the schema's unions and merges expand past the limit of ${MAX_STEPS} steps`);
  }
}

export interface Scope {
  run: Run;
  /** The nearest known place, for nodes that have none. */
  at: SourceLocation | undefined;
  depth: number;
  allow: string[];
  descriptionLimit: number | undefined;
  /** `metadata` is that of the root or of an embedded resource, which the server handles itself. */
  role?: 'root' | 'metadata';
  /** Inside a list without keys, where the server cannot pair a value with its old one. */
  uncorrelated?: boolean;
  /** An item of a list that has no `type`: the server keeps its unknown fields. */
  unpruned?: boolean;
  /** Below a node that has no `type`, where the server runs no rules. */
  hidden?: boolean;
  /** Part of a value that CEL compares: with its old self, or with the other items of its list. */
  compared?: 'old' | 'items';
}
