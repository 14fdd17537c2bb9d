// `NAME/client` of a packed package: the client, without controllers and webhooks.
export type {
  Condition,
  KubeObject,
  ObjectKey,
  ObjectList,
  ObjectMeta,
  ObjectMetaInput,
  OwnerReference,
  Scale,
} from '../kinds/meta.js';
export type { Outline } from '../kinds/outline.js';
export type { InputOf, ReadOf, Resource, StatusOf } from '../kinds/resource.js';
export type * from '../runtime/client/types.js';
export { connect, type ConnectOptions } from '../runtime/client/connect.js';
export { ApiError, ConfigError, ConnectionError, type StatusCause } from '../runtime/client/errors.js';
export { findCondition } from '../runtime/controller/conditions.js';
