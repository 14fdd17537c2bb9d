// What a packed package's `validate<Kind>` and `apply<Kind>Defaults` load.
export type { ValidateOptions } from '../validator/resource/validator.js';
export { createKindValidator, type Defaulted, type KindValidator, type Verdict } from '../validator/typed.js';
