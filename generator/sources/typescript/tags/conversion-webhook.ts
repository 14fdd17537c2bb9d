// The argument of `@conversionWebhook`.
import type { ConversionWebhook } from '../../../model/resource.js';
import { ArgumentError, countOf, rawWordsOf, textOf } from './arguments.js';

const OPTIONS = ['service', 'path', 'port', 'url', 'reviewVersions', 'caBundle'];

export function conversionWebhookOf(argument: string): ConversionWebhook {
  const options = new Map<string, string>();
  for (const word of rawWordsOf(argument)) {
    const [, key = word, value = ''] = /^([a-z]+)=(.+)$/is.exec(word) ?? [];
    if (!OPTIONS.includes(key) || !value)
      throw new ArgumentError(`has no option ${key}; it has ${OPTIONS.join('=, ')}=`);
    if (options.has(key)) throw new ArgumentError(`sets ${key} twice`);
    options.set(key, textOf(value));
  }
  const { service, path, port, url, reviewVersions, caBundle } = Object.fromEntries(options);
  if ((service === undefined) === (url === undefined)) throw new ArgumentError('takes either a service or a url');
  if (url && (path ?? port)) throw new ArgumentError('takes a path or a port only with a service');
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(service ?? '') ?? [];
  if (service && !name) throw new ArgumentError(`takes a service as NAMESPACE/NAME, not ${service}`);
  return {
    clientConfig: {
      ...(url && { url }),
      ...(name && {
        service: { namespace: namespace!, name, ...(path && { path }), ...(port && { port: countOf(port) }) },
      }),
      ...(caBundle && { caBundle }),
    },
    conversionReviewVersions: reviewVersions?.split(',') ?? ['v1'],
  };
}
