// Printer columns and selectable fields, from the resource's header and from its fields.
import { fieldNameOf, lineageOf } from '../../../lib/core/walk.js';
import type { PrinterColumn } from '../../../lib/validator/crd.js';
import { followPath } from '../../model/column-path.js';
import type { SourceLocation } from '../../model/diagnostic.js';
import type { HeaderColumn, ResourceSource } from '../../model/resource.js';
import { locationOf, NOTES, type LoweredSchema } from '../../model/schema.js';
import type { Site } from '../../model/walk.js';
import { headerPlace } from './names.js';

/** A part of the CRD, and where it was asked for. */
export interface Placed<T> {
  value: T;
  at: SourceLocation;
}

const AGE: HeaderColumn = { name: 'Age', jsonPath: '.metadata.creationTimestamp' };

/** `sites` are those of the version's schema, the root first. */
export function columnsOf(source: ResourceSource, sites: readonly Site[]): Placed<PrinterColumn>[] {
  const { printColumns = [], ageColumn = true } = source.header;
  const columns: Placed<HeaderColumn>[] = printColumns.map((value, i) => ({
    value,
    at: headerPlace(source, 'printColumns', i),
  }));
  for (const site of sites) {
    const column = site.schema[NOTES]?.printColumn;
    if (!column) continue;
    const value = { ...column, name: column.name ?? columnNameOf(site), jsonPath: jsonPathOf(site) };
    columns.push({ value, at: locationOf(site.schema, 'x-print-column') ?? source.at });
  }
  // The server shows Age by itself, until there is a custom column.
  const hasAge = columns.some(({ value }) => value.name.toLowerCase() === 'age' || value.jsonPath === AGE.jsonPath);
  if (ageColumn && columns.length > 0 && !hasAge) columns.push({ value: AGE, at: source.at });

  return columns.map(({ value: { name, type, format, description, priority, jsonPath }, at }) => ({
    value: {
      name,
      type: type ?? columnTypeOf(followPath(sites[0]!.schema, jsonPath).schema),
      format: format || undefined,
      description: description || undefined,
      priority: priority || undefined,
      jsonPath,
    },
    at,
  }));
}

export function selectableFieldsOf(source: ResourceSource, sites: readonly Site[]): Placed<{ jsonPath: string }>[] {
  const inHeader = (source.header.selectableFields ?? []).map((jsonPath, i) => ({
    value: { jsonPath },
    at: headerPlace(source, 'selectableFields', i),
  }));
  const onFields = sites
    .filter(({ schema }) => schema[NOTES]?.selectable)
    .map((site) => ({
      value: { jsonPath: jsonPathOf(site) },
      at: locationOf(site.schema, 'x-selectable') ?? source.at,
    }));
  return [...inHeader, ...onFields];
}

export function columnTypeOf(schema: LoweredSchema | undefined): PrinterColumn['type'] {
  if (schema?.type === 'integer' || schema?.type === 'number' || schema?.type === 'boolean') return schema.type;
  return schema?.format === 'date-time' ? 'date' : 'string';
}

function columnNameOf(site: Site): string {
  const name =
    lineageOf(site)
      .map(fieldNameOf)
      .findLast((field) => field !== undefined) ?? '';
  return name.charAt(0).toUpperCase() + name.slice(1);
}

function jsonPathOf(site: Site): string {
  const stepText = (each: Site): string =>
    each.role === 'items' ? '[*]' : `.${fieldNameOf(each)?.replace(/[\s.,[\]$@{}]/g, '\\$&') ?? '*'}`;
  return lineageOf(site).slice(1).map(stepText).join('');
}
