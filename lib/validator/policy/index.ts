import type { PolicyOptions, PolicyValidator } from './contract.js';

export type { PolicyFinding, PolicyOptions, PolicyRequest, PolicyResult, PolicyValidator } from './contract.js';

/**
 * A validator that applies the ValidatingAdmissionPolicies and bindings among `objects`. The other objects are the
 * rest of the cluster: Namespaces, parameters and CRDs. It rejects if the server would refuse a policy or a binding.
 *
 * @example
 * ```ts
 * import { loadPolicyValidator } from 'crdgen/validator';
 *
 * declare const policy: object, binding: object, deployment: object;
 *
 * const validator = await loadPolicyValidator([policy, binding]);
 * const { denials } = validator.validate(deployment, { userInfo: { username: 'ci' } });
 * console.log(denials.map(({ message }) => message));
 * ```
 */
export async function loadPolicyValidator(
  objects: readonly unknown[],
  { kubernetesVersion }: PolicyOptions = {},
): Promise<PolicyValidator> {
  const { policyValidator } = await import('./validator.js');
  return policyValidator(objects, kubernetesVersion);
}
