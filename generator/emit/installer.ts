// `install.yaml`: the whole operator in one file, in an order that `kubectl apply` can follow.
import type { Config } from '../config/config.js';
import type { Emitted } from '../model/output.js';
import { crdManifest } from './crds.js';
import { webhookConfigurations } from './deploy/callers.js';
import { caSource, certManagerObjects, INJECT_CA_FROM } from './deploy/cert-manager.js';
import { deployment, namespace } from './deploy/deployment.js';
import type { Installation } from './deploy/installation.js';
import { selfManagedObjects } from './deploy/self-managed.js';
import { withAnnotations, type Manifest } from './operator-objects.js';
import { userRoles } from './rbac.js';
import { webhookService } from './webhooks/manifests.js';
import { generatedYaml } from './yaml.js';

export function emitInstaller({ ours, webhooks, callers, duties, rolesFor }: Installation, config: Config): Emitted {
  const usesCertManager = duties.hasWebhooks && !duties.selfManaged;
  const trusting = (object: Manifest): Manifest =>
    usesCertManager && callers.some(({ metadata }) => metadata.name === object.metadata.name)
      ? withAnnotations(object, { [INJECT_CA_FROM]: caSource(config) })
      : object;
  const objects = [
    namespace(config) ?? [],
    config.outputs.crds ? ours.map((api) => trusting(crdManifest(api) as Manifest)) : [],
    config.outputs.rbac ? ours.flatMap(({ crd }) => userRoles(crd)) : [],
    rolesFor(config),
    duties.selfManaged ? selfManagedObjects(duties.selfManaged, config) : [],
    usesCertManager ? certManagerObjects(config) : [],
    duties.hasWebhooks ? webhookService(config) : [],
    deployment(duties, config),
    // Last, since a webhook that nobody serves yet could refuse the rest.
    webhookConfigurations(webhooks, config).map(trusting),
  ].flat();
  return { files: [{ path: 'install.yaml', text: generatedYaml(...objects) }] };
}
