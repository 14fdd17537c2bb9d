// Compares what a source builds with the CRD that it came from, and gives its nodes the escapes that they need.
import { ANY_MEMBER, stepText } from '../../lib/core/path.js';
import { valuesOf } from '../../lib/core/walk.js';
import type { CrdVersion, CustomResourceDefinition } from '../../lib/validator/crd.js';
import { equalJson, getOwn, setOwn } from '../../lib/core/json.js';
import { ALLOW_CODES } from '../check/codes.js';
import { isRewriteCode } from '../lower/rewrites.js';
import { CORRECTIONS } from '../model/corrections.js';
import type { Diagnostic, SourceLocation } from '../model/diagnostic.js';
import { NOTES, type LoweredSchema, type SourceSchema } from '../model/schema.js';
import { conversionWebhookOf, plainColumn } from './header.js';
import { ownKeywordsOf, schemaOfNode, structureOf, withoutImplied, type PlanNode } from './plan.js';

/** The rewrites that stand behind errors of another code. */
const REWRITE_OF_ERROR: Record<string, string> = { 'unsupported-pattern': 'ecma-pattern' };

/** What lowering interprets, and so can refuse. Everything else it copies. */
const INTERPRETED = [
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'enum',
  'pattern',
  'multipleOf',
  'minimum',
  'maximum',
  'default',
];

function allow(node: PlanNode, root: PlanNode, code: string): void {
  // All patterns of a CRD are in one dialect, and its generator corrected all of its strings or none.
  (code === 'ecma-pattern' || code in CORRECTIONS ? root : node).allow.add(code);
}

function makeRaw(node: PlanNode, keywords: string[]): void {
  const schema = schemaOfNode(node);
  for (const keyword of keywords) setOwn(node.raw, keyword, getOwn(schema, keyword) ?? null);
}

/**
 * Returns the path of the first difference. Where a node differs, the rewrites that changed it are turned off; only
 * when none is left do its keywords become raw.
 */
export function repairDifferences(root: PlanNode, built: LoweredSchema): string | undefined {
  let first: string | undefined;
  const visit = (node: PlanNode, schema: LoweredSchema, path: string): void => {
    if (node.builtIn) return;
    const found = ownKeywordsOf(schema);
    const { properties, items, additionalProperties } = structureOf(schema);
    const keywords = new Set([...Object.keys(node.wanted), ...Object.keys(found)]);
    const different = [...keywords].filter(
      (keyword) => !equalJson(getOwn(node.wanted, keyword), getOwn(found, keyword)),
    );
    const values = valuesOf({ additionalProperties });
    if (!equalJson([...node.fields.keys()].sort(), Object.keys(properties ?? {}).sort())) different.push('properties');
    if (!node.items !== !items) different.push('items');
    if (!node.values !== !values) different.push('additionalProperties');

    if (different.length > 0) {
      first ??= `${path}.${different[0]}`;
      const isNeeded = (code: string): boolean =>
        code === 'free-form' && 'x-kubernetes-preserve-unknown-fields' in node.wanted;
      const rewrites = (schema[NOTES]?.rewrites ?? []).filter((code) => !isNeeded(code));
      for (const code of rewrites) allow(node, root, code);
      if (rewrites.length === 0) makeRaw(node, different);
    }
    for (const [name, field] of node.fields) {
      const child = getOwn(schema.properties, name);
      if (child) visit(field, child, path + stepText(name));
    }
    if (node.items && schema.items) visit(node.items, schema.items, path + stepText(ANY_MEMBER));
    if (node.values && values) visit(node.values, values, path + stepText('*'));
  };
  visit(root, withoutImplied(built), 'schema');
  return first;
}

/** All that is not a schema, without what the server defaults. */
export function outsideSchemasOf({ metadata, spec }: CustomResourceDefinition): unknown {
  const versionOf = (version: CrdVersion): unknown => ({
    served: version.served ?? false,
    storage: version.storage ?? false,
    deprecated: version.deprecated ? version.deprecationWarning || true : false,
    hasStatus: version.subresources?.status !== undefined,
    scale: Object.fromEntries(Object.entries(version.subresources?.scale ?? {}).filter(([, path]) => path)),
    columns: (version.additionalPrinterColumns ?? []).map(plainColumn),
    selectableFields: version.selectableFields ?? [],
  });
  const { shortNames = [], categories = [], ...names } = spec.names;
  return {
    names: { ...names, shortNames: [...new Set(shortNames)], categories: [...new Set(categories)] },
    group: spec.group,
    conversion: conversionWebhookOf({ metadata, spec }) ?? null,
    scope: spec.scope,
    versions: Object.fromEntries(spec.versions.map((version) => [version.name, versionOf(version)])),
  };
}

const placeKey = ({ file, line, column }: Partial<SourceLocation>): string => `${file}:${line}:${column}`;

/** Leads from a place in a printed source back to the nodes that were printed there. */
export class Places {
  private readonly nodes = new Map<string, { node: PlanNode; root: PlanNode; keyword?: string }[]>();

  add(root: PlanNode, node: PlanNode, schema: SourceSchema): void {
    for (const part of schema.allOf ?? []) if (part.type) this.add(root, node, part);
    const { at, keywordAt = {} } = schema[NOTES] ?? {};
    for (const [keyword, place] of [[undefined, at] as const, ...Object.entries(keywordAt)]) {
      if (!place) continue;
      if (!this.nodes.has(placeKey(place))) this.nodes.set(placeKey(place), []);
      this.nodes.get(placeKey(place))!.push({ node, root, keyword });
    }
    for (const [name, field] of node.fields) {
      const child = getOwn(schema.properties, name);
      if (child) this.add(root, field, child);
    }
    if (node.items && schema.items) this.add(root, node.items, schema.items);
    if (node.values && typeof schema.additionalProperties === 'object')
      this.add(root, node.values, schema.additionalProperties);
  }

  /** Answers an error of the build. One that no node owns is about the resource, whose root is `fallback`. */
  repair(diagnostic: Diagnostic, fallback: PlanNode): void {
    const code = getOwn(REWRITE_OF_ERROR, diagnostic.code) ?? diagnostic.code;
    const owners = this.nodes.get(placeKey(diagnostic)) ?? [{ node: fallback, root: fallback, keyword: undefined }];
    for (const { node, root, keyword } of owners) {
      if (isRewriteCode(code) || ALLOW_CODES.includes(code)) allow(node, root, code);
      else if (keyword !== undefined && INTERPRETED.includes(keyword)) makeRaw(node, [keyword]);
      else
        makeRaw(
          node,
          INTERPRETED.filter((each) => each in node.wanted),
        );
    }
  }
}
