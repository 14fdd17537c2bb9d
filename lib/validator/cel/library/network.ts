// IP addresses and CIDR ranges. They are stricter than the schema's formats: no zones, no leading zeros,
// and no IPv4 addresses mapped into IPv6.
import { isIpv6 } from '../../formats/addresses.js';
import { BOOL, INT, namedType, STRING } from '../types.js';
import { scanCost } from './size.js';
import { Failure, NO_OVERLOAD, type Result, sizeOf } from '../values/values.js';
import { KubernetesValue } from './kubernetes-value.js';
import { type ActualCost, type Costs, func, method, type Overload, SCANNING_FIRST } from './overload.js';

export const IP = namedType('opaque', 'net.IP');
export const CIDR = namedType('opaque', 'net.CIDR');

class Address extends KubernetesValue {
  constructor(
    readonly width: 32 | 128,
    readonly bits: bigint,
  ) {
    super(IP);
  }

  override get size(): number {
    return this.width / 8;
  }

  protected sameAs(other: this): boolean {
    return this.width === other.width && this.bits === other.bits;
  }

  /** The first `length` bits. */
  prefix(length: number): bigint {
    return this.bits >> BigInt(this.width - length);
  }

  override toString(): string {
    const [groupWidth, count] = this.width === 32 ? [8, 4] : [16, 8];
    const groups = Array.from({ length: count }, (_, i) =>
      BigInt.asUintN(groupWidth, this.prefix(groupWidth * (i + 1))),
    );
    if (this.width === 32) return groups.join('.');
    const full = groups.map((group) => group.toString(16)).join(':');
    const zeroRuns = [...full.matchAll(/\b0(?::0)+\b/g)];
    const longest = zeroRuns.sort((a, b) => b[0].length - a[0].length)[0];
    if (!longest) return full;
    return `${full.slice(0, Math.max(longest.index - 1, 0))}::${full.slice(longest.index + longest[0].length + 1)}`;
  }
}

class Range extends KubernetesValue {
  constructor(
    readonly address: Address,
    readonly length: number,
  ) {
    super(CIDR);
  }

  override get size(): number {
    return Math.ceil(this.length / 8);
  }

  protected sameAs(other: this): boolean {
    return this.length === other.length && this.address.equals(other.address) === true;
  }

  has(other: Address): boolean {
    return other.width === this.address.width && other.prefix(this.length) === this.address.prefix(this.length);
  }

  covers(other: Range): boolean {
    return this.length <= other.length && this.has(other.address);
  }

  masked(): Range {
    const { width } = this.address;
    return new Range(new Address(width, this.address.prefix(this.length) << BigInt(width - this.length)), this.length);
  }

  override toString(): string {
    return `${this.address.toString()}/${this.length}`;
  }
}

const SMALL_NUMBER = /^(?:0|[1-9]\d{0,2})$/;

function ipv4Hex(text: string): string | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => SMALL_NUMBER.test(octet) && Number(octet) < 256))
    return undefined;
  return octets.map((octet) => Number(octet).toString(16).padStart(2, '0')).join('');
}

function ipv6Hex(text: string): string {
  const groupHex = (group: string): string => ipv4Hex(group) ?? (group && group.padStart(4, '0'));
  const [head = '', tail = ''] = text.split('::').map((half) => half.split(':').map(groupHex).join(''));
  return head.padEnd(32 - tail.length, '0') + tail;
}

function toAddress(text: string): Address | Failure {
  const ipv4 = ipv4Hex(text);
  if (ipv4 !== undefined) return new Address(32, BigInt(`0x${ipv4}`));
  if (!isIpv6(text, 'exact')) return new Failure(`IP Address "${text}" parse error during conversion from string`);
  const address = new Address(128, BigInt(`0x${ipv6Hex(text)}`));
  return address.prefix(96) === 0xffffn ? new Failure(`IPv4-mapped IPv6 address "${text}" is not allowed`) : address;
}

function toRange(text: string): Range | Failure {
  const [addressText = '', length = '', ...rest] = text.split('/');
  const address = toAddress(addressText);
  if (address instanceof Address && rest.length === 0 && SMALL_NUMBER.test(length) && Number(length) <= address.width) {
    return new Range(address, Number(length));
  }
  return new Failure(`network address parse error during conversion from string: "${text}"`);
}

