// The server creates a CRD whose name is taken within its group, and then never establishes it.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { JsonPath } from '../../lib/core/json.js';
import type { Api } from '../model/api.js';
import { groupBy } from '../model/order.js';
import type { Trap } from './trap.js';

/** Each name that a CRD claims in its group. Kinds and resource names are claimed apart. */
function claimsOf({
  spec: { group, names },
}: CustomResourceDefinition): { key: string; name: string; path: JsonPath }[] {
  const claim = (space: string, name: string, ...path: JsonPath): { key: string; name: string; path: JsonPath } => ({
    key: `${group} ${space} ${name}`,
    name,
    path: ['spec', 'names', ...path],
  });
  return [
    claim('kind', names.kind, 'kind'),
    claim('kind', names.listKind!, 'listKind'),
    claim('resource', names.plural, 'plural'),
    claim('resource', names.singular!, 'singular'),
    ...(names.shortNames ?? []).map((name, index) => claim('resource', name, 'shortNames', index)),
  ];
}

/** Both sides of a clash get a trap, since either may be installed second. */
export function nameTraps(apis: readonly Api[]): Map<Api, Trap[]> {
  const claims = apis.flatMap((api) => claimsOf(api.crd).map((claim) => ({ ...claim, api })));
  const traps = new Map<Api, Trap[]>(apis.map((api) => [api, []]));
  for (const rivals of groupBy(claims, ({ key }) => key).values()) {
    for (const { api, name, path } of rivals) {
      const rival = rivals.find((other) => other.api !== api)?.api.crd.spec;
      if (!rival) continue;
      const what = path[2] === 'shortNames' ? 'short name' : 'name';
      const message = `the ${what} ${name} of ${api.crd.spec.names.kind} clashes with ${rival.names.kind} in ${rival.group}, so one of the two would never be established`;
      traps.get(api)!.push({ code: 'name-clash', path, message, hint: 'Give one of them another name.' });
    }
  }
  return traps;
}
