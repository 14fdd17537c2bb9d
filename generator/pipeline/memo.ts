/** Remembers a result while its inputs are the very same objects, which is what makes `--watch` quick. */
export class Memo<Result> {
  private readonly entries = new WeakMap<object, { inputs: readonly object[]; result: Result }>();

  /** The result is forgotten along with the first input. */
  get(inputs: readonly object[], compute: () => Result): Result {
    const known = this.entries.get(inputs[0]!);
    if (known?.inputs.length === inputs.length && known.inputs.every((input, i) => input === inputs[i]))
      return known.result;
    const result = compute();
    this.entries.set(inputs[0]!, { inputs, result });
    return result;
  }
}
