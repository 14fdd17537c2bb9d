// The server's steps for a write of a built-in kind: decode, fill in defaults, and hold the result to its rules.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { shown } from '../../core/words.js';
import { received, withApplyErrors } from '../apply/index.js';
import type { WriteMode } from '../apply/mode.js';
import { checkApplied } from '../apply/server-side.js';
import { minorVersion } from '../versions.js';
import { validateDefinition } from '../definition/index.js';
import { invalid, required, type FieldError } from '../field-error.js';
import {
  checkDocument,
  checkUid,
  DELETION_FIELDS,
  dropMetadata,
  SERVER_FIELDS,
  type ValidateOptions,
} from '../resource/validator.js';
import { checkIdentity, checkMetadataUpdate, withStatusOf, type Resource, type Write } from '../resource/write.js';
import { absentApi, builtInKind, deprecatedApi, nearBuiltIn, type BuiltInKind } from './apis.js';
import type { BuiltInResult, BuiltInValidator } from './contract.js';
import { decodeObject } from './decode.js';
import { fillDefaults } from './defaults.js';
import { mergeTypeOf } from './merge-types.js';
import { restoreNewer, setAsideNewer } from './newer-fields.js';
import { checkChanges, checkNewMetadata, checkRules, keepFromOld } from './rules/index.js';

const refused = (...errors: FieldError[]): BuiltInResult => ({ valid: false, errors, warnings: [] });
const isMalformed = ({ type }: FieldError): boolean => type === 'Malformed';

export class ServerRules implements BuiltInValidator {
  private readonly minor: number;

  constructor(private readonly kubernetesVersion: string | undefined) {
    this.minor = minorVersion(kubernetesVersion);
  }

  knows(object: unknown): boolean {
    if (!isJsonObject(object) || typeof object.apiVersion !== 'string' || typeof object.kind !== 'string') return false;
    const { apiVersion, kind } = object;
    return Boolean(
      builtInKind(apiVersion, kind) ??
      absentApi(apiVersion, kind, this.minor) ??
      nearBuiltIn(apiVersion, kind, this.minor)?.isCertain,
    );
  }

  validate(given: unknown, options: ValidateOptions = {}): BuiltInResult {
    const { old, subresource, fieldValidation = 'Strict', as, kubernetesVersion = this.kubernetesVersion } = options;
    if (kubernetesVersion !== this.kubernetesVersion)
      return new ServerRules(kubernetesVersion).validate(given, options);
    const kind =
      checkDocument(given) ?? (old === undefined ? undefined : checkDocument(old)) ?? this.kindOf(given as JsonObject);
    if ('message' in kind) return refused(kind);
    if (subresource === 'scale') throw new TypeError('A write to scale is checked only for custom resources.');
    if (subresource && !old) throw new TypeError(`A write to ${subresource} needs the stored object as "old".`);
    if (subresource && !kind.hasStatus) return refused(invalid([], `${kind.kind} has no status subresource`));
    const isStrict = fieldValidation === 'Strict';
    if (kind.kind === 'CustomResourceDefinition') return this.definition(given, old, isStrict, as);

    const applying = {
      as,
      isBuiltIn: true,
      isNamespaced: kind.isNamespaced,
      old: old as JsonObject | undefined,
      minor: this.minor,
    };
    const { known, newer } = setAsideNewer(given as JsonObject, kind.type, this.minor);
    const sent = received(known, { ...applying, type: () => mergeTypeOf(kind.type) });
    const decoded = this.read(sent.object, kind, isStrict);
    if (decoded.errors.some(isMalformed)) return refused(...withApplyErrors(decoded.errors, sent.errors));
    const before = old === undefined ? undefined : this.read(old as JsonObject, kind, false).object;
    const write = !before
      ? this.create(decoded.object, kind)
      : subresource
        ? updateStatus(decoded.object, before)
        : this.update(decoded.object, before, kind);
    const usual = decoded.errors.concat(write.errors, before ? checkUid(given as JsonObject, old as JsonObject) : []);
    const errors = withApplyErrors(usual, sent.errors);
    const deprecation = deprecatedApi(kind.apiVersion, kind.kind, this.minor);
    const valid = errors.length === 0;
    restoreNewer(write.object, given as JsonObject, newer);
    return {
      valid,
      errors,
      warnings: [...(deprecation ? [deprecation] : []), ...newer],
      ...(valid && { stored: write.object }),
    };
  }

