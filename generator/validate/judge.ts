// The verdict on one document.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { described } from '../../lib/core/words.js';
import { validateDefinition, type ValidateOptions } from '../../lib/validator/index.js';
import { validatorOf } from '../../lib/validator/resource/validator.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { onEachServer, type Servers } from '../config/versions.js';
import type { Document } from '../files/documents.js';
import { isCrd } from '../files/manifests.js';
import { error, hasErrors, warning, type Diagnostic } from '../model/diagnostic.js';
import { applyWarnings, DEFINITIONS } from './applying.js';
import { unaskedBooleans } from './boolean-words.js';
import { BuiltIns } from './built-ins.js';
import type { CrdCatalog, StoredObjects } from './catalog.js';
import { findingOf, unknownKind, withoutField, type Finding } from './findings.js';
import { textAt, type Identity } from './identity.js';
import type { SkipReason } from './skip/reasons.js';

export interface Verdict {
  valid: boolean;
  /** It was not checked, or only in part. Such a document is never valid. */
  skipped: boolean;
  skipReason?: SkipReason;
  /** The fields that `skipFields` kept from being checked. */
  skippedFields?: string[];
  errors: Finding[];
  warnings: Diagnostic[];
  /** A valid resource after pruning and defaulting. */
  stored?: JsonObject;
}

export interface JudgeSettings extends Omit<ValidateOptions, 'old' | 'kubernetesVersion'>, Servers {
  subresource: 'status' | undefined;
  crds: CrdCatalog;
  old: StoredObjects;
  failOnSkipped: boolean;
}

function verdictOf(errors: Finding[], warnings: Diagnostic[] = []): Verdict {
  return { valid: errors.length === 0, skipped: false, errors, warnings };
}

export function refusal(...diagnostics: Diagnostic[]): Verdict {
  return verdictOf(diagnostics.map(withoutField));
}

function notAManifest(document: Document, { version, kind }: Identity): Verdict | undefined {
  if (version && kind) return undefined;
  const path = version ? 'kind' : 'apiVersion';
  const message = isJsonObject(document.value)
    ? `a manifest needs ${path}, as a string`
    : `a manifest is an object, not ${described(document.value)}`;
  return verdictOf([{ ...error('not-a-manifest', document.locate([path]), message), path }]);
}

function schemaOf(crd: JsonValue, { version }: Identity): JsonValue | undefined {
  const { versions } = (crd as unknown as CustomResourceDefinition).spec;
  return versions.find((entry) => entry?.name === version)?.schema?.openAPIV3Schema as JsonValue | undefined;
}

export class Judge {
  private readonly usedCrds = new Set<Document>();

  readonly builtIns: BuiltIns;

  constructor(private readonly settings: JudgeSettings) {
    this.builtIns = new BuiltIns(settings);
  }

  verdictOn(document: Document, identity: Identity): Verdict {
    const { value, diagnostics } = document;
    if (hasErrors(diagnostics)) return refusal(...diagnostics);
    const verdict =
      notAManifest(document, identity) ??
      this.absentApi(document, identity) ??
      (isCrd(value) ? this.definition(document, identity) : this.resource(document, identity));
    return diagnostics.length === 0 ? verdict : { ...verdict, warnings: [...diagnostics, ...verdict.warnings] };
  }

  private absentApi(document: Document, identity: Identity): Verdict | undefined {
    const finding = this.builtIns.absence(document, identity);
    return finding && verdictOf([finding]);
  }

  private definition(document: Document, identity: Identity): Verdict {
    const { as, fieldValidation } = this.settings;
    const old = this.settings.old.find(identity, false);
    const dropsUnknown = fieldValidation === 'Ignore' && as !== 'server-side-apply';
    const { errors } = onEachServer(this.settings, (kubernetesVersion) => {
      const found = validateDefinition(document.value, { kubernetesVersion, old, as });
      return { errors: found.filter(({ type }) => type !== 'UnknownField' || !dropsUnknown) };
    });
    const warnings = errors.length === 0 ? applyWarnings(document, DEFINITIONS, { old, as }) : [];
    return verdictOf(
      errors.map((found) => findingOf(found, document)),
      warnings,
    );
  }

  private resource(document: Document, identity: Identity): Verdict {
    const { crds, subresource, fieldValidation, as, kubernetesVersion } = this.settings;
    const builtIn = this.builtIns.find(identity);
    const crd = builtIn ? undefined : crds.find(identity);
    if (!builtIn && !crd) return this.skip(document, identity);
    const isNamespaced = builtIn?.isNamespaced ?? textAt(crd?.value, 'spec', 'scope') !== 'Cluster';
    const old = this.settings.old.find(identity, isNamespaced);
    if (subresource && old === undefined) {
      const message = `a write to ${subresource} needs the stored object, and --old has none of this name`;
      return refusal(error('no-stored-object', document.locate(['metadata', 'name']), message));
    }
    const validator = crd ? validatorOf(crd.value as JsonObject) : this.builtIns.validator;
    const optionsFor = (version: string): ValidateOptions => ({
      old,
      subresource,
      fieldValidation,
      as,
      kubernetesVersion: version,
    });
    const result = onEachServer(this.settings, (version) => validator.validate(document.value, optionsFor(version)));
    const warnings = crd
      ? this.doubtsAbout(crd)
      : this.builtIns.deprecation(document, identity).concat(this.builtIns.newerFields(document, result));
    const { stored } = result;
    if (!stored)
      return verdictOf(
        result.errors.map((found) => findingOf(found, document)),
        warnings,
      );
    const booleans = crd && document.hasBooleanWords ? unaskedBooleans(document, schemaOf(crd.value, identity)) : [];
    const ofApply = applyWarnings(document, validator, optionsFor(kubernetesVersion));
    return { valid: true, skipped: false, errors: [], warnings: warnings.concat(booleans, ofApply), stored };
  }

  /** Said once per CRD, and only as a warning: a cluster can hold a CRD that it would no longer take. */
  private doubtsAbout(crd: Document): Diagnostic[] {
    if (this.usedCrds.has(crd)) return [];
    this.usedCrds.add(crd);
    const [first] = validateDefinition(crd.value, { kubernetesVersion: this.settings.kubernetesVersion });
    if (!first) return [];
    const finding = findingOf(first, crd);
    const message = `the server would refuse this CRD, so verdicts that rest on it may be wrong: ${finding.message}`;
    return [warning('unsound-crd', finding, message, finding.hint)];
  }

  private skip(document: Document, identity: Identity): Verdict {
    const { crds, failOnSkipped } = this.settings;
    const near = this.builtIns.nearMiss(document, identity) ?? crds.nearMiss(document, identity);
    if (near?.isCertain) return verdictOf([near.finding]);
    const warnings = this.builtIns.deprecation(document, identity);
    const skipped: Verdict = { ...verdictOf([], warnings), valid: false, skipped: true, skipReason: 'no-crd' };
    if (!near && !failOnSkipped) return skipped;
    const finding = near?.finding ?? unknownKind(document, identity, 'Name its CRD with --crds.');
    if (failOnSkipped) return { ...skipped, errors: [finding] };
    return { ...skipped, warnings: [...warnings, warning(finding.code, finding, finding.message, finding.hint)] };
  }
}
