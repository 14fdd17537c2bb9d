// A kustomize component in which cert-manager issues the webhook certificate and tells the API server to trust it.
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import type { OutputFile } from '../../model/output.js';
import { operatorMetadata } from '../operator-objects.js';
import { configurationsOf } from '../webhooks/manifests.js';
import type { PlannedWebhook } from '../webhooks/plan.js';
import { generatedYaml, toYaml } from '../yaml.js';

const FOLDER = 'deploy/cert-manager';
const TEN_YEARS = '87600h';

/** Without webhooks it adds nothing, so an overlay that names it then needs no cert-manager. */
export function certManagerFiles(deployed: readonly PlannedWebhook[], config: Config): OutputFile[] {
  const component = (content: object): OutputFile => ({
    path: `${FOLDER}/kustomization.yaml`,
    text: generatedYaml({ apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...content }),
  });
  if (deployed.length === 0) return [component({ resources: [] })];
  return [
    component({ resources: ['certificate.yaml'], patches: injections(deployed, config) }),
    { path: `${FOLDER}/certificate.yaml`, text: generatedYaml(...certificates(config)) },
  ];
}

/** The serving certificate has a long-lived CA, so that the old one stays trusted until a renewal reaches the Pod. */
function certificates(config: Config): object[] {
  const { name, namespace, webhookService, webhookCertificate } = operatorNames(config.operator);
  const [selfSigned, authority] = [`${name}-self-signed`, `${name}-webhook-ca`];
  const object = (kind: string, objectName: string, spec: object): object => ({
    apiVersion: 'cert-manager.io/v1',
    kind,
    metadata: operatorMetadata(objectName, config),
    spec,
  });
  return [
    object('Issuer', selfSigned, { selfSigned: {} }),
    object('Certificate', authority, {
      isCA: true,
      commonName: authority,
      duration: TEN_YEARS,
      secretName: authority,
      issuerRef: { kind: 'Issuer', name: selfSigned },
    }),
    object('Issuer', authority, { ca: { secretName: authority } }),
    object('Certificate', webhookCertificate, {
      dnsNames: [`${webhookService}.${namespace}.svc`],
      secretName: webhookCertificate,
      issuerRef: { kind: 'Issuer', name: authority },
    }),
  ];
}

function injections(deployed: readonly PlannedWebhook[], config: Config): object[] {
  const { namespace, webhookCertificate } = operatorNames(config.operator);
  const annotations = { 'cert-manager.io/inject-ca-from': `${namespace}/${webhookCertificate}` };
  const inject = (apiVersion: string, kind: string, name: string): object => ({
    patch: toYaml({ apiVersion, kind, metadata: { name, annotations } }),
  });
  const converted = new Set(deployed.filter(({ type }) => type === 'conversion').map(({ crd }) => crd));
  return [
    ...configurationsOf(deployed, config).map(({ kind, name }) =>
      inject('admissionregistration.k8s.io/v1', kind, name),
    ),
    ...(config.outputs.crds ? [...converted] : []).map((crd) => inject(crd.apiVersion, crd.kind, crd.metadata.name)),
  ];
}
