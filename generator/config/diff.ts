/** The `diff` section of the config. */
export interface DiffConfig {
  failOn?: 'breaking' | 'risky' | 'safe' | 'never';
}

export const diffConfigSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { failOn: { enum: ['breaking', 'risky', 'safe', 'never'] } },
} as const;
