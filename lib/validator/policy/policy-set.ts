// Policies with their bindings, applied to writes.
import type { JsonObject } from '../../core/json.js';
import { LimitExceeded } from '../../core/limit.js';
import type * as admission from '../../k8s/admissionregistration/v1.js';
import { Unknown } from '../cel/values/values.js';
import { textIn, type Cluster } from './cluster.js';
import { compilePolicy, type CompiledPolicy } from '../admission/compile.js';
import type { PolicyFindings, PolicyRequest } from './contract.js';
import { Evaluation, inDoubt, type Outcome, type Spending } from './evaluate.js';
import { MAX_BINDINGS, MAX_POLICIES } from './limits.js';
import { allOf, matchedVersion, matchesSelectors, type Maybe } from './match.js';
import { parametersFor } from './parameters.js';
import { Write } from './write.js';

interface Named<Spec> {
  name: string;
  spec: Spec;
  /** Unknown where a placeholder in it may change what it does. */
  isSure: Maybe;
}

type Binding = Named<admission.ValidatingAdmissionPolicyBindingSpec>;

interface Policy extends Named<admission.ValidatingAdmissionPolicySpec> {
  bindings: Binding[];
  compiled?: CompiledPolicy;
}

const POLICY = 'ValidatingAdmissionPolicy';
const ACTIONS = { Deny: 'denials', Warn: 'warnings', Audit: 'audits' } as const;
/** No policy sees these, so that none can lock a cluster. */
const EXEMPT = /^admissionregistration\.k8s\.io \w+AdmissionPolicy|^auth(?:entic|oriz)ation\.k8s\.io /;

export const noFindings = (): PolicyFindings => ({
  denials: [],
  warnings: [],
  audits: [],
  unchecked: [],
  auditAnnotations: {},
});

export class PolicySet {
  private readonly policies = new Map<string, Policy>();

  /** `definitions` are valid policies and bindings, with their defaults. Of two with one name, the later counts. */
  constructor(
    definitions: readonly JsonObject[],
    private readonly cluster: Cluster,
    private readonly minor: number,
  ) {
    const bindings = new Map<string, Binding>();
    for (const definition of definitions) {
      const name = textIn(definition, 'metadata', 'name');
      const spec = definition.spec as object;
      const text = JSON.stringify(spec, (key, value: unknown) => (key === 'message' ? undefined : value));
      const placeholder = cluster.sources.placeholderIn?.(definition)?.exec(text);
      const isSure = !placeholder || new Unknown(`the value of ${placeholder[0]}`);
      if (definition.kind === POLICY) this.policies.set(name, { name, spec, isSure, bindings: [] });
      else bindings.set(name, { name, spec, isSure });
    }
    if (this.policies.size > MAX_POLICIES)
      throw new LimitExceeded(`there are more than ${MAX_POLICIES} admission policies`);
    if (bindings.size > MAX_BINDINGS)
      throw new LimitExceeded(`there are more than ${MAX_BINDINGS} bindings of admission policies`);
    for (const binding of bindings.values()) this.policies.get(binding.spec.policyName!)?.bindings.push(binding);
  }

  /** `stored` is the valid object `given`, once it is pruned and has its defaults. */
  admit(given: JsonObject, stored: JsonObject, request: PolicyRequest): PolicyFindings {
    const findings = noFindings();
    const kind = this.cluster.kindOf(textIn(given, 'apiVersion'), textIn(given, 'kind'));
    if (!kind || EXEMPT.test(`${kind.group} ${kind.kind}`)) return findings;
    const write = new Write(this.cluster, kind, given, stored, request);
    const spending = { cost: 0 };
    const annotations = new Map<string, Set<string>>();
    const said = new Set<string>();
    for (const policy of this.policies.values()) {
      const version = matchedVersion(policy.spec.matchConstraints!, write);
      if (version === undefined) continue;
      for (const binding of policy.bindings) {
        for (const { type, key, ...cause } of this.outcomesOf(policy, binding, write, version, spending)) {
          if (type === 'annotation') {
            const name = `${policy.name}/${key}`;
            annotations.set(name, (annotations.get(name) ?? new Set<string>()).add(cause.message));
            continue;
          }
          const saying = `${binding.name} ${type} ${cause.message}`;
          if (said.has(saying)) continue;
          said.add(saying);
          const lists =
            type === 'failure'
              ? binding.spec.validationActions!.map((action) => ACTIONS[action])
              : ([type === 'denial' ? 'denials' : type] as const);
          for (const list of lists) findings[list].push({ policy: policy.name, binding: binding.name, ...cause });
        }
      }
    }
    for (const [name, values] of annotations) findings.auditAnnotations[name] = [...values].join(', ');
    return findings;
  }

  private outcomesOf(policy: Policy, binding: Binding, write: Write, version: string, spending: Spending): Outcome[] {
    const { matchResources = {} } = binding.spec;
    if (matchedVersion(matchResources, write) === undefined) return [];
    const selected = [policy.spec.matchConstraints!, matchResources].map((match) => matchesSelectors(match, write));
    const applies = allOf([...selected, policy.isSure, binding.isSure]);
    if (applies === false) return [];
    const outcomes = this.run(policy, binding, write, version, spending);
    return applies === true ? outcomes : inDoubt(outcomes, applies);
  }

  private run(
    policy: Policy,
    { spec: { paramRef } }: Binding,
    write: Write,
    version: string,
    spending: Spending,
  ): Outcome[] {
    const { paramKind, failurePolicy } = policy.spec;
    const compiled = (policy.compiled ??= compilePolicy(policy.spec, this.minor));
    const variables = write.variablesIn(version);
    const parameters = paramKind && paramRef ? parametersFor(paramKind, paramRef, write, this.cluster) : [null];
    if ('fault' in parameters) {
      const { fault, ...hint } = parameters;
      return failurePolicy === 'Ignore'
        ? []
        : [{ type: 'denial', message: `failed to configure binding: ${fault}`, ...hint }];
    }
    const outcomes = [parameters]
      .flat()
      .flatMap((params) => new Evaluation(policy.spec, compiled, { ...variables, params }, spending).outcomes());
    return parameters instanceof Unknown ? inDoubt(outcomes, parameters) : outcomes;
  }
}
