// The servers that a project supports.
import { DEFAULT_VERSION, minorVersion } from '../../lib/validator/versions.js';

export interface Servers {
  /** The oldest server that the CRDs must work on, such as `1.30`. */
  kubernetesVersion: string;
  /** The newest. Without it, only `kubernetesVersion` is checked. */
  newestKubernetesVersion?: string | undefined;
}

/** A version that is `named` for one run takes the place of the config's whole range. */
export function serversOf({ kubernetesVersion, newestKubernetesVersion }: Partial<Servers>, named?: string): Servers {
  if (named !== undefined) return { kubernetesVersion: named };
  const oldest = `1.${Math.min(DEFAULT_VERSION, minorVersion(newestKubernetesVersion))}`;
  return { kubernetesVersion: kubernetesVersion ?? oldest, newestKubernetesVersion };
}

/** Each behaviour changes once, so what holds at both ends of a range holds all through it. */
export function endsOf({ kubernetesVersion, newestKubernetesVersion = kubernetesVersion }: Servers): string[] {
  return [...new Set([kubernetesVersion, newestKubernetesVersion])];
}

/** The outcome on the oldest server or, if that one has no errors and the newest has, on the newest. */
export function onEachServer<Outcome extends { errors: { message: string }[] }>(
  servers: Servers,
  outcomeOn: (kubernetesVersion: string) => Outcome,
): Outcome {
  const { kubernetesVersion: oldest, newestKubernetesVersion: newest = oldest } = servers;
  const first = outcomeOn(oldest);
  if (newest === oldest || first.errors.length > 0) return first;
  const last = outcomeOn(newest);
  const errors = last.errors.map((error) => ({ ...error, message: `${error.message} (on Kubernetes ${newest})` }));
  return errors.length === 0 ? first : { ...last, errors };
}
