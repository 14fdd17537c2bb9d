// The admission policies among the inputs, applied to the other documents. Loaded only where there may be any.
import { isJsonObject, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { LimitExceeded } from '../../lib/core/limit.js';
import { minorVersion } from '../../lib/validator/versions.js';
import { NO_PATH } from '../../lib/validator/field-error.js';
import { loadBuiltInValidator, type PolicyFinding } from '../../lib/validator/index.js';
import { Cluster } from '../../lib/validator/policy/cluster.js';
import { PolicySet } from '../../lib/validator/policy/policy-set.js';
import { isPolicyOrBinding } from '../../lib/validator/policy/validator.js';
import type { Document } from '../files/documents.js';
import { error, hasErrors, UsageError, warning, type Diagnostic, type SourceLocation } from '../model/diagnostic.js';
import { identityOf, textAt, type Identity } from './identity.js';
import { manifestsOf, type Input, type TextInput } from './inputs.js';
import type { JudgeSettings, Verdict } from './judge.js';
import type { Layout } from './skip/layout.js';
import { placeholderIn, type Screen } from './screen.js';

const POLICY = 'ValidatingAdmissionPolicy';
const LIMIT_HINT = 'Validate fewer policies at a time, or narrow what they match.';

export interface PolicyContext extends Pick<JudgeSettings, 'crds' | 'old' | 'kubernetesVersion' | 'fieldValidation'> {
  subresource: 'status' | undefined;
  layout: Layout;
  literal: boolean | undefined;
}

/** Plain data, so that other threads can be given it. */
export interface PolicyObjects {
  /** Every policy and binding, as it was written. */
  given: JsonValue[];
  /** Those that the server would take, with their defaults. */
  definitions: JsonObject[];
  /** The Namespaces and parameters. */
  objects: JsonObject[];
  lastPlace: SourceLocation;
}

/** Reads only the inputs that have one of `words`, and keeps no document. */
function* documentsNear(words: string[], inputs: Input[]): Generator<[Document, TextInput]> {
  for (const input of inputs) {
    if (!('text' in input) || input.role || !words.some((word) => input.text.includes(word))) continue;
    for (const document of manifestsOf(input))
      if (isJsonObject(document.value) && !hasErrors(document.diagnostics)) yield [document, input];
  }
}

/** The object in the namespace that its kustomizations give it, if they agree on one. */
function placed(object: JsonObject, { file }: TextInput, layout: Layout): JsonObject {
  const { namespaces } = layout.additionsTo(file, identityOf(object));
  if (namespaces.length !== 1 || !isJsonObject(object.metadata) || !object.metadata.name) return object;
  const field = object.kind === 'Namespace' ? 'name' : 'namespace';
  return { ...object, metadata: { ...object.metadata, [field]: namespaces[0]! } };
}

/** Undefined if the inputs have neither policies nor bindings. Namespaces and parameters may be among `stored` too. */
export async function findPolicies(
  inputs: Input[],
  stored: JsonValue[],
  screen: Screen,
  { kubernetesVersion, fieldValidation, layout }: PolicyContext,
): Promise<PolicyObjects | undefined> {
  const found: Document[] = [];
  for (const [document, input] of documentsNear([POLICY], inputs)) {
    if (
      isPolicyOrBinding(document.value as JsonObject) &&
      !screen.reasonToSkip(document, identityOf(document.value), input)
    )
      found.push(document);
  }
  if (found.length === 0) return undefined;

  const builtIns = await loadBuiltInValidator({ kubernetesVersion });
  // One that the server would refuse gets its errors in its turn, and has no effect.
  const definitions = found
    .map(({ value }) => builtIns.validate(value, { fieldValidation }).stored)
    .filter((stored) => stored !== undefined);
  const kinds = new Set(['Namespace', ...definitions.map((policy) => textAt(policy, 'spec', 'paramKind', 'kind'))]);
  kinds.delete('');
  const isWanted = (value: JsonValue): value is JsonObject => kinds.has(textAt(value, 'kind'));
  const objects = stored.filter(isWanted);
  for (const [{ value }, input] of documentsNear([...kinds], inputs))
    if (isWanted(value)) objects.push(placed(value, input, layout));
  return { given: found.map(({ value }) => value), definitions, objects, lastPlace: found.at(-1)!.locate(['kind']) };
}

export async function loadPolicies(found: PolicyObjects, context: PolicyContext): Promise<Policies> {
  const { kubernetesVersion, crds, literal } = context;
  const cluster = new Cluster({
    objects: found.objects,
    builtIns: await loadBuiltInValidator({ kubernetesVersion }),
    crdOf: (group, kind) => crds.find({ group, kind } as Identity)?.value as JsonObject | undefined,
    ...(!literal && { placeholderIn }),
  });
  try {
    const set = new PolicySet(found.definitions, cluster, minorVersion(kubernetesVersion));
    return new Policies(set, cluster, found.given, context);
  } catch (thrown) {
    if (!(thrown instanceof LimitExceeded)) throw thrown;
    throw new UsageError(error('policy-limit', found.lastPlace, thrown.message, LIMIT_HINT));
  }
}

export class Policies {
  private readonly names = new Set<string>();
  private readonly boundNames = new Set<string>();

  constructor(
    private readonly set: PolicySet,
    private readonly cluster: Cluster,
    definitions: JsonValue[],
    private readonly context: PolicyContext,
  ) {
    for (const value of definitions) {
      if (textAt(value, 'kind') === POLICY) this.names.add(textAt(value, 'metadata', 'name'));
      else this.boundNames.add(textAt(value, 'spec', 'policyName'));
    }
  }

  /** The verdict on a document, with what the policies say of it. Like the server, they see only a valid one. */
  appliedTo(verdict: Verdict, document: Document, input: TextInput): Verdict {
    if (!verdict.valid) return verdict;
    const diagnostics = isPolicyOrBinding(document.value as JsonObject)
      ? this.idleness(document)
      : this.admission(verdict, document, input);
    if (diagnostics.length === 0) return verdict;
    const warnings = [...verdict.warnings, ...diagnostics.filter(({ severity }) => severity === 'warning')];
    const errors = diagnostics
      .filter(({ severity }) => severity === 'error')
      .map((found) => ({ ...found, path: NO_PATH }));
    const { stored: _, ...rest } = verdict;
    return errors.length > 0 ? { ...rest, valid: false, errors, warnings } : { ...verdict, warnings };
  }

  private idleness(document: Document): Diagnostic[] {
    const { kind, name } = identityOf(document.value);
    if (kind === POLICY) {
      const message = `no binding among the inputs names the policy ${name}, so it is applied to nothing`;
      return this.boundNames.has(name)
        ? []
        : [warning('policy-not-checked', document.locate(['metadata', 'name']), message)];
    }
    const policy = textAt(document.value, 'spec', 'policyName');
    const message = `the policy ${policy} is not among the inputs, so this binding is applied to nothing`;
    return this.names.has(policy)
      ? []
      : [warning('policy-not-checked', document.locate(['spec', 'policyName']), message)];
  }

  private admission(verdict: Verdict, document: Document, input: TextInput): Diagnostic[] {
    const given = placed(document.value as JsonObject, input, this.context.layout);
    const identity = identityOf(given);
    const kind = this.cluster.kindOf(textAt(given, 'apiVersion'), identity.kind);
    const old = this.context.old.find(identityOf(document.value), kind?.isNamespaced ?? true);
    const at = (): ReturnType<Document['locate']> => document.locate(['metadata', 'name']);
    // A CRD has no `stored`, nor has a document whose faults are all in skipped fields.
    const stored = verdict.stored ?? given;
    let findings;
    try {
      findings = this.set.admit(given, stored, { old, subresource: this.context.subresource });
    } catch (thrown) {
      if (thrown instanceof LimitExceeded) return [error('policy-limit', at(), thrown.message, LIMIT_HINT)];
      throw thrown;
    }
    const { denials, warnings, audits, unchecked } = findings;
    const title = ({ policy, binding }: PolicyFinding): string => `${POLICY} '${policy}' with binding '${binding}'`;
    const notChecked = (found: PolicyFinding, cause = found.message): Diagnostic =>
      warning('policy-not-checked', at(), `${title(found)} was not checked: it depends on ${cause}`);
    const failures = [...denials, ...warnings, ...audits];
    const doubt = failures.length > 0 ? this.doubtAbout(verdict, identity, input) : undefined;
    const open = unchecked.map((found) => notChecked(found));
    if (doubt)
      return [...new Map(failures.map((found) => [found.binding, notChecked(found, doubt)])).values(), ...open];
    const isTold = ({ binding, message }: PolicyFinding): boolean =>
      [...denials, ...warnings].some((told) => told.binding === binding && told.message === message);
    return [
      ...denials.map((found) =>
        error('policy-denied', at(), `${title(found)} denied request: ${found.message}`, found.hint),
      ),
      ...warnings.map((found) => warning('policy-warning', at(), `${title(found)} warns: ${found.message}`)),
      ...audits
        .filter((found) => !isTold(found))
        .map((found) => warning('policy-audit', at(), `${title(found)} audits: ${found.message}`)),
      ...open,
    ];
  }

  /** Why the document is not the object that the server will get. */
  private doubtAbout({ skippedFields }: Verdict, identity: Identity, input: TextInput): string | undefined {
    if (skippedFields) return `the skipped ${skippedFields.join(', ')}`;
    const { fields, rewrites, namespaces } = this.context.layout.additionsTo(input.file, identity);
    return fields || rewrites || namespaces.length > 1 ? 'what a kustomization changes in this object' : undefined;
  }
}
