// Policies for programs: objects are checked and given their defaults, and then admitted.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { shown } from '../../core/words.js';
import { ServerRules } from '../built-in/validator.js';
import { minorVersion } from '../versions.js';
import { invalid, type FieldError } from '../field-error.js';
import { checkDocument } from '../resource/validator.js';
import { Cluster, textIn } from './cluster.js';
import type { PolicyResult, PolicyValidator } from './contract.js';
import { noFindings, PolicySet } from './policy-set.js';

export const isPolicyOrBinding = (object: JsonObject): boolean =>
  textIn(object, 'apiVersion').startsWith('admissionregistration.k8s.io/') &&
  /^ValidatingAdmissionPolicy(?:Binding)?$/.test(textIn(object, 'kind'));

const refused = (...errors: FieldError[]): PolicyResult => ({ valid: false, errors, ...noFindings() });

export function policyValidator(given: readonly unknown[], kubernetesVersion: string | undefined): PolicyValidator {
  const builtIns = new ServerRules(kubernetesVersion);
  const objects = given.filter(isJsonObject);
  const definitions = objects.filter(isPolicyOrBinding).map((object) => {
    const { stored, errors } = builtIns.validate(object);
    if (stored) return stored;
    const faults = errors.map(({ path, message }) => `${path}: ${message}`).join('\n');
    throw new TypeError(
      `The server would refuse the ${textIn(object, 'kind')} ${textIn(object, 'metadata', 'name')}:\n${faults}`,
    );
  });
  const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
  const crdOf = (group: string, kind: string): JsonObject | undefined =>
    crds.findLast((crd) => textIn(crd, 'spec', 'group') === group && textIn(crd, 'spec', 'names', 'kind') === kind);
  const cluster = new Cluster({ objects, builtIns, crdOf });
  const policies = new PolicySet(definitions, cluster, minorVersion(kubernetesVersion));

  return {
    validate(value, request = {}) {
      const unreadable = checkDocument(value);
      if (unreadable) return refused(unreadable);
      const object = value as JsonObject;
      const kind = cluster.kindOf(textIn(object, 'apiVersion'), textIn(object, 'kind'));
      if (!kind && !builtIns.knows(object))
        return refused(
          invalid(['kind'], `no CRD is known for ${shown(object.kind ?? null)}`, 'Pass its CRD with the policies.'),
        );
      const { old, subresource } = request;
      const { errors, stored = object } = (kind?.validator ?? builtIns).validate(object, { old, subresource });
      if (errors.length > 0) return refused(...errors);
      const findings = policies.admit(object, stored, request);
      return { valid: findings.denials.length === 0, errors, ...findings };
    },
  };
}
