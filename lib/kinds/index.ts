// The runtime's types that `lib/k8s` is written in. They lie below both, since the validator reads `lib/k8s`.
export type { ObjectMeta, ObjectMetaInput } from './meta.js';
export type { Resource } from './resource.js';
