// Kubernetes' own kinds, whose schemas and rules load when the first such document comes.
import {
  absentApi,
  builtInKind,
  deprecatedApi,
  nearBuiltIn,
  type BuiltInKind,
} from '../../lib/validator/built-in/apis.js';
import { minorVersion } from '../../lib/validator/versions.js';
import type { ServerRules } from '../../lib/validator/built-in/validator.js';
import type { BuiltInResult, FieldError } from '../../lib/validator/index.js';
import type { Servers } from '../config/versions.js';
import type { Document } from '../files/documents.js';
import { error, warning, type Diagnostic } from '../model/diagnostic.js';
import type { Finding, NearMiss } from './findings.js';
import { apiVersionOf, type Identity } from './identity.js';

export class BuiltIns {
  private readonly minor: number;
  private readonly newestMinor: number;
  private loaded: ServerRules | undefined;

  constructor(private readonly servers: Servers) {
    this.minor = minorVersion(servers.kubernetesVersion);
    this.newestMinor = minorVersion(servers.newestKubernetesVersion ?? servers.kubernetesVersion);
  }

  /** CRDs are built in too, but have checks of their own. */
  mustLoadFor(identity: Identity): boolean {
    return !this.loaded && identity.kind !== 'CustomResourceDefinition' && this.find(identity) !== undefined;
  }

  async load(): Promise<void> {
    const { ServerRules } = await import('../../lib/validator/built-in/validator.js');
    this.loaded = new ServerRules(this.servers.kubernetesVersion);
  }

  get validator(): ServerRules {
    if (!this.loaded) throw new Error('The built-in kinds have not been loaded.');
    return this.loaded;
  }

  find(identity: Identity): BuiltInKind | undefined {
    return builtInKind(apiVersionOf(identity), identity.kind);
  }

  absence(document: Document, identity: Identity): Finding | undefined {
    const apiVersion = apiVersionOf(identity);
    const found =
      absentApi(apiVersion, identity.kind, this.minor) ?? absentApi(apiVersion, identity.kind, this.newestMinor);
    return found && { ...error('unavailable-api', ...placed(found, document)), path: found.path };
  }

  deprecation(document: Document, identity: Identity): Diagnostic[] {
    const found = deprecatedApi(apiVersionOf(identity), identity.kind, this.newestMinor);
    return found ? [warning('deprecated-api', ...placed(found, document))] : [];
  }

  /** The warnings of a verdict that are about fields which the schemas are too old to know. */
  newerFields(document: Document, { warnings = [] }: Partial<BuiltInResult>): Diagnostic[] {
    return warnings
      .filter(({ type }) => type === 'UnknownField')
      .map(({ segments, path, message }) =>
        warning('newer-field', document.locate(segments, 'key'), `${path}: ${message}`),
      );
  }

  nearMiss(document: Document, identity: Identity): NearMiss | undefined {
    const near = nearBuiltIn(apiVersionOf(identity), identity.kind, this.minor);
    if (!near) return undefined;
    const finding = { ...error('unknown-kind', ...placed(near.error, document)), path: near.error.path };
    return { finding, isCertain: near.isCertain };
  }
}

function placed(
  { segments, message, hint }: FieldError,
  document: Document,
): [ReturnType<Document['locate']>, string, string | undefined] {
  return [document.locate(segments, 'value'), message, hint];
}
