// The settings of self-managed certificates, and the variables by which generated manifests give them.
import type { Environment } from '../client/config/access.js';
import { ConfigError } from '../client/errors.js';

/** Where a manager keeps the webhook certificate that it issues to itself, and who must trust it. */
export interface SelfManagedCertificates {
  /** The Secret that all replicas share. It is made if it is missing. */
  secret: string;
  /** The Service through which the API server calls the webhooks. */
  service: string;
  /** Of the Secret and the Service. Defaults to the connection's. */
  namespace?: string | undefined;
  /** The names of the ValidatingWebhookConfigurations whose `caBundle` is kept right. */
  validating?: readonly string[] | undefined;
  /** Likewise, of MutatingWebhookConfigurations. */
  mutating?: readonly string[] | undefined;
  /** Likewise, of CRDs that convert by webhook. */
  crds?: readonly string[] | undefined;
  /** Defaults to a year. A certificate is replaced when a third of this is left. */
  lifetimeMs?: number | undefined;
}

const SECRET = 'CRDGEN_WEBHOOK_SECRET';
const SERVICE = 'CRDGEN_WEBHOOK_SERVICE';
const LIFETIME = 'CRDGEN_WEBHOOK_CERT_LIFETIME_SECONDS';
const MIN_LIFETIME_SECONDS = 10;
/** Each name has a variable of its own, such as `CRDGEN_WEBHOOK_CRD_1`, since kustomize renames only whole values. */
const LISTS = {
  validating: 'CRDGEN_WEBHOOK_VALIDATING_',
  mutating: 'CRDGEN_WEBHOOK_MUTATING_',
  crds: 'CRDGEN_WEBHOOK_CRD_',
} as const;

export function selfManagedVariables(options: SelfManagedCertificates): Record<string, string> {
  const numbered = Object.entries(LISTS).flatMap(([list, prefix]) =>
    (options[list as keyof typeof LISTS] ?? []).map((name, at) => [`${prefix}${at + 1}`, name] as const),
  );
  return { [SECRET]: options.secret, [SERVICE]: options.service, ...Object.fromEntries(numbered) };
}

export function selfManagedIn(env: Environment): SelfManagedCertificates | undefined {
  const [secret, service, lifetime] = [SECRET, SERVICE, LIFETIME].map((name) => env[name]?.trim() || undefined);
  if (!secret) return undefined;
  if (!service) throw new ConfigError(`${SECRET} needs ${SERVICE}, the name of the webhooks' Service.`);
  if (lifetime && !(/^\d{1,10}$/.test(lifetime) && Number(lifetime) >= MIN_LIFETIME_SECONDS)) {
    throw new ConfigError(`${LIFETIME} must be a number of seconds from ${MIN_LIFETIME_SECONDS}, not "${lifetime}".`);
  }
  const listed = (prefix: string): string[] =>
    Object.keys(env).flatMap((name) => (name.startsWith(prefix) && env[name]?.trim()) || []);
  return {
    secret,
    service,
    validating: listed(LISTS.validating),
    mutating: listed(LISTS.mutating),
    crds: listed(LISTS.crds),
    lifetimeMs: lifetime ? Number(lifetime) * 1000 : undefined,
  };
}
