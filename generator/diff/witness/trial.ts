// Submits a resource to one version under the old CRD and under the new.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { FieldError } from '../../../lib/validator/field-error.js';
import { createValidator } from '../../../lib/validator/index.js';
import type { JsonObject, JsonPath } from '../../../lib/core/json.js';
import { decodeValue } from '../../../lib/validator/schema/index.js';
import { storageVersionOf } from '../../model/api.js';
import { losses } from '../../values/tree.js';
import type { Evidence } from '../change.js';

export interface Outcome {
  errors: FieldError[];
  /** As it would be read back. */
  stored?: JsonObject | undefined;
  /** The outcome of the write of the status, which follows where the version has that subresource. */
  isOfStatus?: boolean;
}

/** One version of one CRD, as a client meets it. */
export class Endpoint {
  constructor(
    private readonly crd: CustomResourceDefinition,
    private readonly version: string,
    private readonly kubernetesVersion?: string,
  ) {}

  get hasStatusSubresource(): boolean {
    return this.crd.spec.versions.find(({ name }) => name === this.version)?.subresources?.status !== undefined;
  }

  /** Creates `object`, or replaces `old` with it, and then writes its status unless `withStatus` is false. */
  write(
    object: JsonObject,
    options: { old?: JsonObject | undefined; strict?: boolean; withStatus?: boolean } = {},
  ): Outcome {
    const { old, strict = false, withStatus = true } = options;
    const validator = createValidator(this.crd);
    const fieldValidation = strict ? 'Strict' : 'Ignore';
    const { kubernetesVersion } = this;
    const first = validator.validate(object, { old, fieldValidation, kubernetesVersion });
    const touchesStatus = object.status !== undefined || old?.status !== undefined;
    if (!first.stored || !withStatus || !touchesStatus || !this.hasStatusSubresource) return this.readBack(first);
    const second = validator.validate(object, {
      old: first.stored,
      subresource: 'status',
      fieldValidation,
      kubernetesVersion,
    });
    return { ...this.readBack(second), isOfStatus: true };
  }

  /** What is left of a stored object, valid or not. */
  read(object: JsonObject): JsonObject {
    const { schema } = this.crd.spec.versions.find(({ name }) => name === this.version)!;
    return this.readBack({ errors: [], stored: decodeValue(schema.openAPIV3Schema, object, true).value as JsonObject })
      .stored!;
  }

  /** Without a conversion webhook, only what the storage version declares is kept. */
  private readBack({ errors, stored }: Outcome): Outcome {
    const storage = storageVersionOf(this.crd);
    if (!stored || !storage || storage.name === this.version || this.crd.spec.conversion?.strategy === 'Webhook') {
      return { errors, stored };
    }
    const kept = decodeValue(storage.schema.openAPIV3Schema, stored, true).value as JsonObject;
    return { errors, stored: createValidator(this.crd).applyDefaults(kept) };
  }
}

export class Trial {
  readonly old: Endpoint;
  readonly new: Endpoint;

  constructor(
    old: CustomResourceDefinition,
    next: CustomResourceDefinition,
    version: string,
    kubernetesVersion?: string,
  ) {
    this.old = new Endpoint(old, version, kubernetesVersion);
    this.new = new Endpoint(next, version, kubernetesVersion);
  }

  /** The evidence, if the old CRD accepts `witness` and the new one refuses or strips it. */
  run(witness: JsonObject, witnessOld?: JsonObject): Evidence | undefined {
    const old = witnessOld && this.old.write(witnessOld, { strict: true }).stored;
    if (witnessOld && !old) return undefined;
    const before = this.old.write(witness, { old, strict: true });
    if (!before.stored) return undefined;
    // A client of the old CRD writes a status the way that the old CRD had it.
    const withStatus = this.old.hasStatusSubresource;
    const after = this.new.write(witness, { old, withStatus });
    const [lost] = after.stored ? lostParts(witness, before.stored, after.stored) : [];
    // Where storage dropped a field all along, all that is new is that a strict client is refused.
    if (after.stored && !lost && this.new.write(witness, { old, withStatus, strict: true }).stored) return undefined;
    const needsStatus = lost ? withStatus && lost[0] === 'status' : after.isOfStatus;
    return {
      witness,
      ...(witnessOld && { witnessOld }),
      ...(needsStatus && { witnessSubresource: 'status' }),
      effect: lost ? 'stripped' : 'refused',
    };
  }
}

export function lostParts(given: JsonObject, before: JsonObject, after: JsonObject): JsonPath[] {
  return [...losses(given, before, after)];
}
