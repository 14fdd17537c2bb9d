// TypeScript sources of a middling size: about 25 fields a kind, with tags, a rule and a shared type.

export const KINDS_GROUP = 'bench.example.com';

const SHARED = `import type { Integer } from 'crdgen/schema';

/** Where something listens. */
export interface Endpoint {
  /** @maxLength 253 */
  host: string;
  /**
   * @minimum 1
   * @maximum 65535
   */
  port: Integer;
  /** @default "tcp" */
  protocol?: 'tcp' | 'udp';
}
`;

export const kindName = (index: number): string => `Widget${index}`;
export const kindFile = (index: number): string => `schemas/widget${index}.ts`;

export function kindSource(index: number, extraField = `setting${index}`): string {
  const kind = kindName(index);
  return `import type { Condition, Integer, Quantity, Time } from 'crdgen/schema';
import type { Endpoint } from './endpoint.js';

/**
 * Widget number ${index}.
 * @crd ${KINDS_GROUP}/v1
 * @printColumn Phase .status.phase
 */
export interface ${kind} {
  spec: ${kind}Spec;
  status?: ${kind}Status;
}

/**
 * @rule self.tier != 'free' || self.replicas <= ${index + 1}
 * @message the free tier is small
 */
export interface ${kind}Spec {
  /** The image to run. */
  image: string;
  /**
   * How many to run.
   * @minimum 0
   * @default 1
   */
  replicas?: Integer;
  tier: 'free' | 'standard' | 'premium';
  /** @maxItems 16 */
  endpoints?: Endpoint[];
  labels?: Record<string, string>;
  storage?: {
    size: Quantity;
    /** @pattern ^[a-z][-a-z0-9]*$ */
    className?: string;
  };
  ${extraField}?: boolean;
}

export interface ${kind}Status {
  phase?: 'Pending' | 'Ready' | 'Failed';
  readyAt?: Time;
  conditions?: Condition[];
}
`;
}

export function kindSources(count: number): Record<string, string> {
  const sources = Array.from({ length: count }, (_, index) => [kindFile(index), kindSource(index)]);
  return { 'schemas/endpoint.ts': SHARED, ...(Object.fromEntries(sources) as Record<string, string>) };
}
