// Decides which documents, and which parts of them, reach the judge.
import { isJsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { pathText } from '../../lib/core/path.js';
import { builtInKind } from '../../lib/validator/built-in/apis.js';
import type { ValidateConfig } from '../config/validate.js';
import type { Document } from '../files/documents.js';
import { isCrd } from '../files/manifests.js';
import { hasErrors } from '../model/diagnostic.js';
import type { Finding } from './findings.js';
import { apiVersionOf, identityOf, textAt, type Identity } from './identity.js';
import { isForeign, type TextInput } from './inputs.js';
import type { Judge, Verdict } from './judge.js';
import type { Layout } from './skip/layout.js';
import type { SkipReason } from './skip/reasons.js';
import { FieldPattern, namesKind } from './skip/requested.js';
import { ENCRYPTED, placeholdersBehind, restsOn, VARIABLE, without } from './skip/unknowns.js';

const SELECTOR_FIELD = /^spec\.(?:selector|template\.metadata)\b/;
/** The server copies a Namespace's name into a label. */
const NAME_OF_NAMESPACE = /^metadata\.(?:name|labels)$/;
const LOCAL_CONFIG = 'config.kubernetes.io/local-config';
const FLUX_SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';
/** Kubernetes' own groups have no dot, but for these. CRDs live in other groups under `k8s.io`. */
const DOTTED_BUILT_IN_GROUP =
  /^(?:admissionregistration|apiregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io$/;

export function skipped(skipReason: SkipReason, warnings: Verdict['warnings'] = []): Verdict {
  return { valid: false, skipped: true, skipReason, errors: [], warnings };
}

function isEncrypted(value: JsonValue): boolean {
  return isJsonObject(value) && isJsonObject(value.sops);
}

function isForKustomize(value: JsonValue, { group, version }: Identity): boolean {
  if (group === 'kustomize.config.k8s.io' || (group === '' && version === 'builtin')) return true;
  return textAt(value, 'metadata', 'annotations', LOCAL_CONFIG) === 'true';
}

function isBuiltIn(identity: Identity): boolean {
  const { group, kind } = identity;
  if (builtInKind(apiVersionOf(identity), kind)) return true;
  return kind !== '' && identity.version !== '' && (!group.includes('.') || DOTTED_BUILT_IN_GROUP.test(group));
}

export function placeholderIn(value: JsonValue): RegExp | undefined {
  if (isEncrypted(value)) return new RegExp(`${ENCRYPTED.source}|${VARIABLE.source}`);
  const isOff = ['annotations', 'labels'].some((key) => textAt(value, 'metadata', key, FLUX_SUBSTITUTE) === 'disabled');
  return isOff ? undefined : VARIABLE;
}

export class Screen {
  private readonly kinds: Set<string>;
  private readonly fields: FieldPattern[];

  constructor(
    private readonly settings: ValidateConfig,
    private readonly layout: Layout,
  ) {
    this.kinds = new Set(settings.skipKinds?.flatMap((names) => names.split(',').map((name) => name.trim())));
    this.fields = (settings.skipFields ?? []).map((text) => new FieldPattern(text));
  }

  /** Why no part of a document is checked. */
  reasonToSkip({ value, diagnostics }: Document, identity: Identity, input: TextInput): SkipReason | undefined {
    if (this.kinds.size > 0 && identity.kind && namesKind(this.kinds, identity)) return 'kind';
    if (!this.settings.literal) {
      if (input.role === 'kustomize-patch' && hasErrors(diagnostics)) return undefined;
      if (input.role) return input.role;
      if (isForKustomize(value, identity)) return 'settings';
      if (ENCRYPTED.test(identity.kind)) return 'encrypted';
      if (!(identity.version && identity.kind && isJsonObject(value) && 'metadata' in value) && isForeign(input))
        return 'not-a-manifest';
    }
    return this.settings.skipBuiltIn && !isCrd(value) && isBuiltIn(identity) ? 'built-in' : undefined;
  }

  /** What `judge` says of a document, less the errors that rest on what is skipped or not yet filled in. */
  verdictOn(document: Document, identity: Identity, input: TextInput, judge: Judge): Verdict {
    const reason = this.reasonToSkip(document, identity, input);
    if (reason) return skipped(reason);
    const isWhole = this.fields.length === 0 && !isEncrypted(document.value);
    const verdict = isWhole ? judge.verdictOn(document, identity) : undefined;
    return verdict?.valid ? verdict : this.verdictOnKnown(document, identity, input, judge, verdict);
  }

  private verdictOnKnown(
    document: Document,
    identity: Identity,
    input: TextInput,
    judge: Judge,
    ofWhole?: Verdict,
  ): Verdict {
    const { value } = document;
    const { literal } = this.settings;
    const judgeWithout = (places: JsonPath[]): Verdict => {
      const part = without(document, places);
      return judge.verdictOn(part, identityOf(part.value));
    };
    const patterns = this.fields.filter((pattern) => pattern.appliesTo(identity));
    const fields = patterns.flatMap((pattern) => pattern.placesIn(value));
    const isSealed = !literal && isEncrypted(value);
    const unknowns: JsonPath[] = isSealed ? [...fields, ['sops']] : [...fields];
    let verdict = ofWhole ?? judgeWithout(unknowns);
    if (verdict.skipped || (verdict.valid && unknowns.length === 0)) return verdict;

    const placeholder = literal ? undefined : placeholderIn(value);
    const behind = ({ errors }: Verdict): JsonPath[] =>
      placeholder ? errors.flatMap((found) => placeholdersBehind(found, value, placeholder)) : [];
    const placeholders = behind(verdict);
    if (placeholders.length > 0) {
      // A value of the wrong type ends the checks early, and would hide the document's real faults.
      verdict = judgeWithout([...unknowns, ...placeholders]);
      unknowns.push(...placeholders, ...behind(verdict));
    }

    const isSkipped = ({ cause }: Finding): boolean => patterns.some((it) => cause && it.covers(cause.segments));
    const errors = verdict.errors.filter((found) => !isSkipped(found) && !restsOn(found, value, unknowns));
    const names = [...fields, ...verdict.errors.filter(isSkipped).map(({ cause }) => cause!.segments)].map(pathText);
    const partly = names.length > 0 ? { skippedFields: [...new Set(names)] } : {};
    const { warnings } = verdict;
    if (errors.length > 0) {
      const isBase = !literal && this.isCompletedLater(errors, input.file, identity);
      return isBase ? skipped('kustomize-base', warnings) : { ...verdict, errors, ...partly };
    }
    if (isSealed || placeholders.length > 0) return skipped(isSealed ? 'encrypted' : 'variables', warnings);
    return { ...verdict, valid: true, errors, ...partly };
  }

  private isCompletedLater(errors: Finding[], file: string, identity: Identity): boolean {
    const isAbsence = ({ cause }: Finding): boolean => cause?.type === 'FieldValueRequired';
    const isOfLabels = ({ cause, path }: Finding): boolean =>
      SELECTOR_FIELD.test(path) && cause?.type === 'FieldValueInvalid';
    const isOfNamespace = ({ path }: Finding): boolean =>
      (identity.kind === 'Namespace' ? NAME_OF_NAMESPACE : /^metadata\.namespace$/).test(path);
    if (!errors.every((found) => isAbsence(found) || isOfLabels(found) || isOfNamespace(found))) return false;
    const { selectors, namespaces, fields } = this.layout.additionsTo(file, identity);
    return errors.every(
      (found) =>
        (selectors && SELECTOR_FIELD.test(found.path)) ||
        (namespaces.length > 0 && isOfNamespace(found)) ||
        (fields && isAbsence(found)),
    );
  }
}
