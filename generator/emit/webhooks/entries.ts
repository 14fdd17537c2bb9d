// Entries under `operator.webhooks` that would do nothing. A misspelled one would leave its kind unguarded in silence.
import { didYouMean } from '../../../lib/core/suggest.js';
import type { Config } from '../../config/config.js';
import { locateSetting } from '../../config/locate.js';
import { type WebhookConfig } from '../../config/operator.js';
import type { Api } from '../../model/api.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import { builtInKey, builtInTargets } from './built-in.js';
import { keyOf } from './plan.js';

type DefinedKind = { api: Api; served: boolean };
type Fault = [message: string, hint: string];

/** The server spares these, so that a broken webhook can always be removed. A ComponentStatus is never written. */
const NEVER_ADMITTED = /^admissionregistration\.k8s\.io\/|^core\/v1\/ComponentStatus$/;

export function checkWebhookConfig(apis: readonly Api[], config: Config): Diagnostic[] {
  const known = definedKinds(apis);
  return Object.entries(config.operator.webhooks ?? {}).flatMap(([key, entry]) => {
    const report = (code: 'unknown-webhook-kind' | 'unusable-webhook', fault: Fault): Diagnostic =>
      error(code, locateSetting(config, ['operator', 'webhooks', key]), ...fault);
    const found = known.get(key);
    if (!found && !builtInTargets().has(key)) return report('unknown-webhook-kind', unknownKind(key, apis));
    const fault = (found ? customFault(key, entry, found) : builtInFault(key, entry)) ?? policyFault(entry);
    return fault ? report('unusable-webhook', fault) : [];
  });
}

export function definedKinds(apis: readonly Api[]): Map<string, DefinedKind> {
  return new Map(
    apis.flatMap((api) =>
      api.crd.spec.versions.map(
        ({ name, served }) => [keyOf({ crd: api.crd, version: name }), { api, served }] as const,
      ),
    ),
  );
}

export function unknownKind(key: string, apis: readonly Api[]): Fault {
  const [kind = '', version = '', group = ''] = key.split('/').reverse();
  const meant = builtInKey(group, version, kind);
  const hint =
    (meant && `Did you mean ${meant}?`) ??
    didYouMean(key, [...definedKinds(apis).keys(), ...builtInTargets().keys()]) ??
    "Name a kind of yours, or a built-in one such as core/v1/Pod. For somebody else's, put its CRD among the sources.";
  return [`no source defines ${key}`, hint];
}

function customFault(key: string, entry: WebhookConfig, kind: DefinedKind): Fault | undefined {
  if (!kind.served && (entry.validating || entry.mutating)) {
    return [
      `${key} is not served, so its webhook would never be called`,
      'Move the entry and its stubs to a served version.',
    ];
  }
  if (entry.conversion && kind.api.isConvertedElsewhere) {
    return [
      `${key} names another program's conversion webhook, so this one would never be called`,
      'Remove @conversionWebhook from the source to take over.',
    ];
  }
  if (!entry.conversion || kind.api.ours) return undefined;
  return [
    `${key} comes from a CRD manifest, which this project does not deploy`,
    'Remove conversion, or take the API over with crdgen import.',
  ];
}

function builtInFault(key: string, entry: WebhookConfig): Fault | undefined {
  if (entry.conversion) return [`${key} is built in, and only the API server converts it`, 'Remove conversion.'];
  return NEVER_ADMITTED.test(key) ? [`the API server calls no webhook for ${key}`, 'Remove the entry.'] : undefined;
}

function policyFault({ reinvocationPolicy, mutating }: WebhookConfig): Fault | undefined {
  if (!reinvocationPolicy || mutating !== undefined) return undefined;
  return ['only a mutating webhook has a reinvocationPolicy', 'Remove it, or add mutating: true.'];
}
