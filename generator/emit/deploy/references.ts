// Tells kustomize which fields hold another object's name, so that they follow an overlay's namespace and prefix.
import { CONFIGURATION_KINDS } from '../../../lib/runtime/webhook/configuration.js';

export const REFERENCES_FILE = 'references.yaml';

const CONFIGURATIONS = Object.values(CONFIGURATION_KINDS);
const CONVERSION_SERVICE = 'spec/conversion/webhook/clientConfig/service';
const VARIABLES: Field = ['Deployment', 'spec/template/spec/containers/env/value'];

type Field = [kind: string, path: string];

const fieldSpec = ([kind, path]: Field): object => ({ kind, path });
const namedIn = (kind: string, ...fields: Field[]): object => ({ kind, fieldSpecs: fields.map(fieldSpec) });

/** kustomize itself moves the namespace of a CRD's conversion Service. */
export function baseReferences(isSelfManaged: boolean): object {
  const selectors = CONFIGURATIONS.map((kind): Field => [kind, 'webhooks/namespaceSelector/matchExpressions/values']);
  const ofCertificates = [
    namedIn('Secret', VARIABLES),
    // A Service that is named like the Lease renames it in a variable, and so must in the Role.
    namedIn('Service', VARIABLES, ['Role', 'rules/resourceNames']),
    ...CONFIGURATIONS.map((kind) => namedIn(kind, VARIABLES, ['ClusterRole', 'rules/resourceNames'])),
  ];
  return {
    nameReference: [
      namedIn('Namespace', ...selectors),
      { ...namedIn('Service', ['CustomResourceDefinition', `${CONVERSION_SERVICE}/name`]), version: 'v1' },
      ...(isSelfManaged ? ofCertificates : []),
    ],
  };
}

/** Each Secret is named like its Certificate. */
export function certManagerReferences(): object {
  const secretNames: Field[] = [
    ['Certificate', 'spec/secretName'],
    ['Issuer', 'spec/ca/secretName'],
    ['Deployment', 'spec/template/spec/volumes/secret/secretName'],
  ];
  return {
    nameReference: [namedIn('Issuer', ['Certificate', 'spec/issuerRef/name']), namedIn('Certificate', ...secretNames)],
    varReference: [fieldSpec(['Certificate', 'spec/dnsNames'])],
  };
}