function isCanonical(text: string): Result {
  const address = toAddress(text);
  return address instanceof Failure ? address : address.toString() === text;
}

function hasText(range: Range, text: string): Result {
  const address = toAddress(text);
  return address instanceof Failure ? NO_OVERLOAD : range.has(address);
}

function coversText(range: Range, text: string): Result {
  const other = toRange(text);
  return other instanceof Failure ? other : range.covers(other);
}

const isUnspecified = (ip: Address): boolean => ip.bits === 0n;
const isLoopback = (ip: Address): boolean => (ip.width === 32 ? ip.prefix(8) === 127n : ip.bits === 1n);
const isMulticast = (ip: Address): boolean => (ip.width === 32 ? ip.prefix(4) === 0xen : ip.prefix(8) === 0xffn);
const isBroadcast = (ip: Address): boolean => ip.width === 32 && ip.bits === 0xffffffffn;

function isLinkLocalUnicast(ip: Address): boolean {
  return ip.width === 32 ? ip.prefix(16) === 0xa9fen : (ip.prefix(16) & 0xffc0n) === 0xfe80n;
}

function isLinkLocalMulticast(ip: Address): boolean {
  return ip.width === 32 ? ip.prefix(24) === 0xe00000n : (ip.prefix(16) & 0xff0fn) === 0xff02n;
}

function isGlobalUnicast(ip: Address): boolean {
  return ![isUnspecified, isLoopback, isMulticast, isBroadcast, isLinkLocalUnicast].some((isKind) => isKind(ip));
}

const MAX_ADDRESS_BYTES = 16;

/** `compareCost` is by the size of the range. An argument given as text is charged for parsing too. */
function containment(compareCost: (rangeSize: number) => number, isText: boolean): Costs {
  const comparing: ActualCost = (range) => compareCost(sizeOf(range));
  return {
    estimate: (_range, other) => ({ cost: compareCost(MAX_ADDRESS_BYTES) + (isText ? scanCost(other.max) : 0) }),
    actual: (range, other) => comparing(range, other) + (isText ? scanCost(sizeOf(other)) : 0),
    whenAmbiguous: comparing,
  };
}

const addressCost = (size: number): number => scanCost(2 * size);
const rangeCost = (size: number): number => addressCost(size) + scanCost(size) + 1;
const KINDS = { isUnspecified, isLoopback, isLinkLocalMulticast, isLinkLocalUnicast, isGlobalUnicast };

export const network: Overload[] = [
  func('ip', [STRING], IP, toAddress, SCANNING_FIRST),
  func('isIP', [STRING], BOOL, (text: string) => toAddress(text) instanceof Address, SCANNING_FIRST),
  func('ip.isCanonical', [STRING], BOOL, isCanonical, {
    estimate: (text) => ({ cost: scanCost(2 * text.max) }),
    actual: (text) => scanCost(2 * sizeOf(text)),
  }),
  method('family', [IP], INT, (ip: Address) => (ip.width === 32 ? 4n : 6n)),
  ...Object.entries(KINDS).map(([name, isKind]) => method(name, [IP], BOOL, isKind)),

  func('cidr', [STRING], CIDR, toRange, SCANNING_FIRST),
  func('isCIDR', [STRING], BOOL, (text: string) => toRange(text) instanceof Range, SCANNING_FIRST),
  method('ip', [CIDR], IP, (range: Range) => range.address),
  method('prefixLength', [CIDR], INT, (range: Range) => BigInt(range.length)),
  method('masked', [CIDR], CIDR, (range: Range) => range.masked()),
  method('containsIP', [CIDR, STRING], BOOL, hasText, containment(addressCost, true)),
  method('containsIP', [CIDR, IP], BOOL, (range: Range, ip: Address) => range.has(ip), containment(addressCost, false)),
  method('containsCIDR', [CIDR, STRING], BOOL, coversText, containment(rangeCost, true)),
  method('containsCIDR', [CIDR, CIDR], BOOL, (a: Range, b: Range) => a.covers(b), containment(rangeCost, false)),

  ...[IP, CIDR].map((type) => func('string', [type], STRING, (value: Address | Range) => value.toString())),
];
