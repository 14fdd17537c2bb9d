// `$ref: crdgen/schema#/Quantity` and `$ref: crdgen/k8s/core/v1#/PodTemplateSpec`.
import { getOwn } from '../../../lib/core/json.js';
import { didYouMean } from '../../../lib/core/suggest.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import type { SourceSchema } from '../../model/schema.js';
import { WELL_KNOWN } from '../../model/well-known.js';

const REFERENCE = /^crdgen\/(?:schema|k8s\/([^#]*))(?:#(?:\/\$defs|\/definitions)?\/?(.*))?$/;

export function isBuiltInReference(reference: string): boolean {
  return REFERENCE.test(reference);
}

export async function resolveBuiltIn(reference: string, at: SourceLocation): Promise<SourceSchema | Diagnostic[]> {
  const [, module, name = ''] = REFERENCE.exec(reference)!;
  const missing = (what: string, word: string, candidates: string[]): Diagnostic[] => {
    const hint =
      didYouMean(word, candidates) ?? 'Write it like crdgen/schema#/Quantity or crdgen/k8s/core/v1#/Container.';
    return [error('unresolved-ref', at, `$ref ${reference} names no built-in ${what}`, hint)];
  };
  if (module === undefined)
    return getOwn<SourceSchema>(WELL_KNOWN, name) ?? missing('type', name, Object.keys(WELL_KNOWN));

  const { builtInModules, builtInNames, builtInSchema } = await import('../../model/built-in.js');
  const names = builtInNames(module);
  if (!names) return missing('group and version', module, builtInModules());
  return builtInSchema(module, name) ?? missing('type', name, names);
}
