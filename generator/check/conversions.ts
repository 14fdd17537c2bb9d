// Conversions that would fail, or lose data, once deployed.
import path from 'node:path';
import { rootSite } from '../../lib/core/walk.js';
import { schemaOf, type Api } from '../model/api.js';
import { conversionStubPath, type ConversionHandler, type FoundConversion, type Link } from '../model/conversion.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import type { LoweredSchema } from '../model/schema.js';
import { fieldPathOf } from '../model/walk.js';
import { pruned, typedOtherwise } from './storage-traps.js';

const MAX_NAMED_FIELDS = 5;
const HOW_TO_WRITE = "Return the other version's fields, and test both directions with assertRoundTrip.";

/** `root` is the folder that holds `webhooks/`. */
export function checkConversions(
  api: Api,
  links: readonly Link[],
  conversions: readonly FoundConversion[],
  root: string,
): Diagnostic[] {
  const { kind } = api.crd.spec.names;
  const unused = conversions
    .filter((found) => found.crd === api.crd.metadata.name && !links.some((link) => link.found === found))
    .map(({ at, goneVersion }) => {
      const why = goneVersion ? `${kind} has no ${goneVersion} any more` : 'others link its versions';
      return warning('conversion-unused', at, `this conversion is not used: ${why}`, 'Delete the file.');
    });
  return [...unused, ...links.flatMap((link) => checkLink(api, link, root))];
}

function checkLink(
  api: Api,
  { folder, versions, found, startsAsPassThrough, isBlocked }: Link,
  root: string,
): Diagnostic[] {
  const [own, other] = versions;
  const subject = `the conversion of ${api.crd.spec.names.kind} between ${own} and ${other}`;
  if (found && isBlocked) {
    const what = found.goneVersion ? `still converts ${found.goneVersion}, which is gone` : 'links other versions';
    const message = `${subject} is missing, and this file ${what}`;
    const hint = `Rewrite it to link ${own} and ${other}, or delete it and build again for a new stub.`;
    return [warning('conversion-unwritten', found.at, message, hint)];
  }

  const file = path.join(root, `${conversionStubPath(api.crd, folder)}.ts`);
  const thrower = [found?.toStorage, found?.fromStorage].find((handler) => handler?.sort === 'unwritten');
  if (found ? thrower : !startsAsPassThrough) {
    const message = `${subject} has not been written, so every request that needs it fails`;
    return [warning('conversion-unwritten', thrower?.at ?? { file, line: 1, column: 1 }, message, HOW_TO_WRITE)];
  }
  return [...outgrown(api, found?.toStorage, own, other), ...outgrown(api, found?.fromStorage, other, own)];
}

function outgrown({ crd }: Api, handler: ConversionHandler | undefined, from: string, to: string): Diagnostic[] {
  if (handler?.sort !== 'pass-through') return [];
  const schemaIn = (version: string): LoweredSchema =>
    schemaOf(crd.spec.versions.find(({ name }) => name === version)!);
  const [source, target] = [rootSite(schemaIn(from)), schemaIn(to)];
  const fields = [...new Set([...pruned(source, target), ...typedOtherwise(source, target)].map(fieldPathOf))];
  if (fields.length === 0) return [];
  const more = fields.length > MAX_NAMED_FIELDS ? ` and ${fields.length - MAX_NAMED_FIELDS} more` : '';
  const message = `this passes ${from} on as it is, but ${to} cannot hold its ${fields.slice(0, MAX_NAMED_FIELDS).join(', ')}${more}`;
  const hint = `Give ${to} the same fields, or convert them here. An annotation can carry a field that ${to} lacks.`;
  return [warning('conversion-outgrown', handler.at, message, hint)];
}
