// One write, as the variables of a policy give it.
import type { JsonObject } from '../../core/json.js';
import { Unknown } from '../cel/values/values.js';
import { withStatusOf, type Resource } from '../resource/write.js';
import { apiVersionOf, textIn, type Cluster, type Kind } from './cluster.js';
import type { PolicyRequest } from './contract.js';
import { isSeenObject, seenAt, withoutPlaceholders, type Seen, type SeenObject } from './values.js';

export class Write {
  readonly operation: 'CREATE' | 'UPDATE';
  /** Empty for an object of the cluster as a whole. */
  readonly namespace: string;
  readonly name: string;
  readonly isNamespace: boolean;
  private objects: [object: Seen, old: Seen] | undefined;

  /** `stored` is `given` once it is pruned and has its defaults. */
  constructor(
    private readonly cluster: Cluster,
    readonly kind: Kind,
    private readonly given: JsonObject,
    private readonly stored: JsonObject,
    readonly request: PolicyRequest,
  ) {
    this.operation = request.old === undefined ? 'CREATE' : 'UPDATE';
    this.name = textIn(given, 'metadata', 'name');
    this.namespace = kind.isNamespaced
      ? textIn(given, 'metadata', 'namespace') || (request.namespace ?? 'default')
      : '';
    this.isNamespace = kind.group === '' && kind.kind === 'Namespace';
  }

  /** The new and the old object. They are copied only once a policy's rules match. */
  get seen(): [object: Seen, old: Seen] {
    if (this.objects) return this.objects;
    const { cluster, kind, given, namespace } = this;
    const isCreate = this.operation === 'CREATE';
    // A custom resource's default status appears only when it is read back.
    const object = isCreate && kind.hasStatus ? withStatusOf({}, this.stored as Resource) : this.stored;
    const hasUnknownStatus = kind.hasStatus && (kind.isBuiltIn || !isCreate);
    return (this.objects = [cluster.see(object, given, namespace, hasUnknownStatus), isCreate ? null : this.old()]);
  }

  private old(): Seen {
    const { cluster, kind, given } = this;
    const old = this.request.old as JsonObject;
    const apiVersion = textIn(given, 'apiVersion');
    if (old.apiVersion !== apiVersion && kind.needsConversion)
      return new Unknown(`the stored object, converted to ${apiVersion}`);
    try {
      return cluster.see(kind.validator.applyDefaults({ ...old, apiVersion }), old, this.namespace, kind.hasStatus);
    } catch (error) {
      if (error instanceof TypeError) return new Unknown('the stored object, which is not valid as it is written');
      throw error;
    }
  }

  private known(text: string): Seen {
    return withoutPlaceholders(text, this.cluster.sources.placeholderIn?.(this.given));
  }

  /** The name of the object's namespace, which a placeholder may hide. */
  get seenNamespace(): Seen {
    return this.known(this.namespace);
  }

  get namespaceObject(): Seen {
    const name = this.seenNamespace;
    return typeof name === 'string' ? (name ? this.cluster.namespace(name) : null) : name;
  }

  /** For a policy whose rule names `version`, which need not be the one that is written. */
  variablesIn(version: string): SeenObject {
    const { group, kind, plural: resource, needsConversion, version: written } = this.kind;
    const apiVersion = apiVersionOf(group, version);
    const [object, oldObject] = this.seen.map((seen) => {
      if (version === written || !isSeenObject(seen)) return seen;
      return needsConversion ? new Unknown(`the object, converted to ${apiVersion}`) : { ...seen, apiVersion };
    }) as [Seen, Seen];
    const { subresource, userInfo } = this.request;
    const name = seenAt(this.seen[0], 'metadata', 'name') ?? this.name;
    const request: SeenObject = {
      kind: { group, version, kind },
      resource: { group, version, resource },
      requestKind: { group, version: written, kind },
      requestResource: { group, version: written, resource },
      ...(subresource && { subResource: subresource, requestSubResource: subresource }),
      name,
      ...((this.namespace || this.isNamespace) && { namespace: this.isNamespace ? name : this.seenNamespace }),
      operation: this.operation,
      userInfo: userInfo ? (JSON.parse(JSON.stringify(userInfo)) as JsonObject) : new Unknown('request.userInfo'),
      dryRun: false,
      options: new Unknown('request.options'),
    };
    return { object, oldObject, request, namespaceObject: this.namespaceObject };
  }
}
