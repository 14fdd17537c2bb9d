// Which URLs the server takes. It is looser than the WHATWG standard in some places and stricter in others.
import { isIpv6 } from './addresses.js';

/** The parts as they are written, without their delimiters. Only `scheme` is changed, to lower case. */
export interface Url {
  scheme: string;
  hasUser: boolean;
  /** With its port. */
  host: string;
  path: string;
  /** What follows the scheme where that is no path, as in `mailto:a@example.com`. */
  opaque: string;
  query: string;
  fragment: string;
}

const BROKEN_ESCAPE = /%(?![\da-f]{2})/i;
const USER = /^[\w\-.:~!$&'()*+,;=%@]*$/;
const HOST = /^(?:[\w\-.~!$&'()*+,;=:[\]<>"\x80-\uffff]|%25|%[89a-f][\da-f])*$/i;

function cut(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + separator.length)];
}

function isHost(host: string): boolean {
  if (!host.includes('[')) return HOST.test(host) && (!host.includes(':') || /:\d*$/.test(host));
  const literal = /\[([^[]*)\](?::\d*)?$/.exec(host)?.[1];
  if (literal === undefined) return false;
  const [address, zone] = cut(literal, '%25');
  return isIpv6(address, 'exact') && !literal.endsWith('%25') && HOST.test(zone.replaceAll('%20', ''));
}

/** A request's URL must be absolute or start with a slash, and has no fragment: a `#` in it is plain text. */
export function parseUrl(text: string, { isRequest }: { isRequest: boolean }): Url | undefined {
  const [reference, fragment] = isRequest ? [text, ''] : cut(text, '#');
  // eslint-disable-next-line no-control-regex
  if (/[\0-\x1f\x7f]|^:/.test(reference) || BROKEN_ESCAPE.test(fragment)) return undefined;
  const prefix = /^[a-z][a-z\d+.-]*:/i.exec(reference)?.[0] ?? '';
  const [rest, query] = cut(reference.slice(prefix.length), '?');
  const scheme = prefix.slice(0, -1).toLowerCase();
  const url: Url = { scheme, hasUser: false, host: '', path: rest, opaque: '', query, fragment };

  if (!rest.startsWith('/') && reference !== '*') {
    if (scheme) return { ...url, path: '', opaque: rest };
    if (isRequest || cut(rest, '/')[0].includes(':')) return undefined;
  }
  if (rest.startsWith('//') && (scheme || (!isRequest && !rest.startsWith('///')))) {
    const [authority] = cut(rest.slice(2), '/');
    const user = authority.slice(0, authority.lastIndexOf('@') + 1);
    url.hasUser = user !== '';
    url.host = authority.slice(user.length);
    url.path = rest.slice(2 + authority.length);
    if (!USER.test(user) || BROKEN_ESCAPE.test(user) || !isHost(url.host)) return undefined;
  }
  return BROKEN_ESCAPE.test(url.path) ? undefined : url;
}
