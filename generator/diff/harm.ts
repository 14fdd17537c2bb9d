// How much a change hurts, which decides the order of a report.
import { SEVERITIES, type Change, type ChangeCode, type Harm } from './change.js';

const LOSES_DATA = new Set<ChangeCode>(['crd-removed', 'field-removed', 'storage-drops-field']);
/** These break readers or a rollout, while every write that worked still does. */
const SPARES_WRITES = new Set<ChangeCode>(['selectable-field-removed', 'stored-version-removed', 'scope-changed']);

/** Only a breaking change is known to do either. */
export function harmOf({ severity, code, effect }: Change): Harm | undefined {
  if (severity !== 'breaking') return undefined;
  if (effect) return effect === 'stripped' || LOSES_DATA.has(code) ? 'data-lost' : 'writes-refused';
  if (code === 'free-form-removed' || LOSES_DATA.has(code)) return 'data-lost';
  return SPARES_WRITES.has(code) ? undefined : 'writes-refused';
}

/** Data lost, then writes refused, then the rest by class. */
export function byHarm(a: Change, b: Change): number {
  return rankOf(a) - rankOf(b);
}

function rankOf({ harm, severity }: Change): number {
  return harm === 'data-lost' ? -2 : harm === 'writes-refused' ? -1 : SEVERITIES.indexOf(severity);
}
