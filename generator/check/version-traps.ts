// Traps that only some of the supported servers have. Paths are relative to the node.
import { childSites, walk } from '../../lib/core/walk.js';
import { getOwn } from '../../lib/core/json.js';
import { unescapeFieldName } from '../../lib/validator/cel/field-names.js';
import { limitsOutOfRange } from '../../lib/validator/schema/numbers.js';
import { FIRST_VERSION, minorVersion } from '../../lib/validator/versions.js';
import type { Servers } from '../config/versions.js';
import { fieldPathOf, type Site } from '../model/walk.js';
import type { Trap } from './trap.js';

/** `self.a.b == oldSelf.a.b`, either way round. */
const SAME_AS_BEFORE = /\b(?:self((?:\.\??\w+)*)\s*==\s*oldSelf\1|oldSelf((?:\.\??\w+)*)\s*==\s*self\2)(?![\w.[])/g;

/** The checks of one node that these servers call for. */
export function versionChecks({ kubernetesVersion, newestKubernetesVersion }: Servers): ((site: Site) => Trap[])[] {
  return [
    ...(minorVersion(kubernetesVersion) < FIRST_VERSION.nullFieldEquality ? [frozenByNull] : []),
    ...(minorVersion(newestKubernetesVersion ?? kubernetesVersion) >= FIRST_VERSION.numberFormats
      ? [limitOutsideFormat]
      : []),
  ];
}

function limitOutsideFormat(site: Site): Trap[] {
  const { schema } = site;
  return limitsOutOfRange(schema).map((keyword) => ({
    code: 'limit-outside-format',
    path: [keyword],
    message: `the ${keyword} ${schema[keyword]} of ${fieldPathOf(site)} does not fit its format ${schema.format}, so from Kubernetes 1.${FIRST_VERSION.numberFormats} the server refuses every value`,
    hint: 'Change the limit, or use a wider format.',
  }));
}

function siteBelow(site: Site, selections: string): Site | undefined {
  const names = selections.split(/\.\??/).slice(1);
  return names.reduce<Site | undefined>((parent, name) => {
    const schema = getOwn(parent?.schema.properties, unescapeFieldName(name) ?? name);
    return parent && childSites(parent).find((child) => child.schema === schema);
  }, site);
}

function nullableFieldIn(compared: Site | undefined): Site | undefined {
  const inside = compared ? walk(compared, childSites).filter((site) => site !== compared) : [];
  return inside.find(({ role, schema }) => role === 'property' && schema.nullable);
}

function frozenByNull(site: Site): Trap[] {
  return (site.schema['x-kubernetes-validations'] ?? []).flatMap(({ rule }, index): Trap[] => {
    const compared = [...rule.matchAll(SAME_AS_BEFORE)].map(([, one, other]) => siteBelow(site, one ?? other!));
    const field = compared.map(nullableFieldIn).find(Boolean);
    if (!field) return [];
    const message = `before Kubernetes 1.${FIRST_VERSION.nullFieldEquality}, a value with a null field never equals its old self, so an object whose ${fieldPathOf(field)} is null refuses every update`;
    const hint = 'Make the field optional instead of nullable, or compare the fields one by one.';
    return [{ code: 'frozen-by-null', path: ['x-kubernetes-validations', index], message, hint }];
  });
}
