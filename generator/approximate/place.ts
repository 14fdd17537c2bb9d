// One node of the CRD in the making: a field, the items of a list, or the values of a map.
import { ANY_MEMBER, pathText, type PathStep } from '../../lib/core/path.js';
import { stringifyJson } from '../../lib/core/json.js';
import { ANY, INTEGER, STRING, typeNames, type Types } from '../lower/types.js';
import type { Loss, LossKind } from '../model/approximation.js';
import { locationOf, type SourceSchema } from '../model/schema.js';
import type { Graph, Node } from './graph.js';
import { coreOf, KINDS, typesOf } from './kinds.js';
import type { Original } from './original.js';
import type { Projections, View } from './projection.js';

/** What all places of one approximation share. */
export interface Work {
  graph: Graph;
  original: Original;
  projections: Projections;
  /** Whether patterns have their ECMAScript meaning. */
  isEcma: boolean;
  /** What the CRD may still grow by. */
  bytes: number;
  losses: Map<Node, Map<string, Loss>>;
}

/** Go writes `<`, `>` and `&` as escapes of six bytes. */
export function bytesOf(value: unknown): number {
  const json = stringifyJson(value);
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&]/g)?.length ?? 0);
}

export class Place {
  /** Its own keywords, without fields and items. */
  readonly schema: SourceSchema = {};
  readonly fields = new Map<string, Place>();
  values?: Place;
  items?: Place;
  /** The server drops or refuses the fields that are not declared. */
  isClosed = false;
  /** What is below it is stored unchecked, in whole or in part. */
  isCut = false;
  hasLosses = false;
  /** Without null. */
  readonly types: Types;
  readonly depth: number;
  /** How many places around it have the same schema. */
  readonly repeats: number;
  private readonly views = new Map<Types, View>();

  constructor(
    readonly work: Work,
    /** Every valid value here fits it. */
    readonly node: Node,
    readonly path: readonly PathStep[],
    readonly parent?: Place,
    types: Types = ANY,
  ) {
    this.types = typesOf(node) & types;
    this.depth = parent ? parent.depth + 1 : 0;
    let same = parent;
    while (same && coreOf(same.node) !== coreOf(node)) same = same.parent;
    this.repeats = same ? same.repeats + 1 : 0;
  }

  get kinds(): Types[] {
    return KINDS.filter((kind) => kind & this.types);
  }

  /** The server has no `type` for it. */
  get isMixed(): boolean {
    return typeNames(this.types).length !== 1 && this.types !== (INTEGER | STRING);
  }

  get fieldName(): string | undefined {
    const step = this.path.at(-1);
    return this.parent && step !== ANY_MEMBER ? String(step) : undefined;
  }

  /** The schemas that every value here fits, the nearest first. */
  get parts(): Node[] {
    const [first, ...others] = this.kinds.map((kind) => this.view(kind).parts);
    return [...(first ?? [this.node])].filter((part) => others.every((parts) => parts.has(part)));
  }

  view(kind: Types): View {
    if (!this.views.has(kind)) this.views.set(kind, this.work.projections.viewOf(this.node, kind));
    return this.views.get(kind)!;
  }

  /** Takes the bytes from the budget, if it has them. */
  afford(bytes: number, reserve = 0): boolean {
    if (bytes > this.work.bytes - reserve) return false;
    this.work.bytes -= bytes;
    return true;
  }

  /** A schema that is used in many places has its loss told once. */
  lose(kind: LossKind, node: Node, keyword?: string, what = keyword ?? ''): void {
    this.hasLosses = true;
    const ofNode = this.work.losses.get(node) ?? new Map<string, Loss>();
    this.work.losses.set(node, ofNode);
    const at = locationOf(node, keyword) ?? this.at;
    const path = pathText(this.path) || 'the resource';
    if (!ofNode.has(`${kind} ${what}`)) ofNode.set(`${kind} ${what}`, { kind, path, what, at });
  }

  get at(): Loss['at'] {
    return this.parts.map((part) => locationOf(part)).find(Boolean) ?? this.parent?.at;
  }
}
