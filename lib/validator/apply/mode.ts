export const WRITE_MODES = ['create', 'apply', 'server-side-apply'] as const;

/** How a manifest reaches the server: by `kubectl create`, `kubectl apply` or `kubectl apply --server-side`. */
export type WriteMode = (typeof WRITE_MODES)[number];
