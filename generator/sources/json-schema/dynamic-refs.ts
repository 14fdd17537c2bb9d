// `$dynamicRef` and `$recursiveRef` are read as `$ref`, which is right where no other schema can take the target's place.
import { error, type Diagnostic } from '../../model/diagnostic.js';
import type { Library } from './library.js';
import type { Linked } from './link.js';
import { locate } from './place.js';
import { dynamicAnchorOf } from './prepared.js';

export function ambiguousReferences(root: Linked, library: Library): Diagnostic[] {
  const reached = new Set([root]);
  for (const { subschemas, target } of reached) {
    for (const { schema } of subschemas) reached.add(schema);
    if (target) reached.add(target);
  }
  const documents = new Set([...reached].map(({ place }) => place.document));
  const anchors = [...documents].flatMap((document) => library.dynamicAnchorsIn(document));

  return [...reached].flatMap(({ place, keywords, target }) => {
    if (!keywords || !target) return [];
    const keyword = String(keywords.origin('$ref')[0]);
    const reference = keywords.values.$ref as string;
    const name = reference.split('#')[1] ?? '';
    if (keyword === '$ref' || dynamicAnchorOf(target.place.value) !== name) return [];
    const count = anchors.filter((anchor) => anchor === name).length;
    if (count < 2) return [];
    const message = `${keyword} ${reference} has ${count} possible targets, and is supported only with one`;
    return error('unsupported-keyword', locate(place, keyword), message, 'Name the one that you mean with $ref.');
  });
}
