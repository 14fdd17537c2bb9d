import type { BuiltInOptions, BuiltInValidator } from './contract.js';

export type { BuiltInOptions, BuiltInResult, BuiltInValidator } from './contract.js';

/**
 * A validator for Kubernetes' own kinds. Their schemas and rules load on the first call, so that programs which
 * check only custom resources do not pay for them.
 *
 * @example
 * ```ts
 * import { loadBuiltInValidator } from 'crdgen/validator';
 *
 * const validator = await loadBuiltInValidator({ kubernetesVersion: '1.33' });
 * const { errors } = validator.validate({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' } });
 * console.log(errors); // spec.ports is required.
 * ```
 */
export async function loadBuiltInValidator({ kubernetesVersion }: BuiltInOptions = {}): Promise<BuiltInValidator> {
  const { ServerRules } = await import('./validator.js');
  return new ServerRules(kubernetesVersion);
}
