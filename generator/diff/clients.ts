// What a change means for programs that are compiled against the generated TypeScript clients.
import { equalJson } from '../../lib/core/json.js';
import { ANY_MEMBER, pathText, type PathStep } from '../../lib/core/path.js';
import type { CrdVersion, CustomResourceDefinition } from '../../lib/validator/crd.js';
import { resourceShape } from '../emit/types/from-schema.js';
import type { Field, ObjectOf, Shape } from '../emit/types/shape.js';
import type { Comparison } from './changes.js';
import { listText, type Pair } from './finding.js';
import { normalized } from './normalize.js';

/** One reason why the clients need more than a patch release. */
export interface ClientChange {
  crd: string;
  /** Empty for the CRD as a whole. */
  version: string;
  /** Empty where the change is to no one field. */
  path: string;
  release: 'major' | 'minor';
  message: string;
}

/** The release that a published package of the clients needs, by semantic versioning. */
export interface ClientVerdict {
  release: 'major' | 'minor' | 'patch';
  /** Those that need a major release come first. */
  reasons: ClientChange[];
}

type Reason = Pick<ClientChange, 'release' | 'message'> & { version?: string; steps?: readonly PathStep[] };

const major = (message: string, steps?: readonly PathStep[]): Reason => ({ release: 'major', message, steps });
const minor = (message: string, steps?: readonly PathStep[]): Reason => ({ release: 'minor', message, steps });

export function clientVerdict(comparisons: Comparison[]): ClientVerdict {
  const all = comparisons.flatMap(({ old, new: next }) => {
    const reasons =
      old && next
        ? [...compareKinds({ old: old.crd, new: next.crd })]
        : [old ? major('kind removed') : minor('kind added')];
    const crd = (old ?? next)!.crd.metadata.name;
    return reasons.map(({ version = '', steps = [], ...rest }) => ({ crd, version, path: pathText(steps), ...rest }));
  });
  const reasons = (['major', 'minor'] as const).flatMap((level) => all.filter(({ release }) => release === level));
  return { release: reasons[0]?.release ?? 'patch', reasons };
}

function* compareKinds({ old: { spec: old }, new: { spec: next } }: Pair<CustomResourceDefinition>): Generator<Reason> {
  if (old.names.kind !== next.names.kind) yield major('the kind is renamed, and its exports with it');
  else if (old.names.plural !== next.names.plural) yield major('the client calls another resource');
  if (old.scope !== next.scope) yield major('the scope changed');
  for (const name of new Set([...old.versions, ...next.versions].map((version) => version.name))) {
    const [before, after] = [old, next].map(({ versions }) => versions.find((version) => version.name === name));
    const reasons =
      before && after
        ? compareVersions({ old: before, new: after })
        : [before ? major('module removed') : minor('module added')];
    for (const reason of reasons) yield { ...reason, version: name };
  }
}

function* compareVersions({ old, new: next }: Pair<CrdVersion>): Generator<Reason> {
  if (old.served !== next.served) yield old.served ? major('its client can no longer be used') : minor('now served');
  if (next.deprecated && !old.deprecated) yield minor('deprecated');
  for (const name of ['status', 'scale'] as const) {
    const [had, has] = [old, next].map(({ subresources }) => subresources?.[name] !== undefined);
    if (had !== has) yield had ? major(`the client loses its ${name} calls`) : minor(`the client gains ${name} calls`);
  }
  if (equalJson(old.schema, next.schema)) return;
  const [before, after] = [old, next].map(({ schema }) => resourceShape(normalized(schema.openAPIV3Schema), '', ''));
  yield* compareTypes(before!, after!, []);
}

/** A type is both read and written, so a wider one breaks readers as surely as a narrower one breaks writers. */
function* compareTypes(old: Shape, next: Shape, steps: readonly PathStep[]): Generator<Reason> {
  const [before, after] = [membersOf(old), membersOf(next)];
  const lost = [...before.keys()].filter((name) => !after.has(name));
  const gained = [...after.keys()].filter((name) => !before.has(name));
  const named = (names: string[]): string => listText(names, String);
  if (lost.length > 0 && gained.length > 0)
    yield major(`its type has ${named(gained)} in place of ${named(lost)}`, steps);
  else if (lost.length > 0) yield major(`no longer takes ${named(lost)}, which breaks writers`, steps);
  else if (gained.length > 0) yield major(`may now be ${named(gained)}, which breaks readers`, steps);

  for (const [name, was] of before) {
    const is = after.get(name);
    if (was.form === 'list' && is?.form === 'list') yield* compareTypes(was.item, is.item, [...steps, ANY_MEMBER]);
    if (was.form === 'map' && is?.form === 'map') yield* compareTypes(was.value, is.value, [...steps, ANY_MEMBER]);
    if (was.form === 'object' && is?.form === 'object') yield* compareObjects(was, is, steps);
  }
}

function membersOf(shape: Shape): Map<string, Shape> {
  if (shape.form === 'declared') return membersOf(shape.body);
  if (shape.form === 'union') return new Map(shape.members.flatMap((member) => [...membersOf(member)]));
  return new Map([[shape.form === 'primitive' ? shape.type : shape.form === 'code' ? shape.read : shape.form, shape]]);
}

function* compareObjects(old: ObjectOf<Shape>, next: ObjectOf<Shape>, steps: readonly PathStep[]): Generator<Reason> {
  if (old.open !== next.open)
    yield old.open ? major('no longer has undeclared keys', steps) : minor('takes undeclared keys', steps);
  const [before, after] = [old, next].map(({ fields }) => new Map(fields.map((field) => [field.name, field])));
  for (const name of new Set([...before!.keys(), ...after!.keys()]))
    yield* compareFields(before!.get(name), after!.get(name), [...steps, name]);
}

function* compareFields(
  old: Field<Shape> | undefined,
  next: Field<Shape> | undefined,
  steps: readonly PathStep[],
): Generator<Reason> {
  if (!next) return yield major('field removed', steps);
  if (!old)
    return yield next.optionalWhenWritten
      ? minor('field added', steps)
      : major('required field added, which breaks writers', steps);
  if (next.optionalWhenRead && !old.optionalWhenRead) yield major('may now be absent, which breaks readers', steps);
  if (old.optionalWhenWritten && !next.optionalWhenWritten)
    yield major('must now be given, which breaks writers', steps);
  else if (!old.optionalWhenWritten && next.optionalWhenWritten && !next.optionalWhenRead)
    yield minor('may now be left out', steps);
  else if (old.optionalWhenRead && !next.optionalWhenRead) yield minor('is now always there', steps);
  yield* compareTypes(old.type, next.type, steps);
}
