// Takes the documents of an input past the screen, the judge and the policies.
import { isCrd } from '../files/manifests.js';
import { identityOf, qualifiedKind } from './identity.js';
import { manifestsOf, type Input } from './inputs.js';
import { Judge, refusal, type JudgeSettings, type Verdict } from './judge.js';
import type { Policies } from './policies.js';
import type { Screen } from './screen.js';

export interface DocumentResult extends Verdict {
  file: string;
  /** Its number in the file, from 1. Each item of a `List` counts, and an empty document does not. */
  document: number;
  /** Such as `Widget.example.com`. Empty, like `name`, where the document has none. */
  kind: string;
  name: string;
  /** Where `file` is from a `# Source:` comment: that comment's line in the input. Lines count from there. */
  sourceComment?: number;
}

export class Examiner {
  policies: Policies | undefined;
  private readonly judge: Judge;
  /** By their numbers in an input. */
  private readonly definitions = new Map<Input, Map<number, Verdict>>();

  constructor(
    private readonly settings: JudgeSettings,
    private readonly screen: Screen,
  ) {
    this.judge = new Judge(settings);
  }

  /** Judges the CRDs in an input ahead of the rest, so that their resources may come in any order. */
  learnDefinitions(input: Input): void {
    if (!('text' in input) || !input.text.includes('CustomResourceDefinition')) return;
    const verdicts = new Map<number, Verdict>();
    let number = 0;
    for (const document of manifestsOf(input)) {
      number++;
      if (!isCrd(document.value)) continue;
      const identity = identityOf(document.value);
      const verdict = this.screen.verdictOn(document, identity, input, this.judge);
      this.definitions.set(input, verdicts.set(number, verdict));
      // A CRD whose kind is skipped still serves its resources.
      const isSound = verdict.skipReason === 'kind' ? this.judge.verdictOn(document, identity).valid : verdict.valid;
      if (isSound) this.settings.crds.add(document);
    }
  }

  hasDefinitions(input: Input): boolean {
    return this.definitions.has(input);
  }

  /** Numbered from 1, even where the input goes on with a file. */
  async resultsOf(input: Input): Promise<DocumentResult[]> {
    if ('unreadable' in input)
      return [{ file: input.file, document: 1, kind: '', name: '', ...refusal(...input.unreadable) }];
    const { judge, screen, policies } = this;
    const definitions = this.definitions.get(input);
    const results: DocumentResult[] = [];
    // All are read before any is judged: staying in one piece of code suits the processor's caches.
    for (const document of [...manifestsOf(input)]) {
      const identity = identityOf(document.value);
      if (judge.builtIns.mustLoadFor(identity) && !screen.reasonToSkip(document, identity, input))
        await judge.builtIns.load();
      const number = results.length + 1;
      const own = definitions?.get(number) ?? screen.verdictOn(document, identity, input, judge);
      const head = { file: document.file, document: number, kind: qualifiedKind(identity), name: identity.name };
      const result: DocumentResult = Object.assign(head, policies?.appliedTo(own, document, input) ?? own);
      if (document.sourceComment !== undefined) result.sourceComment = document.sourceComment;
      results.push(result);
    }
    return results;
  }
}