  /** Why server-side apply would refuse an object that is valid with these options. */
  serverSideRefusals(object: JsonObject, { old }: ValidateOptions): FieldError[] {
    const { type } = this.kindOf(object) as BuiltInKind;
    return checkApplied(mergeTypeOf(type), setAsideNewer(object, type, this.minor).known, old !== undefined);
  }

  applyDefaults<T>(given: T): T {
    const kind = checkDocument(given) ?? this.kindOf(given as JsonObject);
    if ('message' in kind) throw new TypeError(`Cannot apply defaults: ${kind.message}.`);
    const { object, errors } = decodeObject(given as JsonObject, kind.type, false);
    if (errors[0]) throw new TypeError(`Cannot apply defaults: ${errors[0].path} ${errors[0].message}.`);
    fillDefaults(object, kind.type, this.minor);
    return object as T;
  }

  private kindOf({ apiVersion, kind }: JsonObject): BuiltInKind | FieldError {
    if (typeof apiVersion !== 'string') return required(['apiVersion'], 'is required, as a string');
    if (typeof kind !== 'string') return required(['kind'], 'is required, as a string');
    return (
      absentApi(apiVersion, kind, this.minor) ??
      builtInKind(apiVersion, kind) ??
      nearBuiltIn(apiVersion, kind, this.minor)?.error ??
      invalid(['kind'], `${shown(kind)} of ${shown(apiVersion)} is no built-in kind`)
    );
  }

  private definition(crd: unknown, old: unknown, isStrict: boolean, as: WriteMode | undefined): BuiltInResult {
    const found = validateDefinition(crd, { kubernetesVersion: this.kubernetesVersion, old, as });
    const errors = found.filter(({ type }) => isStrict || type !== 'UnknownField');
    return { valid: errors.length === 0, errors, warnings: [] };
  }

  private read(given: JsonObject, kind: BuiltInKind, isStrict: boolean): Write {
    const { object, errors } = decodeObject(given, kind.type, isStrict);
    fillDefaults(object, kind.type, this.minor);
    dropMetadata(object as Resource, kind.isNamespaced ? SERVER_FIELDS : [...SERVER_FIELDS, 'namespace']);
    return { object: object as Resource, errors };
  }

  private create(given: Resource, kind: BuiltInKind): Write {
    const object = kind.hasStatus && kind.kind !== 'Node' ? withStatusOf({}, given) : given;
    dropMetadata(object, DELETION_FIELDS);
    return { object, errors: [...checkNewMetadata(object, kind, this.minor), ...checkRules(object, kind, this.minor)] };
  }

  private update(given: Resource, old: Resource, kind: BuiltInKind): Write {
    const object = kind.hasStatus ? withStatusOf(old, given) : given;
    keepFromOld(object, old);
    // The server spares a stored object many of the faults that it already has. We spare it all of them.
    const keyOf = ({ segments, message }: FieldError): string =>
      `${segments.filter((step) => typeof step === 'string').join('.')} ${message}`;
    const had = new Set(checkRules(old, kind, this.minor, old).map(keyOf));
    const errors = [
      ...checkMetadataUpdate(object.metadata, old.metadata),
      ...checkRules(object, kind, this.minor, old).filter((error) => !had.has(keyOf(error))),
      ...checkChanges(object, old, kind, this.minor),
    ];
    return { object, errors };
  }
}

/** The server's rules for a status are not known here, so one is only decoded. */
function updateStatus(given: Resource, old: Resource): Write {
  return { object: withStatusOf(given, old), errors: [...checkIdentity(given.metadata, old.metadata)] };
}
