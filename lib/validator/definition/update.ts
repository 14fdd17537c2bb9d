import { shown } from '../../core/words.js';
import { invalid, type FieldError } from '../field-error.js';
import type { JsonPath } from '../../core/json.js';
import type { DecodedCrd } from './decode.js';

const FIXED_FIELDS: [JsonPath, (crd: DecodedCrd) => string | undefined][] = [
  [['spec', 'group'], ({ spec }) => spec?.group],
  [['spec', 'scope'], ({ spec }) => spec?.scope],
  [['spec', 'names', 'kind'], ({ spec }) => spec?.names?.kind],
  [['spec', 'names', 'plural'], ({ spec }) => spec?.names?.plural],
];

/** What an installed CRD cannot give up. Without a status, `old` is taken to have stored only its storage version. */
export function* checkUpdate(crd: DecodedCrd, old: DecodedCrd): Generator<FieldError> {
  for (const [at, read] of FIXED_FIELDS) {
    if (read(old) === undefined || read(old) === read(crd)) continue;
    yield invalid(at, `the ${at.at(-1)} cannot change from ${shown(read(old))} to ${shown(read(crd))}`);
  }
  const storage = old.spec?.versions?.filter((version) => version.storage).map(({ name }) => name);
  for (const [i, stored] of (old.status?.storedVersions ?? storage ?? []).entries()) {
    if (crd.spec?.versions?.some(({ name }) => name === stored)) continue;
    const hint = 'Keep it with served: false until its objects are migrated and it has left status.storedVersions.';
    const error = invalid(['spec', 'versions'], `the version ${stored} was stored, and cannot be dropped`, hint);
    yield { ...error, path: `status.storedVersions[${i}]` };
  }
}
