// The counts at the end of a run.
import { counted } from '../../../lib/core/words.js';
import type { DocumentResult } from '../index.js';
import { SKIP_REASONS, type SkippedFile, type SkipReason } from '../skip/reasons.js';

const MAX_LISTED = 8;

function listed(names: ReadonlySet<string>): string {
  return [...names].slice(0, MAX_LISTED).join(', ') + (names.size > MAX_LISTED ? ', ...' : '');
}

function increase<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export class Tally {
  total = 0;
  private valid = 0;
  private skipped = 0;
  private readonly documents = new Map<SkipReason, number>();
  private readonly files = new Map<SkipReason, number>();
  private fields = 0;
  private readonly unknownKinds = new Set<string>();

  constructor(skippedFiles: readonly SkippedFile[]) {
    for (const { reason } of skippedFiles) increase(this.files, reason);
  }

  add({ valid, skipReason, skippedFields, kind }: DocumentResult): void {
    this.total++;
    if (valid) this.valid++;
    this.fields += skippedFields?.length ?? 0;
    if (!skipReason) return;
    this.skipped++;
    increase(this.documents, skipReason);
    if (skipReason === 'no-crd') this.unknownKinds.add(kind);
  }

  toJSON(): object {
    const { total, valid, skipped, fields } = this;
    const [documents, files] = [Object.fromEntries(this.documents), Object.fromEntries(this.files)];
    return { total, valid, invalid: total - valid - skipped, skipped, skips: { documents, files, fields } };
  }

  /** The totals, and then a line for each reason to skip. */
  lines(): string[] {
    const { total, valid, skipped } = this;
    const totals = `${counted(total, 'document')}: ${valid} valid, ${total - valid - skipped} invalid, ${skipped} skipped`;
    const words = (reason: SkipReason): string =>
      reason === 'no-crd' ? `no CRD for ${listed(this.unknownKinds)}` : SKIP_REASONS[reason];
    const linesOf = (counts: Map<SkipReason, number>, noun: string): string[] =>
      [...counts].map(([reason, count]) => `Skipped ${counted(count, noun)}: ${words(reason)}`);
    const rest = linesOf(this.files, 'file');
    if (this.fields > 0) rest.push(`Skipped ${counted(this.fields, 'field')}: on request`);
    if (this.documents.get('no-crd') === skipped) return [`${totals} (${words('no-crd')})`, ...rest];
    return [totals, ...linesOf(this.documents, 'document'), ...rest];
  }
}
