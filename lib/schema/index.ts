// `crdgen/schema`: types for the authors of sources. Their schemas are in generator/model/well-known.ts.

/** A whole number. */
export type Integer = number;

/** A whole number from -2^31 to 2^31 - 1. The server enforces both bounds. */
export type Int32 = number;

/** A whole number with the format `int64`. */
export type Int64 = number;

/** A whole number or a string, such as a port's number or name. */
export type IntOrString = number | string;

/** An amount of a resource, such as `2`, `500m` or `1Gi`. */
export type Quantity = number | string;

/** An RFC 3339 timestamp, such as `2024-01-02T03:04:05Z`. */
export type Time = string;

/** A length of time as Go writes it, such as `1h30m` or `250ms`. */
export type Duration = string;

/** One observation about a resource. A `Condition[]` is a list keyed by `type`. */
export interface Condition {
  /** What is observed, such as `Ready`. */
  type: string;
  /** Whether it holds. */
  status: 'True' | 'False' | 'Unknown';
  /** The `metadata.generation` that the observation is about. */
  observedGeneration?: Int64;
  /** When `status` last changed. */
  lastTransitionTime: Time;
  /** Why, as one CamelCase word for programs. */
  reason: string;
  /** Why, for people. May be empty. */
  message: string;
}
