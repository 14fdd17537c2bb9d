// The commands as functions. None of them prints or exits.
export { build, type BuildOptions } from './build.js';
export {
  diff,
  type AffectedResource,
  type Change,
  type ClientChange,
  type ClientVerdict,
  type DiffOptions,
  type DiffResult,
} from './diff/index.js';
export { importCrds, type ImportOptions, type ImportResult } from './import/index.js';
export { UsageError, type Diagnostic, type SourceLocation } from './model/diagnostic.js';
export type { FileChange } from './output/plan.js';
export { pack, type PackOptions, type PackResult } from './pack/index.js';
export type { BuildResult } from './pipeline/builder.js';
export { addApi, type AddApiOptions } from './scaffold/add-api.js';
export { addWebhook, type AddWebhookOptions } from './scaffold/add-webhook.js';
export { init, type InitOptions } from './scaffold/init.js';
export type { ScaffoldResult } from './scaffold/result.js';
export { validate, type DocumentResult, type ValidateFilesOptions } from './validate/index.js';
export { watch, type WatchOptions } from './watch.js';
