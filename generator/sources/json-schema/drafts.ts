// What depends on the draft that a schema declares.
import { isJsonObject } from '../../../lib/core/json.js';
import { isBuiltInReference } from './built-in-refs.js';
import { inside, rootOf, type Place } from './place.js';

/** 4, 6, 7, 2019 or 2020, and whether a kind's own root says so. A file that does not say may mix them. */
export function declaredDraft({ document, path }: Place): { draft?: number; isOfKind?: boolean } {
  let nearest = {};
  let place = rootOf(document);
  for (let depth = 0; ; place = inside(place, path[depth++]!)) {
    const { $schema, 'x-crd': header } = isJsonObject(place.value) ? place.value : {};
    const digits = typeof $schema === 'string' ? /\/draft[-/](\d+)/.exec($schema)?.[1] : undefined;
    if (digits !== undefined) nearest = { draft: Number(digits), isOfKind: header !== undefined };
    if (depth === path.length) return nearest;
  }
}

/** Up to draft 7, a `$ref` stands for its whole schema. Who writes a limit beside one in a kind's own file means it. */
export function isRefAlone(place: Place): boolean {
  if (!isJsonObject(place.value) || typeof place.value.$ref !== 'string') return false;
  const { draft = Infinity, isOfKind } = declaredDraft(place);
  return draft <= 7 && !isOfKind && !isBuiltInReference(place.value.$ref);
}
