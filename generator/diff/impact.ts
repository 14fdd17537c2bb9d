// Which real resources a change would hit.
import { ANY_MEMBER, valueAt } from '../../lib/core/path.js';
import { dottedPath, type FieldError } from '../../lib/validator/field-error.js';
import { getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { endsOf, type Servers } from '../config/versions.js';
import type { Document } from '../files/documents.js';
import { childrenOf } from '../values/tree.js';
import type { AffectedResource } from './change.js';
import type { Comparison } from './changes.js';
import type { Place } from './finding.js';
import { markAsOwned, strandedManagers } from './owners.js';
import { lostParts, Trial } from './witness/trial.js';

type Hit = Pick<AffectedResource, 'path' | 'effect' | 'message'> & { segments: FieldError['segments'] };

export class Impact {
  readonly affected: AffectedResource[] = [];
  /** How many resources were of a kind that the old side has. */
  checked = 0;
  private readonly seen = new Set<string>();

  constructor(
    private readonly comparisons: Comparison[],
    private readonly servers: Servers,
  ) {}

  /** `locate` is given for an object from a file. */
  check(object: JsonValue, locate?: Document['locate']): void {
    if (!isJsonObject(object) || typeof object.apiVersion !== 'string') return;
    const [group, version = ''] = object.apiVersion.split('/');
    const comparison = this.comparisons.find(
      ({ old }) => old && old.crd.spec.group === group && old.crd.spec.names.kind === object.kind,
    );
    if (!comparison?.old!.crd.spec.versions.some(({ name, served }) => served && name === version)) return;
    // A cluster shows one object in each of its versions.
    const uid = valueAt(object, ['metadata', 'uid']);
    const isNew = (...parts: string[]): boolean => {
      const key = JSON.stringify([uid, ...parts]);
      return locate !== undefined || (!this.seen.has(key) && Boolean(this.seen.add(key)));
    };
    if (isNew()) this.checked++;
    const [namespace, name, generateName] = ['namespace', 'name', 'generateName'].map((key) =>
      valueAt(object, ['metadata', key]),
    );
    const identity = {
      crd: comparison.old!.crd.metadata.name,
      version,
      ...(typeof namespace === 'string' && { namespace }),
      name: [name, generateName].find((text) => typeof text === 'string') ?? '',
    };
    const onEach = endsOf(this.servers).flatMap((server) => hitsOn(object, version, comparison, server));
    const hits = onEach.filter(
      (hit, i) => onEach.findIndex(({ path, message }) => path === hit.path && message === hit.message) === i,
    );
    for (const { segments, ...hit } of [...hits, ...ownerHits(object, comparison)]) {
      if (isNew(hit.path, hit.message)) this.affected.push({ ...identity, ...hit, ...locate?.(segments) });
    }
  }
}

function ownerHits(object: JsonObject, comparison: Comparison): Hit[] {
  return strandedManagers(object, comparison).map(({ manager, version }) => {
    markAsOwned(comparison, version);
    const segments = ['metadata', 'managedFields'];
    const message = `${manager} owns fields in ${version}, so every server-side apply would fail`;
    return { path: dottedPath(segments), segments, effect: 'unserved', message };
  });
}

function hitsOn(object: JsonObject, version: string, { old, new: next, judged }: Comparison, server: string): Hit[] {
  const isServed =
    next &&
    next.crd.spec.names.kind === object.kind &&
    next.crd.spec.versions.some(({ name, served }) => served && name === version);
  if (!isServed)
    return [
      {
        path: '',
        segments: ['apiVersion'],
        effect: 'unserved',
        message: `${object.apiVersion as string} ${object.kind as string} is no longer served`,
      },
    ];
  if (judged.every(({ change }) => change.severity === 'safe')) return [];

  const trial = new Trial(old!.crd, next.crd, version, server);
  const withStatus = trial.old.hasStatusSubresource;
  const textOf = ({ path, message }: FieldError): string => `${path}: ${message}`;
  // What was wrong with the object before is not this change's doing.
  const newErrors = (options: { old?: JsonObject }): FieldError[] => {
    const before = new Set(trial.old.write(object, options).errors.map(textOf));
    return trial.new.write(object, { ...options, withStatus }).errors.filter((found) => !before.has(textOf(found)));
  };
  const onRewrite = valueAt(object, ['metadata', 'name']) === undefined ? newErrors({}) : newErrors({ old: object });
  const spared = newErrors({}).filter((found) => !onRewrite.map(textOf).includes(textOf(found)));
  const hit =
    (effect: Hit['effect']) =>
    ({ segments, message }: FieldError): Hit => ({
      path: segments.length > 0 ? dottedPath(segments) : '',
      segments,
      effect,
      message,
    });
  const stripped = lostParts(object, trial.old.read(object), trial.new.read(object)).map((segments): Hit => ({
    path: dottedPath(segments),
    segments,
    effect: 'stripped',
    message: 'the value is lost',
  }));
  const hits = [...onRewrite.map(hit('refused')), ...spared.map(hit('ratcheted')), ...stripped];

  // A real resource shows a break as well as a witness does.
  for (const { change, probes } of hits.length > 0 ? judged : []) {
    if (change.severity !== 'risky' || change.version !== version) continue;
    const isHit = probes.some(({ place, breaks }) => valuesAt(place, object).some((value) => breaks(value)));
    if (isHit && trial.old.write(object).stored) change.severity = 'breaking';
  }
  return hits;
}

function valuesAt({ parent, step }: Place, object: JsonObject): JsonValue[] {
  if (!parent) return [object];
  const isWanted = (key: string | number): boolean =>
    step === ANY_MEMBER ? !getOwn(parent.old.properties, String(key)) : key === step;
  return valuesAt(parent, object).flatMap((value) =>
    childrenOf(value)
      .filter(([key]) => isWanted(key))
      .map(([, child]) => child),
  );
}
