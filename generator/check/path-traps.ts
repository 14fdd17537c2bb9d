// Paths that the server takes without looking at the schema: those of columns and of the scale subresource.
import type { CrdVersion, PrinterColumn, ScaleSubresource, Schema } from '../../lib/validator/crd.js';
import { schemaOf } from '../model/api.js';
import { followPath } from '../model/column-path.js';
import { within, type Trap } from './trap.js';

const SCALE_TYPES = {
  specReplicasPath: 'integer',
  statusReplicasPath: 'integer',
  labelSelectorPath: 'string',
} as const;

/** Paths are relative to the version. */
export function pathTraps(version: CrdVersion): Trap[] {
  const root = schemaOf(version);
  const { additionalPrinterColumns: columns = [], subresources } = version;
  return [
    ...columns.flatMap((column, index) => within(['additionalPrinterColumns', index], columnTraps(column, root))),
    ...(subresources?.scale ? within(['subresources', 'scale'], scaleTraps(subresources.scale, root)) : []),
  ];
}

function columnTraps({ name, type, jsonPath }: PrinterColumn, root: Schema): Trap[] {
  const { schema, fault, hint, matchesMany } = followPath(root, jsonPath);
  if (fault) {
    const message = `the column ${name} would show nothing: ${jsonPath} ${fault}`;
    return [{ code: 'column-path', path: ['jsonPath'], message, hint: hint ?? 'Correct the path.' }];
  }
  if (schema?.type && !canShow(type, schema)) {
    const message = `the column ${name} has type ${type}, and cannot show the ${schema.type} at ${jsonPath}`;
    return [{ code: 'column-type', path: ['type'], message, hint: 'Leave the type out: it comes from the field.' }];
  }
  if (!matchesMany) return [];
  const message = `the column ${name} shows only the first match of ${jsonPath}`;
  return [{ code: 'wildcard-column', path: ['jsonPath'], message, hint: 'Name one item, or the whole list.' }];
}

function canShow(columnType: PrinterColumn['type'], { type }: Schema): boolean {
  if (columnType === 'integer' || columnType === 'number') return type === 'integer' || type === 'number';
  return columnType === 'string' || type === (columnType === 'date' ? 'string' : 'boolean');
}

function scaleTraps(scale: ScaleSubresource, root: Schema): Trap[] {
  return Object.entries(SCALE_TYPES).flatMap(([key, type]): Trap[] => {
    const jsonPath = scale[key as keyof ScaleSubresource];
    if (!jsonPath) return [];
    const { schema, fault, hint } = followPath(root, jsonPath);
    const fits = !schema?.type || schema.type === type || (type === 'integer' && schema.type === 'number');
    if (!fault && fits) return [];
    const message = `scaling would not work: ${jsonPath} ${fault ?? `is of type ${schema!.type}, not ${type}`}`;
    return [{ code: 'scale-path', path: [key], message, hint: hint ?? `Point it at a field of type ${type}.` }];
  });
}
