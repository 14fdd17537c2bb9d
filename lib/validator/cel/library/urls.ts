import { Buffer } from 'node:buffer';
import { parseUrl, type Url } from '../../formats/url.js';
import { BOOL, listOf, mapOf, namedType, STRING } from '../types.js';
import { ArrayList, BuiltMap } from '../values/collections.js';
import { Failure, type Result } from '../values/values.js';
import { KubernetesValue } from './kubernetes-value.js';
import { func, method, type Overload } from './overload.js';
import { REWRITING } from './string-costs.js';

const URL_TYPE = namedType('object', 'kubernetes.URL');

/** One character for each byte, so that escapes and plain text can be mixed. */
function decodedBytes(text: string): string {
  const bytes = Buffer.from(text).toString('latin1');
  return bytes.replace(/%([\da-f]{2})/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

const decoded = (text: string): string => Buffer.from(decodedBytes(text), 'latin1').toString();

/** A path that is already well escaped stays as it was written. */
function escapedPath(path: string): string {
  if (/^[\w\-.~!$&'()*+,;=:@[\]%/]*$/.test(path)) return path;
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return decodedBytes(path).replace(/[^\w\-.~$&+,/:;=@]/g, escape);
}

class UrlValue extends KubernetesValue {
  constructor(
    readonly text: string,
    readonly parts: Url,
  ) {
    super(URL_TYPE);
  }

  private get normalText(): string {
    const { scheme, query, fragment } = this.parts;
    const [beforeFragment = ''] = this.text.split('#', 1);
    const [location = ''] = beforeFragment.slice(scheme.length).split('?', 1);
    const authority = location.slice(0, location.length - this.parts.path.length);
    const hasQuery = beforeFragment.includes('?');
    return JSON.stringify([scheme, authority, escapedPath(this.parts.path), hasQuery, query, escapedPath(fragment)]);
  }

  protected sameAs(other: this): boolean {
    return this.normalText === other.normalText;
  }
}

const isUrl = (text: string): boolean => parseUrl(text, { isRequest: true }) !== undefined;

function toUrl(text: string): Result {
  const parts = isUrl(text) ? parseUrl(text, { isRequest: false }) : undefined;
  return parts ? new UrlValue(text, parts) : new Failure(`URL parse error during conversion from string: "${text}"`);
}

/** The server drops whatever stands before an address in brackets. */
const hostOf = ({ parts: { host } }: UrlValue): string => decoded(host.slice(Math.max(host.lastIndexOf('['), 0)));

function hostAndPort(url: UrlValue): [host: string, port: string] {
  const whole = hostOf(url);
  const port = /:(\d*)$/.exec(whole);
  return [whole.slice(0, port?.index).replace(/^\[(.*)\]$/s, '$1'), port?.[1] ?? ''];
}

/** A pair with a semicolon or a broken escape is left out. */
function query({ parts }: UrlValue): BuiltMap {
  const values = new BuiltMap();
  for (const pair of parts.query.replaceAll('+', ' ').split('&')) {
    if (pair === '' || /;|%(?![\da-f]{2})/i.test(pair)) continue;
    const [escapedKey = '', ...rest] = pair.split('=');
    const key = decoded(escapedKey);
    if (values.find(key) === undefined) values.set(key, new ArrayList([]));
    (values.find(key) as ArrayList).items.push(decoded(rest.join('=')));
  }
  return values;
}

export const urls: Overload[] = [
  func('url', [STRING], URL_TYPE, toUrl, REWRITING),
  func('isURL', [STRING], BOOL, isUrl),
  method('getScheme', [URL_TYPE], STRING, (url: UrlValue) => url.parts.scheme),
  method('getHost', [URL_TYPE], STRING, hostOf),
  method('getHostname', [URL_TYPE], STRING, (url: UrlValue) => hostAndPort(url)[0]),
  method('getPort', [URL_TYPE], STRING, (url: UrlValue) => hostAndPort(url)[1]),
  method('getEscapedPath', [URL_TYPE], STRING, (url: UrlValue) => escapedPath(url.parts.path)),
  method('getQuery', [URL_TYPE], mapOf(STRING, listOf(STRING)), query),
];
