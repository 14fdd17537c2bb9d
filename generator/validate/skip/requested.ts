// The files, kinds and fields that flags or the config leave out.
import path from 'node:path';
import { isJsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { error, UsageError } from '../../model/diagnostic.js';
import { apiVersionOf, qualifiedKind, type Identity } from '../identity.js';

/** Whether a file is excluded, given the path on the command line that led to it. */
export type Exclusion = (file: string, named: string) => boolean;

/** A glob starts at `cwd` or at a named folder. As in git, one without a slash matches at any depth. */
export async function exclusionOf(globs: readonly string[], cwd: string): Promise<Exclusion> {
  if (globs.length === 0) return () => false;
  const { default: picomatch } = await import('picomatch');
  const slashed = (text: string): string => text.replaceAll(path.sep, '/');
  const patterns = globs.flatMap((glob) => {
    const trimmed = glob.replace(/(?<=.)\/+$/, '');
    const pattern = trimmed.includes('/') ? trimmed : `**/${trimmed}`;
    return [pattern, `${pattern}/**`];
  });
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (file, named) =>
    matches(slashed(path.relative(cwd, file))) ||
    matches(slashed(path.relative(named, file) || path.basename(file))) ||
    globs.some((glob) => path.isAbsolute(glob) && picomatch.isMatch(slashed(file), [glob, `${glob}/**`]));
}

/** Whether one of `names` is the kind alone, with its group, or with its `apiVersion`. */
export function namesKind(names: ReadonlySet<string>, identity: Identity): boolean {
  const { kind } = identity;
  return names.has(kind) || names.has(qualifiedKind(identity)) || names.has(`${apiVersionOf(identity)}/${kind}`);
}

const FIELD = /^(?:([\w./-]+):)?((?:[^.[\]:]+|(?=\[))(?:\.[^.[\]]+|\[[^[\]]+\])*)$/;
const STEP = /\[["']?(.+?)["']?\]|[^.[\]]+/g;

/** `[KIND:]PATH`, where `*` is any key or item, and a key with dots stands in brackets. */
export class FieldPattern {
  private readonly kinds: Set<string> | undefined;
  private readonly steps: string[];

  constructor(text: string) {
    const [, kind, field] = FIELD.exec(text) ?? [];
    if (!field) {
      const hint = 'Write it as spec.replicas, Deployment:spec.replicas or metadata.labels[example.com/team].';
      throw new UsageError(error('usage', undefined, `${JSON.stringify(text)} is no field to skip.`, hint));
    }
    this.kinds = kind === undefined ? undefined : new Set([kind]);
    this.steps = [...field.matchAll(STEP)].map(([step, bracketed]) => bracketed ?? step);
  }

  appliesTo(identity: Identity): boolean {
    return !this.kinds || namesKind(this.kinds, identity);
  }

  /** Whether `place` is the field, or lies in it. */
  covers(place: JsonPath): boolean {
    return this.steps.every((step, i) => i < place.length && (step === '*' || step === String(place[i])));
  }

  placesIn(value: JsonValue, at: JsonPath = []): JsonPath[] {
    const step = this.steps[at.length];
    if (step === undefined) return [at];
    const entries = Array.isArray(value) ? [...value.entries()] : isJsonObject(value) ? Object.entries(value) : [];
    return entries.flatMap(([key, child]) =>
      step === '*' || step === String(key) ? this.placesIn(child, [...at, key]) : [],
    );
  }
}
