// Case analysis: runs a check once for each way of answering the questions that it asks.

/** Cases that one proof may look at, its inner proofs included, before it gives up. */
const MAX_CASES = 20_000;

export class Budget {
  cases = MAX_CASES;
}

/** One consistent set of answers. A question is answered when it is first asked. */
export class World {
  private readonly answers = new Map<string, unknown>();
  /** For each question in the order asked, the answer taken and how many there were. */
  private readonly taken: { index: number; count: number }[] = [];

  constructor(private readonly script: number[]) {}

  choose<T>(question: string, options: readonly T[]): T {
    if (!this.answers.has(question)) {
      const index = this.script[this.taken.length] ?? 0;
      this.taken.push({ index, count: options.length });
      this.answers.set(question, options[index]);
    }
    return this.answers.get(question) as T;
  }

  next(): World | undefined {
    const last = this.taken.findLastIndex(({ index, count }) => index + 1 < count);
    if (last < 0) return undefined;
    return new World(this.taken.slice(0, last + 1).map(({ index }, i) => (i === last ? index + 1 : index)));
  }
}

/** False also where there are too many cases. */
export function holdsInEveryWorld(check: (world: World) => boolean, budget = new Budget()): boolean {
  for (let world: World | undefined = new World([]); world; world = world.next()) {
    if (--budget.cases < 0 || !check(world)) return false;
  }
  return true;
}
