// Where in the schema an expression's value comes from, as the server's estimator tracks it.
import type { TypedSchema } from '../typed-schema.js';

/**
 * The server extends paths in place while their buffer, which doubles as it grows, has room. So a later `x.b`
 * can turn an earlier `x.a` into `x.b`, and a macro's range is then sized by the wrong field. That decides which
 * rules fit the budget, so paths here share their buffers in the same way.
 */
export class Path {
  static readonly EMPTY = new Path([], 0);

  private constructor(
    private readonly buffer: string[],
    readonly length: number,
  ) {}

  extend(step: string): Path {
    const { length } = this;
    const isFull = (length & (length - 1)) === 0;
    const buffer = isFull ? this.buffer.slice(0, length) : this.buffer;
    buffer[length] = step;
    return new Path(buffer, length + 1);
  }

  /** The first step is taken for `self`, whatever it is. Map keys have no schema, and count as empty. */
  follow(root: TypedSchema, lastStep?: string): TypedSchema | 'key' | undefined {
    if (this.length === 0) return undefined;
    const steps = this.buffer.slice(1, this.length);
    if (lastStep !== undefined) steps.push(lastStep);
    let node: TypedSchema | 'key' | undefined = root;
    for (const step of steps) {
      if (node === undefined || node === 'key') return undefined;
      if (step === '@keys') node = node.shape === 'map' ? 'key' : undefined;
      else node = step === '@items' || step === '@values' ? node.element : node.field(step);
    }
    return node;
  }
}
