// The typed surface of a client. `resource-client.ts` implements it.
import type { ObjectKey, ObjectList, ObjectMetaInput, Scale } from '../meta.js';
import type { InputOf, ReadOf, Resource, StatusOf } from '../resource.js';

/** What every call takes last. Aborting `signal` rejects the call with the signal's reason. */
export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** The deadline of the whole call, waits between retries included. Defaults to the connection's. */
  timeoutMs?: number | undefined;
}

/** For creates, replaces and patches. With `dryRun`, the server checks the write and stores nothing. */
export interface WriteOptions extends CallOptions {
  dryRun?: boolean | undefined;
  /** Defaults to the connection's. */
  fieldManager?: string | undefined;
  /** What the server does about an unknown field. Defaults to `Strict`, which refuses it. */
  fieldValidation?: 'Strict' | 'Warn' | 'Ignore' | undefined;
}

/** For server-side apply. Without `force`, changing a field that another manager owns is a conflict. */
export interface ApplyOptions extends WriteOptions {
  /** Takes over fields that another manager owns, instead of failing with a conflict. */
  force?: boolean | undefined;
}

/** For deletes. If the object does not match `preconditions`, it stays and the call fails with a conflict. */
export interface DeleteOptions extends CallOptions {
  dryRun?: boolean | undefined;
  gracePeriodSeconds?: number | undefined;
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan' | undefined;
  preconditions?: { uid?: string; resourceVersion?: string } | undefined;
}

/** A selector in kubectl's syntax, or the values that must all be equal. */
export type Selector = string | Readonly<Record<string, string>>;

export interface Selectors {
  labelSelector?: Selector | undefined;
  fieldSelector?: Selector | undefined;
}

/** Which objects to list, and how many to fetch at a time. Without a selector, all are listed. */
export interface ListOptions extends CallOptions, Selectors {
  /** Objects per request. Defaults to 500. */
  pageSize?: number | undefined;
}

/** Which objects to watch, and from when. Abort `signal` or leave the loop to end the watch. */
export interface WatchOptions extends CallOptions, Selectors {
  /** Where to start. Without it, the watch begins with an `ADDED` event for each existing object. */
  resourceVersion?: string | undefined;
  /** The longest that a dead connection goes unnoticed. Defaults to 60 seconds. */
  stallTimeoutMs?: number | undefined;
}

/** One change to one object. For `DELETED`, `object` is its last state. */
export interface WatchEvent<Read> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: Read;
}

/** Every field is optional, `null` removes one, and a list is replaced whole. */
export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [Field in keyof T]?: MergePatch<T[Field]> | null | undefined }
    : T;

/** One step of a JSON Patch (RFC 6902). Paths are JSON Pointers, such as `/spec/replicas`. */
export type JsonPatchOperation =
  | { op: 'add' | 'replace' | 'test'; path: string; value: unknown }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string };

type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [Field in keyof T]?: DeepPartial<T[Field]> | undefined }
    : T;

type IfNamespaced<R extends Resource, Then, Else = unknown> = 'Namespaced' extends R['scope'] ? Then : Else;

/** A name, or a key. Without a namespace, a namespaced kind uses the connection's. */
export type Target<R extends Resource> = string | IfNamespaced<R, ObjectKey, { name: string }>;

type InNamespace<R extends Resource> = IfNamespaced<R, { namespace?: string | undefined }>;
type InNamespaces<R extends Resource> = InNamespace<R> & IfNamespaced<R, { allNamespaces?: boolean | undefined }>;

type WithoutTypeMeta<Input> = Input extends unknown ? Omit<Input, 'apiVersion' | 'kind'> : never;

/** An object to write. The client fills in `apiVersion` and `kind`. */
export type Writable<R extends Resource> = WithoutTypeMeta<InputOf<R>> & {
  apiVersion?: ReadOf<R>['apiVersion'];
  kind?: ReadOf<R>['kind'];
};

/** The fields that one manager has an opinion on. */
export type Applied<R extends Resource> = DeepPartial<InputOf<R>> & { metadata: ObjectMetaInput & { name: string } };

/** Edits a fresh copy in place. It runs again after each conflict. */
export type Mutation<Read> = (object: Read) => unknown;

