// The validator for the kind of a webhook under test.
import { apiVersionOf, qualifiedName, type Resource } from '../runtime/resource.js';
import { builtInKind } from '../validator/built-in/apis.js';
import { createValidator, loadBuiltInValidator, type Validator } from '../validator/index.js';
import type { Resource as Stored } from '../validator/resource/write.js';
import { decodeValue } from '../validator/schema/index.js';
import type { CrdSource } from './crds.js';
import { crdsIn } from './simulated/set-up.js';

export interface DecodingValidator extends Pick<Validator, 'validate'> {
  /** A copy that is pruned and has its defaults. */
  decode(object: Stored): Stored;
}

export async function validatorFor(resource: Resource, crds: CrdSource[] | undefined): Promise<DecodingValidator> {
  if (builtInKind(apiVersionOf(resource), resource.kind)) {
    const builtIns = await loadBuiltInValidator();
    return { validate: (...write) => builtIns.validate(...write), decode: (object) => builtIns.applyDefaults(object) };
  }
  const crd = (await crdsIn(crds)).find(({ metadata }) => metadata.name === qualifiedName(resource));
  const schema = crd?.spec.versions.find(({ name }) => name === resource.version)?.schema.openAPIV3Schema;
  if (!schema) throw new Error(`No CRD has ${qualifiedName(resource)} ${resource.version}. Name its file in \`crds\`.`);
  return {
    validate: (...write) => createValidator(crd).validate(...write),
    decode: (object) => decodeValue(schema, object, true).value as Stored,
  };
}
