// The API server's verdict on resources and on CRDs, without a cluster.
export {
  loadBuiltInValidator,
  type BuiltInOptions,
  type BuiltInResult,
  type BuiltInValidator,
} from './built-in/index.js';
export type { WriteMode } from './apply/mode.js';
export type { CustomResourceDefinition } from './crd.js';
export { validateDefinition, type DefinitionOptions } from './definition/index.js';
export type { FieldError, FieldErrorType } from './field-error.js';
export {
  loadPolicyValidator,
  type PolicyFinding,
  type PolicyOptions,
  type PolicyRequest,
  type PolicyResult,
  type PolicyValidator,
} from './policy/index.js';
export { createValidator, type ValidateOptions, type ValidationResult, type Validator } from './resource/validator.js';
export { createKindValidator, type Defaulted, type KindValidator, type Verdict } from './typed.js';
