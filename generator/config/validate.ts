/** The `validate` section of the config. Flags add to its lists. */
export interface ValidateConfig {
  /** Globs of files and folders that are not read. */
  exclude?: string[];
  /** Kinds that are not checked: `Secret`, `Certificate.cert-manager.io` or `apps/v1/Deployment`. */
  skipKinds?: string[];
  /** Fields that are not checked: `spec.replicas`, or for one kind `Deployment:spec.replicas`. */
  skipFields?: string[];
  /** Checks only custom resources and CRDs. */
  skipBuiltIn?: boolean;
  /** Takes every file as `kubectl apply` would, with no allowance for kustomize, Helm, SOPS or variables. */
  literal?: boolean;
}

const texts = { type: 'array', items: { type: 'string', minLength: 1 } } as const;

export const validateConfigSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    exclude: texts,
    skipKinds: texts,
    skipFields: texts,
    skipBuiltIn: { type: 'boolean' },
    literal: { type: 'boolean' },
  },
} as const;
