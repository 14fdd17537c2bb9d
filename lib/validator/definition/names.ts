// A CRD's own metadata, its group, its scope and the names of its kind.
import type { CrdNames } from '../crd.js';
import { shown } from '../../core/words.js';
import { invalid, notSupported, required, type FieldError } from '../field-error.js';
import { getOwn, type JsonPath } from '../../core/json.js';
import { checkMetadata, subdomainNames } from '../metadata.js';
import { dns1035LabelProblem, dnsSubdomainProblem, kindProblem, type NameCheck } from '../names.js';
import { parseUrl } from '../formats/url.js';
import type { DecodedCrd } from './decode.js';

const APPROVAL = 'api-approved.kubernetes.io';
const SCOPES = ['Cluster', 'Namespaced'];

export function* checkName(at: JsonPath, noun: string, name: string, check: NameCheck): Generator<FieldError> {
  const problem = check(name);
  if (problem) yield invalid(at, `the ${noun} ${shown(name)} ${problem}`);
}

function* checkKindNames(names: Partial<CrdNames>): Generator<FieldError> {
  const { kind, plural, singular, listKind = kind && `${kind}List`, shortNames = [], categories = [] } = names;
  const at = (...steps: JsonPath): JsonPath => ['spec', 'names', ...steps];
  if (plural) yield* checkName(at('plural'), 'plural', plural, dns1035LabelProblem);
  else yield required(at('plural'), 'the plural is required');
  if (kind) yield* checkName(at('kind'), 'kind', kind, kindProblem);
  else yield required(at('kind'), 'the kind is required');
  if (singular) yield* checkName(at('singular'), 'singular', singular, dns1035LabelProblem);
  if (listKind && !kindProblem(kind ?? '')) yield* checkName(at('listKind'), 'list kind', listKind, kindProblem);
  if (kind && kind === listKind) yield invalid(at('listKind'), 'the list kind must differ from the kind');
  for (const [i, name] of shortNames.entries()) {
    yield* checkName(at('shortNames', i), 'short name', name, dns1035LabelProblem);
  }
  for (const [i, name] of categories.entries()) {
    yield* checkName(at('categories', i), 'category', name, dns1035LabelProblem);
  }
}

function* checkApproval(group: string, approval: string | undefined): Generator<FieldError> {
  if (!/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) || approval?.startsWith('unapproved')) return;
  const url = parseUrl(approval ?? '', { isRequest: true });
  if (url?.host && url.scheme) return;
  const message = `the group ${group} belongs to the Kubernetes project, and needs the annotation ${APPROVAL}`;
  const hint = 'Use a domain of your own, or set the annotation to the URL of the approval or to "unapproved, REASON".';
  const error = (approval ? invalid : required)(['metadata', 'annotations', APPROVAL], message, hint);
  yield { ...error, path: `metadata.annotations[${APPROVAL}]` };
}

export function* checkNames({ metadata = {}, spec = {} }: DecodedCrd): Generator<FieldError> {
  const { group, scope, names = {} } = spec;
  if (!group) yield required(['spec', 'group'], 'the group is required');
  else if (dnsSubdomainProblem(group)) yield* checkName(['spec', 'group'], 'group', group, dnsSubdomainProblem);
  else if (!group.includes('.')) {
    yield invalid(['spec', 'group'], `the group ${shown(group)} must have a dot`, `Use one like ${group}.example.com.`);
  }
  if (!scope) yield required(['spec', 'scope'], 'the scope is required: Namespaced or Cluster');
  else if (!SCOPES.includes(scope)) yield notSupported(['spec', 'scope'], scope, SCOPES);
  yield* checkKindNames(names);

  const name = `${names.plural}.${group}`;
  if (!metadata.name) yield required(['metadata', 'name'], 'the name is required');
  else if (names.plural && group && metadata.name !== name) {
    yield invalid(['metadata', 'name'], `the name must be the plural and the group, ${shown(name)}`);
  }
  // The server drops a namespace here, and sets the generation itself.
  const { namespace: _namespace, generation: _generation, ...checked } = metadata;
  yield* checkMetadata(checked, ['metadata'], subdomainNames);
  if (metadata.generateName && metadata.generateName !== name) {
    yield invalid(['metadata', 'generateName'], 'a CRD cannot have a generated name');
  }
  yield* checkApproval(group ?? '', getOwn(metadata.annotations, APPROVAL));
}
