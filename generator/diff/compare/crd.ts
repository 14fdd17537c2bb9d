// Changes to a CRD outside its versions' own contents. Each finding's `at` leads from the new CRD.
import type { CrdVersion, CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { validateDefinition, type FieldError } from '../../../lib/validator/index.js';
import { equalJson } from '../../../lib/core/json.js';
import { singularOf, storageVersionOf } from '../../model/api.js';
import type { Definition } from '../inputs/definitions.js';
import { changeText, type Finding, type Pair } from '../finding.js';
import { compareMetadata } from './metadata.js';
import { onEachServer, type Servers } from '../../config/versions.js';

export type CrdFinding = Finding & { version?: string };

export function* compareCrd(definitions: Pair<Definition>): Generator<CrdFinding> {
  const crds = { old: definitions.old.crd, new: definitions.new.crd };
  yield* compareNames(crds);
  if (crds.old.spec.scope !== crds.new.spec.scope) {
    const message = `${changeText('scope', crds.old.spec.scope, crds.new.spec.scope, String)}, which the server refuses on an installed CRD`;
    yield { at: ['spec', 'scope'], code: 'scope-changed', severity: 'breaking', message };
  }
  if (crds.old.spec.preserveUnknownFields && !crds.new.spec.preserveUnknownFields) {
    yield {
      at: ['spec'],
      code: 'free-form-removed',
      severity: 'breaking',
      message: 'preserveUnknownFields turned off, so undeclared fields are lost',
    };
  }
  yield* compareVersionLists(crds, definitions.old.storedVersions);
  yield* compareConversion(crds);
  yield* compareMetadata(crds);
}

/** Faults of the new definition that the old one did not have. */
export function* refusals(old: Definition | undefined, next: Definition, servers: Servers): Generator<CrdFinding> {
  const errorsOf = ({ document }: Definition): FieldError[] =>
    onEachServer(servers, (kubernetesVersion) => ({
      errors: validateDefinition(document.value, { kubernetesVersion }),
    })).errors;
  const errors = next.storedVersions ? [] : errorsOf(next);
  if (errors.length === 0) return;
  const known = new Set(old ? errorsOf(old).map(({ message }) => message) : []);
  for (const { path, segments, message } of errors.filter((found) => !known.has(found.message))) {
    yield {
      at: segments,
      code: 'crd-refused',
      severity: 'risky',
      message: `the server would refuse the new CRD: ${path}: ${message}`,
    };
  }
}

function* compareNames({ old, new: next }: Pair<CustomResourceDefinition>): Generator<CrdFinding> {
  const namesOf = (crd: CustomResourceDefinition): Record<string, string> => {
    const { kind, plural, listKind = `${kind}List` } = crd.spec.names;
    return { kind, plural, singular: singularOf(crd), listKind };
  };
  const [before, after] = [namesOf(old), namesOf(next)];
  for (const name of Object.keys(before).filter((key) => before[key] !== after[key])) {
    yield {
      at: ['spec', 'names', name],
      code: 'name-changed',
      severity: 'breaking',
      message: changeText(name, before[name], after[name], String),
    };
  }
  for (const [list, noun] of [
    ['shortNames', 'short name'],
    ['categories', 'category'],
  ] as const) {
    const [had = [], has = []] = [old.spec.names[list], next.spec.names[list]];
    const at = ['spec', 'names', list];
    for (const name of had.filter((alias) => !has.includes(alias))) {
      yield {
        at,
        code: 'alias-removed',
        severity: 'risky',
        message: `${noun} ${name} removed, which scripts may use with kubectl`,
      };
    }
    for (const name of has.filter((alias) => !had.includes(alias)))
      yield { at, code: 'alias-added', severity: 'safe', message: `${noun} ${name} added` };
  }
}

/** `stored` is known only for a live CRD. */
function* compareVersionLists(
  { old, new: next }: Pair<CustomResourceDefinition>,
  stored: string[] | undefined,
): Generator<CrdFinding> {
  const find = (crd: CustomResourceDefinition, version: string): CrdVersion | undefined =>
    crd.spec.versions.find(({ name }) => name === version);
  const migrate = `"crdgen migrate ${old.metadata.name}"`;
  for (const { name, served, storage } of old.spec.versions) {
    const kept = find(next, name);
    const about = {
      version: name,
      at: ['spec', 'versions', ...(kept ? [next.spec.versions.indexOf(kept), 'served'] : [])],
    };
    if (served && !kept?.served) {
      yield {
        ...about,
        code: 'version-removed',
        severity: 'breaking',
        message: kept ? 'version is no longer served' : 'served version removed',
      };
    }
    if (kept) continue;
    if (storage || stored?.includes(name)) {
      const message = `version removed while objects are stored in it, which the server refuses: first run ${migrate}`;
      yield { ...about, code: 'stored-version-removed', severity: 'breaking', message };
    } else if (!served) {
      const message = stored
        ? 'unserved version removed, in which nothing is stored'
        : `unserved version removed, which fails wherever status.storedVersions or managedFields still name it: first run ${migrate}`;
      yield { ...about, code: 'version-removed', severity: stored ? 'safe' : 'risky', message };
    }
  }
  for (const [index, { name, served }] of next.spec.versions.entries()) {
    const before = find(old, name);
    if (before && (before.served || !served)) continue;
    yield {
      version: name,
      at: ['spec', 'versions', index],
      code: 'version-added',
      severity: 'safe',
      message: before ? 'version is now served' : 'version added',
    };
  }
  const [from, to] = [storageVersionOf(old), storageVersionOf(next)];
  if (from?.name !== to?.name) {
    const message = `${changeText('storage version', from?.name, to?.name, String)}; objects move only as they are written`;
    yield {
      at: ['spec', 'versions', to ? next.spec.versions.indexOf(to) : 0, 'storage'],
      code: 'storage-version-changed',
      severity: 'risky',
      message,
    };
  }
}

function* compareConversion(crds: Pair<CustomResourceDefinition>): Generator<CrdFinding> {
  // The certificate is injected at run time, and the server fills in the port.
  const [before, after] = [crds.old, crds.new].map(({ spec: { conversion } }) => {
    const { url, service } = conversion?.webhook?.clientConfig ?? {};
    const reviewVersions = conversion?.webhook?.conversionReviewVersions?.toSorted();
    return {
      strategy: conversion?.strategy ?? 'None',
      url,
      service: service && { port: 443, ...service },
      reviewVersions,
    };
  });
  if (equalJson(before, after)) return;
  const [from, to] = [before!, after!].map(({ url, service }) =>
    service ? `${service.namespace}/${service.name}:${service.port}${service.path ?? ''}` : url,
  );
  const message =
    before!.strategy !== after!.strategy
      ? changeText('conversion', before!.strategy, after!.strategy, String)
      : from !== to
        ? `${changeText("the conversion webhook's address", from, to, String)}: other versions cannot be read until it answers there`
        : 'conversion webhook changed';
  yield { at: ['spec', 'conversion'], code: 'conversion-changed', severity: 'risky', message };
}