export interface ObjectCalls<R extends Resource> {
  readonly resource: R;
  get(target: Target<R>, options?: CallOptions): Promise<ReadOf<R>>;
  /** Like `get`, but a missing object gives `undefined`. A missing CRD is still an error. */
  find(target: Target<R>, options?: CallOptions): Promise<ReadOf<R> | undefined>;
  /** All pages as one consistent list. */
  list(options?: ListOptions & InNamespaces<R>): Promise<ObjectList<ReadOf<R>>>;
  /** One page at a time. The deadline applies to each. */
  pages(options?: ListOptions & InNamespaces<R>): AsyncIterable<ObjectList<ReadOf<R>>>;
  /** Resumes when the server ends the stream, and throws on any failure. The deadline applies to connecting. */
  watch(options?: WatchOptions & InNamespaces<R>): AsyncIterable<WatchEvent<ReadOf<R>>>;
  create(object: Writable<R>, options?: WriteOptions): Promise<ReadOf<R>>;
  replace(object: Writable<R>, options?: WriteOptions): Promise<ReadOf<R>>;
  /** Reads, edits and replaces, and starts again on a conflict. Writes nothing if the edit changed nothing. */
  update(target: Target<R>, mutate: Mutation<ReadOf<R>>, options?: WriteOptions): Promise<ReadOf<R>>;
  patch(target: Target<R>, patch: MergePatch<InputOf<R>>, options?: WriteOptions): Promise<ReadOf<R>>;
  jsonPatch(target: Target<R>, patch: readonly JsonPatchOperation[], options?: WriteOptions): Promise<ReadOf<R>>;
  apply(object: Applied<R>, options?: ApplyOptions): Promise<ReadOf<R>>;
  /** Gives the object while a finalizer or a grace period holds it, and `undefined` if it is gone. */
  delete(target: Target<R>, options?: DeleteOptions): Promise<ReadOf<R> | undefined>;
  deleteCollection(options?: Omit<DeleteOptions, 'preconditions'> & Selectors & InNamespace<R>): Promise<void>;
}

export interface StatusCalls<R extends Resource> {
  getStatus(target: Target<R>, options?: CallOptions): Promise<ReadOf<R>>;
  replaceStatus(object: Writable<R>, options?: WriteOptions): Promise<ReadOf<R>>;
  updateStatus(target: Target<R>, mutate: Mutation<ReadOf<R>>, options?: WriteOptions): Promise<ReadOf<R>>;
  /** Merges `status` into the object's status. */
  patchStatus(target: Target<R>, status: MergePatch<StatusOf<R>>, options?: WriteOptions): Promise<ReadOf<R>>;
  /** Paths start at the object's root: `/status/phase`. */
  jsonPatchStatus(target: Target<R>, patch: readonly JsonPatchOperation[], options?: WriteOptions): Promise<ReadOf<R>>;
  applyStatus(target: Target<R>, status: DeepPartial<StatusOf<R>>, options?: ApplyOptions): Promise<ReadOf<R>>;
}

export interface ScaleCalls<R extends Resource> {
  getScale(target: Target<R>, options?: CallOptions): Promise<Scale>;
  /** Fails with a conflict if the object changed since `scale` was read. */
  replaceScale(scale: Scale, options?: WriteOptions): Promise<Scale>;
  scale(target: Target<R>, replicas: number, options?: WriteOptions): Promise<Scale>;
}

/**
 * The calls on one kind in one version. Status and scale calls exist only where the kind has those subresources. A call
 * rejects with an `ApiError` if the server refuses it, and with a `ConnectionError` if no answer comes.
 */
export type Client<R extends Resource> = ObjectCalls<R> &
  ('status' extends R['subresources'][number] ? StatusCalls<R> : unknown) &
  ('scale' extends R['subresources'][number] ? ScaleCalls<R> : unknown);

export type Method = 'GET' | 'HEAD' | 'OPTIONS' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** A list repeats its parameter, and `undefined` leaves it out. */
export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

/** What `connection.request` sends besides a method and a path. */
export interface RequestOptions extends CallOptions {
  /** Text and bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  /** Defaults to JSON, and for `PATCH` to a merge patch. */
  contentType?: string | undefined;
  accept?: string | undefined;
  query?: Query | undefined;
}

/** Credentials and pooled sockets for one API server. `connect()` makes one. */
export interface Connection {
  /** The server's URL. */
  readonly server: string;
  /** The namespace of calls that name none. */
  readonly namespace: string;
  client<R extends Resource>(resource: R): Client<R>;
  /** Gives the answer's bytes as they arrive. The deadline applies to connecting. Leave the loop to end it. */
  request(method: Method, path: string, options: RequestOptions & { stream: true }): Promise<AsyncIterable<Uint8Array>>;
  /** Calls any path of the server. JSON is parsed, other answers are text, and a refusal is an `ApiError`. */
  request<Answer = unknown>(method: Method, path: string, options?: RequestOptions): Promise<Answer>;
  /** Whether the server has this kind in this version now. It needs no permission. */
  serves(resource: Resource, options?: CallOptions): Promise<boolean>;
  /** Fails the calls under way and closes the sockets. Idle sockets never keep a process alive. */
  close(): void;
}
