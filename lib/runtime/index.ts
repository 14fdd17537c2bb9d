import './bundled.js';

export type {
  Applied,
  ApplyOptions,
  CallOptions,
  Client,
  Connection,
  DeleteOptions,
  JsonPatchOperation,
  ListOptions,
  MergePatch,
  RequestOptions,
  Selector,
  Target,
  WatchEvent,
  WatchOptions,
  Writable,
  WriteOptions,
} from './client/types.js';
export type {
  Condition,
  KubeObject,
  ManagedFieldsEntry,
  ObjectKey,
  ObjectList,
  ObjectMeta,
  ObjectMetaInput,
  OwnerReference,
  Scale,
} from './meta.js';
export type { Outline } from './outline.js';
export type { InputOf, ReadOf, Resource, StatusOf } from './resource.js';
export { connect, type ConnectOptions } from './client/connect.js';
export { ApiError, ConfigError, ConnectionError, type StatusCause } from './client/errors.js';
export { evictPod, execInPod, followPodLogs, podLogs, serviceAccountToken } from './client/subresources.js';
export type { ExecOptions, ExecResult, LogsOptions, TokenOptions } from './client/subresources.js';
export { createLogger, type LogFields, type Logger, type LogLevel, type LogOptions } from './log.js';

export { defineIndex, type Cache, type CacheIndex } from './cache/cache.js';
export { child, handOver, type Child, type ChildrenOptions } from './controller/children/child.js';
export { findCondition, type ConditionInput } from './controller/conditions.js';
export { defineController, type Controller, type ReconcileContext, type ReconcileResult } from './controller/define.js';
export type { Source, SourceContext } from './controller/define.js';
export { TerminalError } from './controller/terminal-error.js';
export { ownerReference } from './controller/owners.js';
export { annotationsChanged, generationChanged, labelsChanged, type Predicate } from './controller/predicates.js';
export { startManager, type Manager } from './manager/manager.js';
export type { ManagerOptions } from './manager/options.js';
export type { ReadinessCheck, Task, TaskContext } from './manager/tasks.js';
export { SHARD_LABEL } from './cache/shard.js';
export { runManager } from './manager/run.js';

export { defineMigration, migrateStorage } from './migrate/define.js';
export type { MigrationOptions, MigrationResult } from './migrate/types.js';

export { startWebhookServer } from './manager/webhook-server.js';
export { defineConversion, defineMutatingWebhook, defineValidatingWebhook } from './webhook/define.js';
export { jsonSchemaValidator } from './webhook/json-schema.js';
export type * from './webhook/index.js';
export type { SelfManagedCertificates } from './webhook/self-managed-options.js';
