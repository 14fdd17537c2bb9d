// What the generated code of a kind is called, and where it is. Other emitters import it by these names.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { singularOf } from '../../model/api.js';
import { pascalCase } from '../identifiers.js';

export interface KindNames {
  /** Both the type as read and the descriptor. */
  kind: string;
  input: string;
  defaulted: string;
  client: string;
  createClient: string;
  validate: string;
  applyDefaults: string;
}

export function kindNames(kindText: string): KindNames {
  const kind = pascalCase(kindText);
  return {
    kind,
    input: `${kind}Input`,
    defaulted: `${kind}Defaulted`,
    client: `${kind}Client`,
    createClient: `create${kind}Client`,
    validate: `validate${kind}`,
    applyDefaults: `apply${kind}Defaults`,
  };
}

/** Relative to the output folder. */
export function clientFolder(crd: CustomResourceDefinition, version: string): string {
  return `clients/${crd.spec.group}/${version}`;
}

/** Relative to the output folder, and without an extension. Unlike the index, it always has all of a kind's names. */
export function clientModule(crd: CustomResourceDefinition, version: string): string {
  return `${clientFolder(crd, version)}/${singularOf(crd)}.client`;
}
