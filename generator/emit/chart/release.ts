// Makes an operator's objects belong to a Helm release, whatever its name and namespace.
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import { INJECT_CA_FROM, caSource } from '../deploy/cert-manager.js';
import { withAnnotations, type Manifest } from '../operator-objects.js';
import { fieldsWithin, text } from './go-template.js';

export const NAME = text('$name');
export const NAMESPACE = text('$.Release.Namespace');
export const IF_SELF_MANAGED = 'if eq $.Values.certificates "self-managed"';
export const IF_CERT_MANAGER = 'if eq $.Values.certificates "cert-manager"';

export class Release {
  /** The project's config under the release's names. The emitters of kustomize's objects make the chart's from it. */
  readonly config: Config;
  readonly selector: Record<string, string>;

  constructor(readonly project: Config) {
    const operator = { ...project.operator, name: NAME, namespace: NAMESPACE, watchNamespaces: undefined };
    this.config = { ...project, operator };
    this.selector = {
      'app.kubernetes.io/name': operatorNames(project.operator).name,
      'app.kubernetes.io/instance': text('$.Release.Name'),
    };
  }

  /** Outside the release's namespace a name starts with that namespace, since releases in two may be named alike. */
  own<Made extends Manifest>(object: Made): Made {
    const { metadata, roleRef } = object as Manifest & { roleRef?: { name: string } };
    const unique = (name: string): string => (metadata.namespace === NAMESPACE ? name : `${NAMESPACE}.${name}`);
    const labels = { ...metadata.labels, ...this.selector, 'app.kubernetes.io/managed-by': text('$.Release.Service') };
    return {
      ...object,
      metadata: { ...metadata, name: unique(metadata.name), labels },
      ...(roleRef && { roleRef: { ...roleRef, name: unique(roleRef.name) } }),
    };
  }

  /** For an object that calls the operator. */
  trusting(object: Manifest): Manifest {
    const injection = { [INJECT_CA_FROM]: caSource(this.config) };
    if (object.metadata.annotations) return withAnnotations(object, fieldsWithin(IF_CERT_MANAGER, injection));
    const metadata = { ...object.metadata, ...fieldsWithin(IF_CERT_MANAGER, { annotations: injection }) };
    return { ...object, metadata };
  }
}
