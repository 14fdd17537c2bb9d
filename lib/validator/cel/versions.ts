// Which server first takes what in a new rule. That is one release after a library appears, so that a cluster
// can always be rolled back.

export const LATEST_VERSION = 34;

export const FIRST_VERSION = {
  network: 31,
  optionalTypeName: 31,
  formats: 32,
  keywordFields: 32,
  authorizerSelectors: 32,
  twoVariableMacros: 33,
  listOptionals: 33,
  semver: 34,
  /** `==` on quantities, URLs and addresses fits the budget. */
  cheapEquality: 32,
  /** Estimates know the sizes of a literal's items, and of what is inside `dyn()`. */
  literalItemSizes: 33,
} as const;

/** The 30 of `1.30`, `v1.30.3` or `1.30.3-gke.1`. */
export function minorVersion(kubernetesVersion: string | undefined): number {
  const minor = /^v?1\.(\d+)/.exec(kubernetesVersion ?? '')?.[1];
  return minor === undefined ? LATEST_VERSION : Number(minor);
}

export function tooNewHint(what: string, since: number): string {
  return `${what} needs Kubernetes 1.${since}, which is later than kubernetesVersion.`;
}
