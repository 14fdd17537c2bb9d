import type { FieldError } from '../field-error.js';

/** The server whose verdicts are wanted. */
export interface PolicyOptions {
  /** Such as `1.31`. It decides which functions expressions have, and the defaults of built-in kinds. */
  kubernetesVersion?: string | undefined;
}

/** Which write is judged. Without options, it is a create by an unknown user. */
export interface PolicyRequest {
  /** The stored object, which makes this an `UPDATE`, and is its `oldObject`. */
  old?: unknown;
  /** A write to the status of `old`. */
  subresource?: 'status' | undefined;
  /** Where an object without `metadata.namespace` goes. The default is `default`. */
  namespace?: string | undefined;
  /** Who writes. Without it, what depends on `request.userInfo` is not checked. */
  userInfo?: { username?: string; uid?: string; groups?: string[]; extra?: Record<string, string[]> } | undefined;
}

/** One thing that a policy says of an object, through one of its bindings. */
export interface PolicyFinding {
  policy: string;
  binding: string;
  /** As the server would word it. For what is not checked: the unknown that the outcome depends on. */
  message: string;
  /** The index in the policy's `validations`, where one of them is the cause. */
  validation?: number;
  /** The fix, where the cause is in the binding. */
  hint?: string;
}

/** What the policies say of one write. */
export interface PolicyFindings {
  /** The server reports only the first of these. */
  denials: PolicyFinding[];
  /** Failures under the action `Warn`. */
  warnings: PolicyFinding[];
  /** Failures under the action `Audit`. */
  audits: PolicyFinding[];
  /** Outcomes that only a cluster can tell. They do not make the write invalid. */
  unchecked: PolicyFinding[];
  /** By `policy/key`, as in the audit log. */
  auditAnnotations: Record<string, string>;
}

/** The verdict on one write. */
export interface PolicyResult extends PolicyFindings {
  /** There are neither errors nor denials. */
  valid: boolean;
  /** The object's own faults. The server refuses such an object before any policy sees it. */
  errors: FieldError[];
}

/** Applies ValidatingAdmissionPolicies without a cluster. */
export interface PolicyValidator {
  /** The verdict on a write of `object`, which is left as it is. Throws past the limits on policies' work. */
  validate(object: unknown, request?: PolicyRequest): PolicyResult;
}
