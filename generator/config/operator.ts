/** The `operator` section of the config. */
export interface OperatorConfig {
  name?: string;
}

export const operatorConfigSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { name: { type: 'string' } },
} as const;
