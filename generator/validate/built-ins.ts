// Kubernetes' own kinds, whose schemas and rules load when the first such document comes.
import {
  absentApi,
  builtInKind,
  deprecatedApi,
  nearBuiltIn,
  type BuiltInKind,
} from '../../lib/validator/built-in/apis.js';
import { minorVersion } from '../../lib/validator/cel/versions.js';
import { loadBuiltInValidator, type BuiltInValidator, type FieldError } from '../../lib/validator/index.js';
import type { Document } from '../files/documents.js';
import { error, warning, type Diagnostic } from '../model/diagnostic.js';
import type { Finding, NearMiss } from './findings.js';
import { apiVersionOf, type Identity } from './identity.js';

export class BuiltIns {
  private readonly minor: number;
  private loaded: BuiltInValidator | undefined;

  constructor(private readonly kubernetesVersion: string) {
    this.minor = minorVersion(kubernetesVersion);
  }

  /** CRDs are built in too, but have checks of their own. */
  mustLoadFor(identity: Identity): boolean {
    return !this.loaded && identity.kind !== 'CustomResourceDefinition' && this.find(identity) !== undefined;
  }

  async load(): Promise<void> {
    this.loaded = await loadBuiltInValidator({ kubernetesVersion: this.kubernetesVersion });
  }

  get validator(): BuiltInValidator {
    if (!this.loaded) throw new Error('The built-in kinds have not been loaded.');
    return this.loaded;
  }

  find(identity: Identity): BuiltInKind | undefined {
    return builtInKind(apiVersionOf(identity), identity.kind);
  }

  absence(document: Document, identity: Identity): Finding | undefined {
    const found = absentApi(apiVersionOf(identity), identity.kind, this.minor);
    return found && { ...error('unavailable-api', ...placed(found, document)), path: found.path };
  }

  deprecation(document: Document, identity: Identity): Diagnostic[] {
    const found = deprecatedApi(apiVersionOf(identity), identity.kind, this.minor);
    return found ? [warning('deprecated-api', ...placed(found, document))] : [];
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
