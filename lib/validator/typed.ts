// The validator of one kind in one version, with that kind's types. Generated code calls this.
import type { FieldError } from './field-error.js';
import { createValidator, type ValidateOptions } from './resource/validator.js';

/** An object with its defaults, as it would be read, but without the metadata that the server adds. */
export type Defaulted<Read, Input extends { metadata: unknown }> = {
  [Field in keyof Read as Exclude<Field, 'metadata'>]: Read[Field];
} & { metadata: Input['metadata'] };

/** The server's verdict on one write. Test `valid` first: only a valid object has `stored`. */
export type Verdict<Stored> =
  { valid: true; errors: FieldError[]; stored: Stored } | { valid: false; errors: FieldError[]; stored?: undefined };

/** A `Validator` for one kind in one version, with that kind's types. */
export interface KindValidator<Input, Stored> {
  validate(object: unknown, options?: ValidateOptions): Verdict<Stored>;
  applyDefaults(object: Input): Stored;
}

/** `createValidator` with types, for generated code. The caller vouches that they are those of `crd`'s only version. */
export function createKindValidator<Input, Stored>(crd: object): KindValidator<Input, Stored> {
  return createValidator(crd) as KindValidator<Input, Stored>;
}
