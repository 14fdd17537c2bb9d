// `--built-in-types`: finds the copies of Kubernetes' own types in a plan, and says what importing them changes.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';
import { ANY_MEMBER, pathText, type PathStep } from '../../lib/core/path.js';
import { childSchemas } from '../../lib/core/walk.js';
import type { Severity } from '../diff/change.js';
import { compareVersion } from '../diff/compare/version.js';
import { builtInNames, builtInSchema } from '../model/built-in.js';
import { NOTES, type SourceSchema } from '../model/schema.js';
import { resourceNameOf } from './names.js';
import type { Plan, PlanNode } from './plan.js';
import { without } from './well-known.js';

export interface Replacement {
  crd: string;
  version: string;
  /** The field, such as `spec.containers[*]`. */
  path: string;
  /** Such as `crdgen/k8s/core/v1` and `Container`. */
  module: string;
  name: string;
  /** What is different in the CRD, but for descriptions. Each `path` goes on from that of the field. */
  changes: { path: string; severity: Severity; message: string }[];
}

export type Copy = Omit<Replacement, 'changes'>;

const COMMON_MODULES = ['core/v1', 'meta/v1'];
const MODULES = [...COMMON_MODULES, 'apps/v1', 'batch/v1', 'networking/v1', 'policy/v1', 'autoscaling/v2'];
/** Conditions have a type of their own, and a CRD never means all of the metadata. */
const NEVER = ['Condition', 'ObjectMeta'];
/** In values. A smaller shape could be anybody's, and one below `TELLING` must match field for field. */
const [SMALLEST, TELLING] = [4, 8];
/** A copy from an older release of Kubernetes lacks some fields. */
const LEAST_SHARE_OF_FIELDS = 0.6;

function sizeOf({ fields, items, values }: PlanNode): number {
  return [...fields.values(), items, values].reduce((sum, child) => sum + (child ? sizeOf(child) : 0), 1);
}

function schemaSizeOf(schema: SourceSchema): number {
  return childSchemas(schema).reduce((sum, child) => sum + schemaSizeOf(child), 1);
}

/** Whether the type has a place for all that the node can store, and would lose none of its rules below the top. */
function fits(node: PlanNode, schema: SourceSchema, isTop = false): boolean {
  const { wanted, fields, items, values } = node;
  if (!isTop && wanted['x-kubernetes-validations']) return false;
  if (Array.isArray(schema.type) || schema['x-kubernetes-int-or-string'])
    return wanted['x-kubernetes-int-or-string'] === true;
  if (wanted.type !== schema.type) return false;
  if (wanted['x-kubernetes-preserve-unknown-fields']) return schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (items) return schema.items !== undefined && fits(items, schema.items);
  if (values) return typeof schema.additionalProperties === 'object' && fits(values, schema.additionalProperties);
  const all = Object.keys(schema.properties ?? {}).length;
  if (schema[NOTES]?.builtIn?.name !== 'ObjectMeta' && fields.size < all * (isTop ? LEAST_SHARE_OF_FIELDS : 0.5))
    return false;
  return (
    (schema.required ?? []).every((name) => fields.has(name)) &&
    [...fields].every(([name, field]) => {
      const declared = getOwn(schema.properties, name);
      return declared !== undefined && fits(field, declared);
    })
  );
}

class Matcher {
  private readonly types = MODULES.flatMap((module) =>
    builtInNames(module)!
      .map((name) => builtInSchema(module, name)!)
      .filter((schema) => schema[NOTES]?.builtIn && schema.properties && !NEVER.includes(schema[NOTES].builtIn.name)),
  );

  /** `words` are the fields on the way, which tell a `SecretKeySelector` from a `ConfigMapKeySelector`. */
  match(node: PlanNode, words: string[]): SourceSchema | undefined {
    if (node.fields.size === 0 || Object.keys(node.raw).length > 0) return undefined;
    const size = sizeOf(node);
    const isExactly = (schema: SourceSchema): boolean =>
      COMMON_MODULES.includes(schema[NOTES]!.builtIn!.module) &&
      schemaSizeOf(schema) === size &&
      String(schema.required?.toSorted() ?? '') === String(node.wanted.required ?? '');
    const fitting = this.types.filter(
      (schema) => size >= SMALLEST && fits(node, schema, true) && (size >= TELLING || isExactly(schema)),
    );
    const least = Math.min(...fitting.map(schemaSizeOf));
    const closest = fitting.filter((schema) => schemaSizeOf(schema) === least);
    // A container's resources looked like this before they had claims.
    if (
      closest[0]?.[NOTES]!.builtIn!.name === 'VolumeResourceRequirements' &&
      !/volume|storage|claim|pvc/i.test(words.join())
    )
      return builtInSchema('core/v1', 'ResourceRequirements');
    if (closest.length === 1) return closest[0];
    const around = `${words.at(-1)} ${String(node.fields.get('key')?.wanted.description)}`.toLowerCase();
    const isSecret = around.includes('secret');
    const named = closest.filter((schema) =>
      schema[NOTES]!.builtIn!.name.startsWith(isSecret ? 'Secret' : 'ConfigMap'),
    );
    return named.length === 1 && /secret|configmap|key to select/.test(around) ? named[0] : undefined;
  }
}

/** Changes the plan: each outermost copy keeps only its own keywords, and names the type. */
export function replaceCopies({ crd, versions }: Plan): Copy[] {
  const matcher = new Matcher();
  const copies: Copy[] = [];
  for (const { version, root } of versions) {
    const visit = (node: PlanNode, path: PathStep[], keys: string[] = []): void => {
      const words = path.filter((step) => step !== ANY_MEMBER).map(String);
      const schema = words.length > 0 && path[0] !== 'metadata' ? matcher.match(node, words) : undefined;
      // The key of a list must be required, or have a default that the type itself would lack.
      const isUsable = schema && keys.every((key) => schema.required?.includes(key));
      if (isUsable && schema[NOTES]!.builtIn!.name !== resourceNameOf(crd.spec.names.kind)) {
        const { module, name } = schema[NOTES]!.builtIn!;
        node.builtIn = { module: `crdgen/k8s/${module}`, name };
        // An item's description is that of the copied type, and would need an alias to sit on.
        node.wanted = without(node.wanted, 'type', 'required', ...(path.at(-1) === ANY_MEMBER ? ['description'] : []));
        node.fields = new Map();
        copies.push({ crd: crd.metadata.name, version: version.name, path: pathText(path), ...node.builtIn });
      }
      for (const [name, child] of node.fields) visit(child, [...path, name]);
      if (node.items) visit(node.items, [...path, ANY_MEMBER], node.wanted['x-kubernetes-list-map-keys'] as string[]);
      if (node.values) visit(node.values, [...path, ANY_MEMBER]);
    };
    visit(root, []);
  }
  return copies;
}

export function withChanges(
  copies: Copy[],
  old: CustomResourceDefinition,
  built: CustomResourceDefinition,
): Replacement[] {
  return old.spec.versions.flatMap((before) => {
    const own = copies.filter(({ version }) => version === before.name);
    const after = built.spec.versions.find(({ name }) => name === before.name)!;
    const findings = own.length > 0 ? [...compareVersion({ old, new: built }, { old: before, new: after })] : [];
    return own.map((copy) => ({
      ...copy,
      changes: findings.flatMap(({ path = '', code, severity, message }) => {
        const rest = path.slice(copy.path.length);
        const isInside = path.startsWith(copy.path) && /^($|[.[])/.test(rest);
        return isInside && code !== 'description-changed' ? [{ path: rest, severity, message }] : [];
      }),
    }));
  });
}
