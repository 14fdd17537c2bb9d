// The commands as functions. None of them prints or exits.
export { build, type BuildOptions } from './build.js';
export { diff, type AffectedResource, type Change, type DiffOptions, type DiffResult } from './diff/index.js';
export { UsageError, type Diagnostic, type SourceLocation } from './model/diagnostic.js';
export type { FileChange } from './output/plan.js';
export type { BuildResult } from './pipeline/builder.js';
export { validate, type DocumentResult, type ValidateFilesOptions } from './validate/index.js';
export { watch, type WatchOptions } from './watch.js';
