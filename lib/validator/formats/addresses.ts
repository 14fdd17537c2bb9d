// Network and mail addresses, as loosely or strictly as the server's formats take them.

/** `padded` tolerates leading zeros, as the `ipv4` and `cidr` formats do and `ipv6` does not. */
type Zeros = 'padded' | 'exact';

function isIpv4(text: string, zeros: Zeros): boolean {
  const octet = zeros === 'padded' ? /^\d+$/ : /^(?:0|[1-9]\d*)$/;
  const octets = text.split('.');
  return octets.length === 4 && octets.every((digits) => octet.test(digits) && Number(digits) <= 255);
}

export function isIpv6(text: string, zeros: Zeros): boolean {
  const lastColon = text.lastIndexOf(':') + 1;
  const hexadecimal = isIpv4(text.slice(lastColon), zeros) ? `${text.slice(0, lastColon)}0:0` : text;
  const halves = hexadecimal.split('::');
  const groups = halves.flatMap((half) => (half === '' ? [] : half.split(':')));
  const group = zeros === 'padded' ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  const hasRightLength = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return hasRightLength && groups.every((digits) => group.test(digits));
}

/** An IPv6 address that ends in dotted form passes too. */
export function isDottedIp(text: string): boolean {
  return isIpv4(text, 'padded') || (text.includes('.') && isIpv6(text, 'padded'));
}

export function isCidr(text: string): boolean {
  const [, address, length] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  if (address === undefined) return false;
  return isIpv4(address, 'padded') ? Number(length) <= 32 : isIpv6(address, 'padded') && Number(length) <= 128;
}

export function isMac(text: string): boolean {
  if (!/^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1)*[\da-f]{2}|(?:[\da-f]{4}\.)+[\da-f]{4})$/i.test(text)) return false;
  return [6, 8, 20].includes(text.replace(/[:.-]/g, '').length / 2);
}

const HOST_LETTER = String.raw`[\d\p{S}\p{L}]`;
const LONE_HOST = new RegExp(`^${HOST_LETTER}-?${HOST_LETTER}*$`, 'u');
const HOST_LABEL = new RegExp(`^(?!-)(?:${HOST_LETTER}|-)+(?<!-)$`, 'u');

/** A name without dots may have a dash only in second place. A dotted one has two letters or more at its end. */
export function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  const last = labels.pop()!;
  if (labels.length === 0) return LONE_HOST.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => HOST_LABEL.test(label));
}

// RFC 5322's mailbox, with UTF-8 allowed, and its group where that has one member.
const SPACE = String.raw`[ \t]*`;
const ATOM_LETTER = String.raw`[^\0- \x7f()<>[\]:;@\\,".]`;
const DOTTED_ATOM = String.raw`${ATOM_LETTER}+(?:\.${ATOM_LETTER}+)*`;
const QUOTED_LETTER = String.raw`(?:[^\0-\x08\n-\x1f\x7f"\\]|\\[^\0-\x08\n-\x1f\x7f])`;
const COMMENT = String.raw`\((?:[^()\\]|\\.|\([^()]*\))*\)`;
const TRAILER = String.raw`(?:[ \t]|${COMMENT})*`;
const ADDRESS = String.raw`(?:${DOTTED_ATOM}|"${QUOTED_LETTER}+")@${SPACE}(?:${DOTTED_ATOM}|\[([^[\]]*)\])`;
const WORD_PART = String.raw`${ATOM_LETTER}|\.|"${QUOTED_LETTER}*"`;
const PHRASE = String.raw`(?:${WORD_PART})(?:${WORD_PART}|[ \t]|${COMMENT})*`;
const MAILBOX = `${SPACE}(?:${ADDRESS}|(?:${PHRASE})?<${SPACE}${ADDRESS}>)${TRAILER}`;
const EMAIL = new RegExp(`^(?:${MAILBOX}|${SPACE}${PHRASE}:${MAILBOX};${TRAILER})$`);

export function isEmail(text: string): boolean {
  const match = EMAIL.exec(text);
  const literal = match?.slice(1).find((group) => group !== undefined);
  return match !== null && (literal === undefined || isIpv4(literal, 'exact') || isIpv6(literal, 'exact'));
}
