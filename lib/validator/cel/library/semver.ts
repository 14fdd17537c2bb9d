import { BOOL, INT, namedType, STRING } from '../types.js';
import { Failure, orderOf, type Result } from '../values/values.js';
import { KubernetesValue, orderMethods } from './kubernetes-value.js';
import { func, method, type Overload, SCANNING_FIRST } from './overload.js';

const SEMVER = namedType('object', 'kubernetes.Semver');
const SYNTAX = /^(\d+)\.(\d+)\.(\d+)(?:-([\da-z.-]+))?(?:\+([\da-z.-]+))?$/i;

type Identifier = bigint | string;

class Version extends KubernetesValue {
  constructor(
    readonly numbers: bigint[],
    readonly preRelease: Identifier[],
  ) {
    super(SEMVER);
  }

  protected sameAs(other: this): boolean {
    return compareVersions(this, other) === 0;
  }
}

/** Numbers come before words, and a shorter list before a longer one that starts with it. */
function compareIdentifiers(a: Identifier[], b: Identifier[]): number {
  const at = a.findIndex((identifier, i) => i < b.length && identifier !== b[i]);
  if (at < 0) return orderOf(a.length, b.length);
  return typeof a[at] === typeof b[at] ? orderOf(a[at]!, b[at]!) : typeof a[at] === 'bigint' ? -1 : 1;
}

function compareVersions(a: Version, b: Version): number {
  const isRelease = (version: Version): number => Number(version.preRelease.length === 0);
  return (
    compareIdentifiers(a.numbers, b.numbers) ||
    isRelease(a) - isRelease(b) ||
    compareIdentifiers(a.preRelease, b.preRelease)
  );
}

function identifier(text: string): Identifier | undefined {
  if (!/^\d*$/.test(text)) return text;
  return /^(?:0|[1-9]\d{0,19})$/.test(text) && BigInt(text) < 2n ** 64n ? BigInt(text) : undefined;
}

/** Drops a `v` and leading zeros, and fills `1.2` up to `1.2.0`. */
function normalized(text: string): string {
  const parts = text.replace(/^v/, '').split('.');
  if (parts.length < 3 && /[+-]/.test(parts.at(-1)!)) return '';
  const [major = '', minor = '0', ...rest] = parts;
  const trimmed = (part: string): string =>
    part.length > 1 ? part.replace(/^0*(?=(\d?))/, (_, digit) => (digit ? '' : '0')) : part;
  return [major, minor, rest.length > 0 ? rest.join('.') : '0'].map(trimmed).join('.');
}

function toVersion(text: string, normalizes = false): Version | Failure {
  const match = SYNTAX.exec(normalizes ? normalized(text) : text);
  const numbers = match?.slice(1, 4).map(identifier);
  const preRelease = match?.[4]?.split('.').map(identifier) ?? [];
  if (!numbers || [...numbers, ...preRelease].includes(undefined) || match?.[5]?.split('.').includes('')) {
    return new Failure(`"${text}" is not a semantic version`);
  }
  return new Version(numbers as bigint[], preRelease as Identifier[]);
}

const isVersion = (text: string, normalizes?: boolean): Result => toVersion(text, normalizes) instanceof Version;

export const semanticVersions: Overload[] = [
  ...[[STRING], [STRING, BOOL]].flatMap((parameters) => [
    func('semver', parameters, SEMVER, toVersion, SCANNING_FIRST),
    func('isSemver', parameters, BOOL, isVersion, SCANNING_FIRST),
  ]),
  ...['major', 'minor', 'patch'].map((name, i) => {
    return method(name, [SEMVER], INT, ({ numbers }: Version) => BigInt.asIntN(64, numbers[i]!));
  }),
  ...orderMethods(SEMVER, compareVersions),
];
