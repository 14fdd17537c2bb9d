// The schemas behind the types of `crdgen/schema`.
import { NOTES, type SourceSchema } from './schema.js';

/** As controller-gen writes it. Lowering narrows it, as it does times and durations: see corrections.ts. */
export const QUANTITY_PATTERN = String.raw`^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`;

/** The format alone also takes "3 days", which Go clients and CEL cannot read. */
export const DURATION_PATTERN = String.raw`^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`;

const Int64: SourceSchema = { type: 'integer', format: 'int64' };
const Time: SourceSchema = { type: 'string', format: 'date-time' };

/** Has the limits of Kubernetes' own `meta/v1` Condition. */
const Condition: SourceSchema = {
  [NOTES]: { typeName: 'Condition', typeDescription: 'One observation about a resource.' },
  description: 'One observation about a resource.',
  type: 'object',
  required: ['type', 'status', 'lastTransitionTime', 'reason', 'message'],
  properties: {
    type: {
      description: 'What is observed, such as Ready.',
      type: 'string',
      maxLength: 316,
      pattern: String.raw`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`,
    },
    status: { description: 'Whether it holds.', type: 'string', enum: ['True', 'False', 'Unknown'] },
    observedGeneration: { description: 'The metadata.generation that the observation is about.', ...Int64, minimum: 0 },
    lastTransitionTime: { description: 'When the status last changed.', ...Time },
    reason: {
      description: 'Why, as one CamelCase word for programs.',
      type: 'string',
      minLength: 1,
      maxLength: 1024,
      pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
    },
    message: { description: 'Why, for people. May be empty.', type: 'string', maxLength: 32768 },
  },
};

export const WELL_KNOWN = {
  Integer: { type: 'integer' },
  Int32: { type: 'integer', format: 'int32', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 },
  Int64,
  IntOrString: { type: ['integer', 'string'] },
  Quantity: { type: ['integer', 'string'], pattern: QUANTITY_PATTERN },
  Time,
  Duration: { type: 'string', format: 'duration', pattern: DURATION_PATTERN },
  Condition,
} satisfies Record<string, SourceSchema>;

export type WellKnownName = keyof typeof WELL_KNOWN;
