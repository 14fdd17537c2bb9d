// One informer for each kind and form, shared by all of a manager's controllers.
import { selectorQuery } from '../client/paths.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import { qualifiedName } from '../resource.js';
import { isSameForm, type CacheForm } from './forms.js';
import { Informer } from './informer.js';
import type { CacheOptions } from './options.js';
import type { ShardOptions } from './shard.js';

export class Informers {
  readonly all: Informer[] = [];
  readonly #session: Session;
  readonly #options: CacheOptions;
  readonly #log: Logger;

  constructor(session: Session, options: CacheOptions, log: Logger) {
    for (const selector of options.selectors ?? []) selectorQuery(selector); // A bad one fails now, not on each retry.
    this.#session = session;
    this.#options = options;
    this.#log = log;
  }

  get sharding(): ShardOptions {
    return this.#options;
  }

  /** What keeps controllers from running, in a line for each cause. */
  get problems(): string[] {
    const line = (words: string, has: (informer: Informer) => boolean): string[] => {
      const names = new Set(this.all.filter(has).map(({ resource }) => qualifiedName(resource)));
      return names.size > 0 ? [`${words} ${[...names].join(', ')}`] : [];
    };
    return [
      ...line('waiting to list', ({ sight, needs }) => sight === 'unlisted' || (sight === 'absent' && needs.required)),
      ...line('not watching', ({ sight }) => sight === 'blind'),
    ];
  }

  /** Gives the informer for that form. It does nothing until `start`. */
  ensure(form: CacheForm, { optional = false, allShards = false } = {}): Informer {
    let informer = this.all.find((candidate) => isSameForm(candidate.form, form));
    if (!informer) this.all.push((informer = new Informer(form, this.#log)));
    informer.needs[optional ? 'optional' : 'required'] = true;
    informer.needs.allShards ||= allShards;
    return informer;
  }

  /** Lists every kind, also where that was done before. */
  start(): void {
    for (const informer of this.all) informer.start(this.#session, this.#options);
  }

  stop(): void {
    for (const { reflectors } of this.all) for (const reflector of reflectors) reflector.stop();
  }
}
