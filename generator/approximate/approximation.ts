// One marked schema, and the schema that stands for it at a given size.
import { setOwn } from '../../lib/core/json.js';
import type { PathStep } from '../../lib/core/path.js';
import type { Schema } from '../../lib/validator/crd.js';
import { RESOURCE_FIELDS } from '../lower/shape.js';
import { ANY, ARRAY, OBJECT } from '../lower/types.js';
import { NOTES, type SourceSchema } from '../model/schema.js';
import { keepExtensions, keepProse, type Refusals } from './annotations.js';
import { checksOf } from './checks.js';
import { keepDefault } from './defaults.js';
import { graphOf, subschemasOf, type Graph } from './graph.js';
import { typesOf } from './kinds.js';
import { Original } from './original.js';
import { Place, type Work } from './place.js';
import { alongside, Projections } from './projection.js';
import { layOut } from './structure.js';

/** These speak of how a schema is written, which is not up to the one who embeds it. */
const NOT_OUR_BUSINESS = ['impossible-bounds', 'undeclared-required', 'unreachable-default', 'null-item'];
const NOT_FOR_THE_WEBHOOK = ['unread', 'extension', 'default', 'description'];

export interface Room {
  bytes: number;
  refusals: Refusals;
  maxDescriptionLength?: number;
}

export class Approximation {
  private readonly graph: Graph;
  private readonly original: Original;
  private readonly projections = new Projections();

  constructor(
    source: SourceSchema,
    private readonly path: readonly PathStep[],
    private readonly isTypeScript: boolean,
  ) {
    this.graph = graphOf(source, isTypeScript);
    this.original = new Original(this.graph.root);
  }

  /** Also gives the bytes that it expects to take. */
  within({ bytes, refusals, maxDescriptionLength }: Room): { schema: SourceSchema; bytes: number } {
    const { graph, original, projections, path } = this;
    const work: Work = { graph, original, projections, isEcma: !this.isTypeScript, bytes, losses: new Map() };
    const root = new Place(work, graph.root, path, undefined, path.length === 0 ? OBJECT : ANY);
    const places = layOut(root);
    if (typesOf(graph.root) === 0) root.lose('logic', graph.root, undefined, 'no value fits it');
    keepExtensions(places, refusals);
    const checks = checksOf(places);
    for (const place of places) keepDefault(place, !refusals.extras);
    keepProse(places, maxDescriptionLength);
    this.tellUnread(places);

    const schema = assembled(root, checks);
    const losses = [...work.losses.values()].flatMap((ofNode) => [...ofNode.values()]);
    const needsWebhook = losses.some(({ kind }) => !NOT_FOR_THE_WEBHOOK.includes(kind));
    schema['x-allow'] = [...(schema['x-allow'] ?? []), ...NOT_OUR_BUSINESS];
    schema[NOTES] = {
      ...schema[NOTES],
      losses,
      ...(needsWebhook && { webhookChecks: [{ jsonSchema: original.jsonSchema, ignores: this.impliedFields() }] }),
    };
    return { schema, bytes: bytes - work.bytes };
  }

  private impliedFields(): string[] | undefined {
    if (this.path.length > 0) return undefined;
    const named = [...alongside(this.graph.root)].flatMap((it) => [
      ...Object.keys(it.properties ?? {}),
      ...(it.required ?? []),
    ]);
    return RESOURCE_FIELDS.filter((name) => !named.includes(name));
  }

  /** Each is told at the nearest place that leads to it. */
  private tellUnread(places: Place[]): void {
    if (this.graph.unread.length === 0) return;
    const nearest = new Map(places.toReversed().flatMap((place) => place.parts.map((part) => [part, place] as const)));
    for (const [node, place] of nearest) {
      for (const inner of subschemasOf(node).concat(this.graph.dropped.get(node) ?? []))
        if (!nearest.has(inner)) nearest.set(inner, place);
    }
    for (const { node, keyword, cause } of this.graph.unread) {
      (nearest.get(node) ?? places[0]!).lose('unread', node, keyword, cause);
    }
  }
}

function assembled(place: Place, checks: Map<Place, Schema[]>): SourceSchema {
  const schema: SourceSchema = { ...place.schema, [NOTES]: { ...place.schema[NOTES], checks: checks.get(place) } };
  if (place.isClosed) schema.properties = {};
  for (const [name, field] of place.fields) setOwn((schema.properties ??= {}), name, assembled(field, checks));
  if (place.values) schema.additionalProperties = assembled(place.values, checks);
  if (place.items) schema.items = assembled(place.items, checks);
  else if (place.types === ARRAY) schema.items = {};
  const isOpen = place.types & OBJECT && !place.isClosed && !place.values;
  if (isOpen || place.isMixed) schema['x-kubernetes-preserve-unknown-fields'] = true;
  return schema;
}
