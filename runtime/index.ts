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
export type { InputOf, ReadOf, Resource, StatusOf } from './resource.js';
export { connect, type ConnectOptions } from './client/connect.js';
export { ApiError, ConfigError, ConnectionError, type StatusCause } from './client/errors.js';
export { createLogger, type LogFields, type Logger, type LogLevel, type LogOptions } from './log.js';
