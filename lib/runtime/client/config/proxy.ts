// Chooses a proxy by the rules that kubectl follows.
import { BlockList, isIP } from 'node:net';
import { ConfigError } from '../errors.js';
import type { Environment } from './access.js';

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function proxyFor(server: URL, configured: string | undefined, env: Environment): URL | undefined {
  const address = configured || fromEnvironment(server, env);
  if (!address) return undefined;
  const text = address.includes('://') ? address : `http://${address}`;
  // The address may hold a password, so the message leaves it out.
  if (!URL.canParse(text) || !/^(https?|socks5h?):/i.test(text)) {
    throw new ConfigError("The proxy's address must be an http, https or socks5 URL.");
  }
  // For kubectl, socks5 also means that the proxy looks up names.
  return new URL(text.replace(/^socks5:/i, 'socks5h:'));
}

function fromEnvironment(server: URL, env: Environment): string | undefined {
  const isSecure = server.protocol === 'https:';
  const address = isSecure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!address) return undefined;
  const exceptions = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  const host = hostOf(server);
  const port = server.port || (isSecure ? '443' : '80');
  return host === 'localhost' || exceptions.some((entry) => covers(entry.trim(), host, port)) ? undefined : address;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [, network, prefix] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (network) return isInSubnet(host, network, Number(prefix));

  const [, name = exception, onlyPort] = isIP(exception) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(exception) ?? []);
  if (name === '' || (onlyPort && onlyPort !== port)) return false;
  if (isIP(name)) return isInSubnet(host, name, isIP(name) === 4 ? 32 : 128);
  const domain = name.replace(/^\*\./, '.');
  return !isIP(host) && (domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`));
}

function isInSubnet(host: string, network: string, prefix: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || prefix > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, prefix, family);
  return subnet.check(host, family);
}
