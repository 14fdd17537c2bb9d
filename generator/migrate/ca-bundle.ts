// Server-side apply keeps a field that another manager owns. So a `caBundle` that was injected outlives its conversion
// webhook, and the server refuses the CRD that results. No manifest can clear it, not even with a null.
import { hasCode } from '../../lib/runtime/client/errors.js';
import type { Connection } from '../../lib/runtime/client/types.js';
import { fieldsV1Of, idOf, pathsIn, type FieldPath } from '../../lib/runtime/migrate/field-set.js';
import { CRDS } from '../../lib/runtime/migrate/migrate.js';

const STRATEGY = idOf(['f:spec', 'f:conversion', 'f:strategy']);
const MAX_ATTEMPTS = 5;

const isInConversion = ([first, second]: FieldPath): boolean => first === 'f:spec' && second === 'f:conversion';

/**
 * Makes the injected `caBundle` nobody's, so that it goes when its webhook does. The CRD's spec stays as it is, and so
 * conversion still works if that deploy is refused. Gives the managers that had a claim.
 */
export async function disownCaBundle(connection: Connection, name: string): Promise<string[]> {
  const crds = connection.client(CRDS);
  for (let attempt = 1; ; attempt++) {
    const { managedFields: entries = [], resourceVersion } = (await crds.find(name))?.metadata ?? {};
    const injectors = entries.filter(({ fieldsV1 }) => {
      const claims = pathsIn(fieldsV1).filter(isInConversion);
      return claims.length > 0 && !claims.some((path) => idOf(path) === STRATEGY);
    });
    if (injectors.length === 0) return [];
    const managedFields = entries.flatMap((entry) => {
      if (!injectors.includes(entry)) return entry;
      const paths = pathsIn(entry.fieldsV1).filter((path) => !isInConversion(path));
      return paths.length > 0 ? { ...entry, fieldsV1: fieldsV1Of(paths) } : [];
    });
    try {
      await crds.patch(name, { metadata: { resourceVersion, managedFields } } as never);
      return injectors.map(({ manager = '' }) => manager);
    } catch (thrown) {
      if (!hasCode(thrown, 409) || attempt === MAX_ATTEMPTS) throw thrown;
    }
  }
}
