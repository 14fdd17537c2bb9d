// What differs between the versions of Kubernetes that crdgen knows. Versions are minors: 30 is Kubernetes 1.30.
// Built-in APIs and their gated fields come and go by the hundred, so their rows are in built-in/lifecycle.ts.

const OLDEST_VERSION = 30;
/** The server that is meant where nobody names one, and that the built-in schemas are from. */
export const DEFAULT_VERSION = 34;
export const NEWEST_VERSION = 37;

export const KUBERNETES_VERSIONS: readonly string[] = Array.from(
  { length: NEWEST_VERSION - OLDEST_VERSION + 1 },
  (_, i) => `1.${OLDEST_VERSION + i}`,
);

/**
 * The first version with each behaviour. A new rule can use a CEL library one release after it appears, so that a
 * cluster can always be rolled back.
 */
export const FIRST_VERSION = {
  selectableFields: 31,
  network: 31,
  optionalTypeName: 31,
  /** Client-side apply leaves nulls out of a new object. This goes by kubectl's version. */
  applyDropsNulls: 31,
  /** The errors of a write to `/status` name their fields from the root, and no longer from `status`. */
  statusInPaths: 31,
  formats: 32,
  keywordFields: 32,
  authorizerSelectors: 32,
  /** `==` on quantities, URLs and addresses fits the budget. */
  cheapEquality: 32,
  chainedOptMap: 32,
  twoVariableMacros: 33,
  listOptionals: 33,
  /** Estimates know the sizes of a literal's items, and of what is inside `dyn()`. */
  literalItemSizes: 33,
  /** A write to `/status` spares the values that it leaves as they were. */
  statusRatcheting: 33,
  semver: 34,
  /** An object with a null field equals itself in a rule. */
  nullFieldEquality: 34,
  /** `maxLength` bounds the estimated size of an int-or-string. */
  boundedIntOrString: 34,
  /** `k8s-short-name` and `k8s-long-name` are checked in a default. */
  nameFormatsInDefaults: 34,
  /** And in a resource. */
  nameFormats: 35,
  /** `sort`, `sortBy`, `distinct`, `slice`, `reverse`, `flatten` and `lists.range`. */
  listExtensions: 35,
  /** `int32`, `int64`, `float` and `double` are range checks, of a value and of its schema's limits. */
  numberFormats: 36,
  /** Estimates know that `metadata.name` and `generateName` have at most 253 characters. */
  boundedNames: 37,
} as const;

/** The 30 of `1.30`, `v1.30.3` or `1.30.3-gke.1`. */
export function minorVersion(kubernetesVersion: string | undefined): number {
  const minor = /^v?1\.(\d+)/.exec(kubernetesVersion ?? '')?.[1];
  return minor === undefined ? DEFAULT_VERSION : Number(minor);
}

/** The `1.30` of `v1.30.3` or `1.30.3-gke.1`. Any other text stays as it is. */
export function shortVersion(text: string): string {
  return text.replace(/^v?(\d+\.\d+)(?:\.\d+(?:[-+].+)?)?$/, '$1');
}

export function tooNewHint(what: string, since: number): string {
  return `${what} needs Kubernetes 1.${since}, which is later than kubernetesVersion.`;
}
