// Which changes fail the command.
import { closestWord, suggest } from '../../lib/core/suggest.js';
import type { AcceptedChange, DiffConfig, FailOn } from '../config/diff.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { CHANGE_CODES, SEVERITIES, type Change } from './change.js';
import type { Comparison } from './changes.js';

const ALPHA_VERSION = /^v\d+alpha\d+$/;

function covers({ crd, code, version, path }: AcceptedChange, change: Change): boolean {
  return (
    crd === change.crd &&
    code === change.code &&
    (version ?? change.version) === change.version &&
    (path ?? change.path) === change.path
  );
}

function isAlpha({ version, code }: Change, { old }: Comparison): boolean {
  // The server refuses these, so they stop a rollout whatever the version promised.
  if (code === 'stored-version-removed' || code === 'crd-refused') return false;
  // This one breaks the writers of every other version.
  if (code === 'owned-version-removed') return false;
  const versions = version
    ? [version]
    : (old?.crd.spec.versions.filter(({ served }) => served).map(({ name }) => name) ?? []);
  return versions.length > 0 && versions.every((name) => ALPHA_VERSION.test(name));
}

/** Marks the changes that the config accepts, and warns of each entry that accepts none. */
export function applyPolicy(
  comparisons: Comparison[],
  { accept = [], exemptAlpha }: DiffConfig,
  configFile: string,
): Diagnostic[] {
  const unused = new Set(accept);
  for (const comparison of comparisons) {
    for (const { change } of comparison.judged) {
      const entries = accept.filter((entry) => covers(entry, change));
      for (const entry of entries) unused.delete(entry);
      if (entries[0]) change.accepted = entries[0].reason;
      else if (exemptAlpha && change.severity !== 'safe' && isAlpha(change, comparison))
        change.accepted = 'alpha versions are exempt';
    }
  }
  return [...unused].map(({ crd, code, version, path }) => {
    const meant = (CHANGE_CODES as readonly string[]).includes(code) ? undefined : closestWord(code, CHANGE_CODES);
    const message = `diff.accept has an entry that matches no change: ${[crd, version, path, code].filter(Boolean).join(' ')}`;
    const hint =
      suggest(meant && `"${meant}"`) ??
      'Remove it once its change is released, or it will hide the next one of its kind.';
    return warning('unused-acceptance', { file: configFile }, message, hint);
  });
}

export function fails({ severity, accepted }: Change, failOn: FailOn): boolean {
  return accepted === undefined && failOn !== 'never' && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn);
}
