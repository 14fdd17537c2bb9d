// The metadata of built-in kinds, each of which restricts its names in its own way.
import type { FieldError } from '../../field-error.js';
import {
  checkMetadata,
  generatedName,
  missingName,
  pathNames,
  subdomainNames,
  type NameRules,
} from '../../metadata.js';
import {
  dns1035LabelProblem,
  dnsLabelProblem,
  dnsSubdomainProblem,
  prefixAsName,
  type NameCheck,
} from '../../names.js';
import type { Resource } from '../../resource/write.js';
import type { BuiltInKind } from '../apis.js';
import { RELAXED } from '../lifecycle.js';
import { each, Place } from './rule.js';
import { finalizer } from './values.js';

const namesOf = (name: NameCheck): NameRules => ({ name, prefix: (prefix) => name(prefixAsName(prefix)) });
const labelNames = namesOf(dnsLabelProblem);

const NAMES: Record<string, NameRules> = {
  Namespace: labelNames,
  StatefulSet: labelNames,
  // Its Jobs are named after it, with eleven characters more.
  CronJob: {
    ...subdomainNames,
    name: (name) => dnsSubdomainProblem(name) ?? (name.length > 52 ? 'must have at most 52 characters' : undefined),
  },
};

const ANY_NAME =
  /^(?:(?:Cluster)?Role(?:Binding)?|PodDisruptionBudget|APIService|CertificateSigningRequest|Event|IPAddress)$/;
const NEVER_STORED = /Review$|^(?:Binding|ComponentStatus)$/;
const ANY_FINALIZER = /^(?:admissionregistration|apiregistration|coordination|node|policy|events)\/|Event$/;

export function checkNewMetadata(root: Resource, { kind }: BuiltInKind, minor: number): FieldError[] {
  if (NEVER_STORED.test(kind)) return [];
  const { name, generateName } = root.metadata;
  const metadata = { ...root.metadata, name: name ?? (generateName ? generatedName(generateName) : '') };
  const serviceNames = minor >= RELAXED.serviceNames ? labelNames : namesOf(dns1035LabelProblem);
  const names = kind === 'Service' ? serviceNames : (NAMES[kind] ?? (ANY_NAME.test(kind) ? pathNames : subdomainNames));
  // The server names a LimitRange that has no name.
  const isNamed = metadata.name !== '' || kind === 'LimitRange';
  return [...(isNamed ? [] : [missingName()]), ...checkMetadata(metadata, ['metadata'], names)];
}

/** Unlike a custom resource, most built-in kinds want a domain in each finalizer. */
export function checkFinalizers(root: Resource, { type }: BuiltInKind, minor: number): FieldError[] {
  const place = new Place({ root, old: undefined, minor, errors: [] }, ['metadata', 'finalizers']);
  if (!ANY_FINALIZER.test(type)) each<string>(finalizer)(root.metadata.finalizers ?? [], place);
  return place.request.errors;
}
