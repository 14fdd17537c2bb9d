import type { FieldError } from '../field-error.js';
import type { ValidateOptions, ValidationResult } from '../resource/validator.js';

/** The server whose verdicts are wanted. */
export interface BuiltInOptions {
  /** Such as `1.31`. It decides which APIs exist and which feature gates are on. The default is 1.34. */
  kubernetesVersion?: string | undefined;
}

/** The server's verdict on one write of a built-in kind. */
export interface BuiltInResult extends ValidationResult {
  /** What the server takes, but warns about: a deprecated API. From 1.35, also unknown fields that it may have. */
  warnings: FieldError[];
}

/** Judges Deployments, Services and Kubernetes' other kinds without a cluster. */
export interface BuiltInValidator {
  /** Whether there is a verdict on the object's kind: it is built in, was so once, or is a sure misspelling of one. */
  knows(object: unknown): boolean;
  /** The server's verdict on a write of `object`, which is left as it is. Of subresources, it takes only `status`. */
  validate(object: unknown, options?: ValidateOptions): BuiltInResult;
  /** A copy of `object` as the server decodes it, with defaults and without unknown fields. No rule is checked. */
  applyDefaults<T>(object: T): T;
}
