import { createPatch, type Operation, type Pointer } from 'rfc6902';
import { equalJson } from '../../core/json.js';

/** The JSON Patch from one JSON value to another. */
export function patchBetween(before: unknown, after: unknown): Operation[] {
  return createPatch(before, after, diffLists);
}

/** The library's search for a list's shortest edit is recursive and quadratic, too much for a long list. */
function diffLists(before: unknown, after: unknown, pointer: Pointer): Operation[] | undefined {
  if (!Array.isArray(before) || !Array.isArray(after)) return undefined;
  const path = pointer.toString();
  if (before.length !== after.length) return [{ op: 'replace', path, value: after }];
  return before.flatMap((item, index) =>
    equalJson(item, after[index])
      ? []
      : patchBetween(item, after[index]).map((step) => ({ ...step, path: `${path}/${index}${step.path}` })),
  );
}
