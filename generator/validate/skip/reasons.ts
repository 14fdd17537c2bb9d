/** Why a document or a file was not checked, and how a report says so. */
export const SKIP_REASONS = {
  'no-crd': 'no CRD',
  kind: 'kind skipped on request',
  'built-in': 'built-in kinds skipped on request',
  excluded: 'excluded',
  settings: 'settings of kustomize or crdgen',
  'kustomize-patch': 'kustomize patch',
  'kustomize-base': 'incomplete until kustomize has built it',
  'helm-chart': 'part of a Helm chart, which must be rendered first',
  'not-a-manifest': 'not a Kubernetes manifest',
  encrypted: 'encrypted with SOPS, so checked only in part',
  variables: 'has ${VARIABLES}, so checked only in part',
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;

/** A file that gives no results. */
export interface SkippedFile {
  file: string;
  reason: SkipReason;
}
