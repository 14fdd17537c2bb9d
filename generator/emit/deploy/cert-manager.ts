// The objects by which cert-manager issues the webhook certificate, and a kustomize component that adds them.
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import type { OutputFile } from '../../model/output.js';
import { operatorMetadata, type Manifest } from '../operator-objects.js';
import { generatedYaml, toYaml } from '../yaml.js';
import { certManagerReferences, REFERENCES_FILE } from './references.js';

export const INJECT_CA_FROM = 'cert-manager.io/inject-ca-from';

const FOLDER = 'deploy/cert-manager';
const TEN_YEARS = '87600h';

/** With no `callers` it adds nothing, so an overlay that names it then needs no cert-manager. */
export function certManagerFiles(callers: readonly Manifest[], config: Config): OutputFile[] {
  const component = (content: object): OutputFile => ({
    path: `${FOLDER}/kustomization.yaml`,
    text: generatedYaml({ apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...content }),
  });
  if (callers.length === 0) return [component({ resources: [] })];

  // `vars` are deprecated, but only they are filled in last: `replacements` would miss an overlay above this one.
  const { name, webhookService, webhookCertificate } = operatorNames(config.operator);
  const vars: object[] = [];
  const variable = (role: string, objref: object, field: string): string => {
    vars.push({ name: `${name}-${role}`, objref, fieldref: { fieldPath: `metadata.${field}` } });
    return `$(${name}-${role})`;
  };
  const service = { apiVersion: 'v1', kind: 'Service', name: webhookService };
  const certificate = { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', name: webhookCertificate };
  const host = `${variable('service', service, 'name')}.${variable('service-namespace', service, 'namespace')}.svc`;
  const source = `${variable('certificate-namespace', certificate, 'namespace')}/${variable('certificate', certificate, 'name')}`;

  const patches = callers
    .filter(({ kind }) => config.outputs.crds || kind !== 'CustomResourceDefinition')
    .map(({ apiVersion, kind, metadata }) => ({
      patch: toYaml({ apiVersion, kind, metadata: { name: metadata.name, annotations: { [INJECT_CA_FROM]: source } } }),
    }));
  // An overlay below this one has moved the operator before these objects were there.
  const ours = { group: 'cert-manager.io', labelSelector: `app.kubernetes.io/name=${name}` };
  const replacements = [
    {
      source: { kind: 'Service', name: webhookService, fieldPath: 'metadata.namespace' },
      targets: [{ select: ours, fieldPaths: ['metadata.namespace'] }],
    },
  ];
  return [
    component({ resources: ['certificate.yaml'], configurations: [REFERENCES_FILE], replacements, vars, patches }),
    { path: `${FOLDER}/certificate.yaml`, text: generatedYaml(...certManagerObjects(config, host)) },
    { path: `${FOLDER}/${REFERENCES_FILE}`, text: generatedYaml(certManagerReferences()) },
  ];
}

/** The value of `INJECT_CA_FROM`. */
export function caSource(config: Config): string {
  const { namespace, webhookCertificate } = operatorNames(config.operator);
  return `${namespace}/${webhookCertificate}`;
}

/** The serving certificate has a long-lived CA, so that the old one stays trusted until a renewal reaches the Pod. */
export function certManagerObjects(config: Config, host?: string): Manifest[] {
  const { name, namespace, webhookService, webhookCertificate } = operatorNames(config.operator);
  const [selfSigned, authority] = [`${name}-self-signed`, `${name}-webhook-ca`];
  const object = (kind: string, objectName: string, spec: object): Manifest => ({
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
      dnsNames: [host ?? `${webhookService}.${namespace}.svc`],
      secretName: webhookCertificate,
      issuerRef: { kind: 'Issuer', name: authority },
    }),
  ];
}
