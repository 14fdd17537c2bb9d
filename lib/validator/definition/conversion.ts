import type { CrdConversion } from '../crd.js';
import { shown } from '../../core/words.js';
import { forbidden, invalid, notSupported, required, type FieldError } from '../field-error.js';
import type { JsonPath } from '../../core/json.js';
import { dns1035LabelProblem, dnsSubdomainProblem } from '../names.js';
import { parseUrl } from '../formats/url.js';
import { checkName } from './names.js';

type ClientConfig = NonNullable<NonNullable<CrdConversion['webhook']>['clientConfig']>;

const STRATEGIES = ['None', 'Webhook'];
const CLIENT_AT = ['spec', 'conversion', 'webhook', 'clientConfig'];
const VERSIONS_AT = ['spec', 'conversion', 'webhook', 'conversionReviewVersions'];

function* checkUrl(text: string, at: JsonPath): Generator<FieldError> {
  const url = parseUrl(text, { isRequest: false });
  if (url?.scheme === 'https' && url.host && !url.hasUser && !url.query && !url.fragment) return;
  yield invalid(at, "the webhook's URL must be https://HOST/PATH, with no user, query or fragment");
}

function* checkService(service: NonNullable<ClientConfig['service']>, at: JsonPath): Generator<FieldError> {
  const { path = '/', port = 443 } = service;
  for (const field of ['name', 'namespace'] as const) {
    if (!service[field]) yield required([...at, field], `the service's ${field} is required`);
  }
  if (port < 1 || port > 65535) yield invalid([...at, 'port'], `the port must be from 1 to 65535, not ${port}`);
  if (path === '/') return;
  if (!path.startsWith('/')) return yield invalid([...at, 'path'], `the path ${shown(path)} must start with "/"`);
  for (const segment of path.slice(1).replace(/\/$/, '').split('/')) {
    yield* checkName([...at, 'path'], 'path segment', segment, dnsSubdomainProblem);
  }
}

function* checkReviewVersions(versions: string[]): Generator<FieldError> {
  for (const [i, version] of versions.entries()) {
    if (versions.indexOf(version) < i) yield invalid([...VERSIONS_AT, i], `${shown(version)} is listed twice`);
    else yield* checkName([...VERSIONS_AT, i], 'version', version, dns1035LabelProblem);
  }
  if (!versions.includes('v1') && !versions.includes('v1beta1')) {
    yield (versions.length > 0 ? invalid : required)(VERSIONS_AT, 'conversionReviewVersions must have v1 or v1beta1');
  }
}

export function* checkConversion({ strategy, webhook }: Partial<CrdConversion>): Generator<FieldError> {
  const strategyAt = ['spec', 'conversion', 'strategy'];
  if (!strategy) yield required(strategyAt, 'the conversion strategy is required: None or Webhook');
  else if (!STRATEGIES.includes(strategy)) yield notSupported(strategyAt, strategy, STRATEGIES);

  if (strategy !== 'Webhook') {
    if (webhook?.clientConfig) yield forbidden(CLIENT_AT, 'clientConfig needs the strategy Webhook');
    if (webhook?.conversionReviewVersions) {
      yield forbidden(VERSIONS_AT, 'conversionReviewVersions needs the strategy Webhook');
    }
    return;
  }
  const { url, service } = webhook?.clientConfig ?? {};
  if (url !== undefined && !service) yield* checkUrl(url, [...CLIENT_AT, 'url']);
  else if (url === undefined && service) yield* checkService(service, [...CLIENT_AT, 'service']);
  else yield required(CLIENT_AT, 'a conversion webhook needs a clientConfig with either a url or a service');
  yield* checkReviewVersions(webhook?.conversionReviewVersions ?? []);
}
