export const FAIL_ON = ['breaking', 'risky', 'safe', 'never'] as const;
/** The mildest class of change that fails the command. */
export type FailOn = (typeof FAIL_ON)[number];

/** A reviewed change. Without `version` or `path`, it stands for any. */
export interface AcceptedChange {
  crd: string;
  code: string;
  version?: string;
  path?: string;
  reason: string;
}

/** The `diff` section of the config. */
export interface DiffConfig {
  failOn?: FailOn;
  /** Changes to versions such as `v1alpha1` are reported, and do not fail the command. */
  exemptAlpha?: boolean;
  accept?: AcceptedChange[];
}

const text = { type: 'string', minLength: 1 } as const;

export const diffConfigSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    failOn: { enum: FAIL_ON },
    exemptAlpha: { type: 'boolean' },
    accept: {
      type: 'array',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['crd', 'code', 'reason'],
        properties: { crd: text, code: text, version: text, path: { type: 'string' }, reason: text },
      },
    },
  },
} as const;
