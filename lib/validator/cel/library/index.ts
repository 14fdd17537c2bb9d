// Every function and constant that the server offers to a CRD's rules.
import { BOOL, BYTES, DOUBLE, DURATION, DYN, INT, NULL, STRING, TIMESTAMP, UINT } from '../types.js';
import { listOf, mapOf, optionalOf, type Type, typeOf } from '../types.js';
import { TypeValue, type Value } from '../values/values.js';
import { FIRST_VERSION } from '../../versions.js';
import { arithmetic } from './arithmetic.js';
import { authorizer } from './authorizer.js';
import { comparisons } from './comparisons.js';
import { containers } from './containers.js';
import { conversions } from './conversions.js';
import { listExtensions } from './list-extensions.js';
import { lists } from './lists.js';
import { namedFormats } from './named-formats.js';
import { CIDR, IP, network } from './network.js';
import { optionals } from './optionals.js';
import { type Overload, since } from './overload.js';
import { quantities } from './quantities.js';
import { semanticVersions } from './semver.js';
import { strings } from './strings.js';
import { time } from './time.js';
import { urls } from './urls.js';

const FUNCTIONS = new Map<string, Overload[]>();

for (const overload of [
  ...[...arithmetic, ...comparisons, ...containers, ...conversions, ...time, ...optionals],
  ...[...lists, ...strings, ...urls, ...quantities, ...authorizer],
  ...since(FIRST_VERSION.network, network),
  ...since(FIRST_VERSION.formats, namedFormats),
  ...since(FIRST_VERSION.semver, semanticVersions),
  ...since(FIRST_VERSION.listExtensions, listExtensions),
]) {
  const others = FUNCTIONS.get(overload.name);
  if (others) others.push(overload);
  else FUNCTIONS.set(overload.name, [overload]);
}

export const overloadsOf = (name: string): Overload[] | undefined => FUNCTIONS.get(name);
export const functionNames = (): Iterable<string> => FUNCTIONS.keys();

interface Constant {
  type: Type;
  value: Value;
  since: number;
}

function typeName(type: Type, firstVersion = 0): [string, Constant] {
  return [type.name, { type: typeOf(type), value: new TypeValue(type.name), since: firstVersion }];
}

export const CONSTANTS: ReadonlyMap<string, Constant> = new Map([
  ...[BOOL, INT, UINT, DOUBLE, STRING, BYTES, NULL, TIMESTAMP, DURATION].map((type) => typeName(type)),
  ...[listOf(DYN), mapOf(DYN, DYN), typeOf(DYN)].map((type) => typeName(type)),
  typeName(optionalOf(DYN), FIRST_VERSION.optionalTypeName),
  ...[IP, CIDR].map((type) => typeName(type, FIRST_VERSION.network)),
  ['google.protobuf.NullValue.NULL_VALUE', { type: INT, value: 0n, since: 0 }],
]);
