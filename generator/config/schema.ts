// The JSON Schema of the config file. `npm run build` compiles it, so that no command loads ajv for the config.
import { KUBERNETES_VERSIONS } from '../../lib/validator/versions.js';
import { OUTPUT_KINDS, PACKAGED_OUTPUTS } from './config.js';
import { diffConfigSchema } from './diff.js';
import { operatorConfigSchema } from './operator.js';
import { validateConfigSchema } from './validate.js';

export const configSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    sources: { type: ['string', 'array'], minLength: 1, minItems: 1, items: { type: 'string', minLength: 1 } },
    out: { type: 'string', minLength: 1 },
    outputs: {
      type: 'object',
      additionalProperties: false,
      properties: Object.fromEntries([...OUTPUT_KINDS, ...PACKAGED_OUTPUTS].map((kind) => [kind, { type: 'boolean' }])),
    },
    kubernetesVersion: { enum: KUBERNETES_VERSIONS },
    newestKubernetesVersion: { enum: KUBERNETES_VERSIONS },
    maxDescriptionLength: { type: 'integer', minimum: 0 },
    runSources: { type: 'boolean' },
    operator: operatorConfigSchema,
    diff: diffConfigSchema,
    validate: validateConfigSchema,
  },
};
