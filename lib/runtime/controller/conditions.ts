import { hasCode } from '../client/errors.js';
import { isStoredAs } from '../client/json.js';
import type { Condition } from '../meta.js';
import type { Resource } from '../resource.js';

/** Sources type it as `number` and generated code as `number | bigint`. Only `any` is assignable to and from both. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type EitherGeneration = { observedGeneration?: any };

/** The server's usual limit, in bytes for built-in kinds. A longer error text would make the whole status write fail. */
const MAX_MESSAGE_BYTES = 32_768;
/** A CRD may gain the fields that its conditions lacked. */
const SHAPE_LIFETIME_MS = 10 * 60_000;
const UNKNOWN_FIELD =
  /unknown field \\?"status\.conditions\[\d+\]\.(observedGeneration|lastTransitionTime|reason|message)\\?"/g;

/** A condition as a reconcile sets it. The runtime adds `observedGeneration` and `lastTransitionTime`. */
export interface ConditionInput {
  type: string;
  status: boolean | Condition['status'];
  /** One word in CamelCase. */
  reason: string;
  message?: string | undefined;
}

/**
 * The condition of that type in `status.conditions`, or `undefined`. Its `status` is text: compare it with `'True'`.
 */
export function findCondition<Found extends { type: string }>(
  object: { status?: { conditions?: readonly Found[] | undefined } | undefined },
  type: string,
): (Found & EitherGeneration) | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/** A new list with the condition set. Its transition time moves only when its status does. */
export function withCondition(
  conditions: readonly Condition[],
  { type, status: given, reason, message = '' }: ConditionInput,
  observedGeneration: number | undefined,
  now = new Date(),
): Condition[] {
  const status = given === true ? 'True' : given === false ? 'False' : given;
  const previous = conditions.find((condition) => condition.type === type);
  const next: Condition = {
    type,
    status,
    reason,
    message: shortened(message),
    lastTransitionTime: (previous?.status === status && previous.lastTransitionTime) || wholeSeconds(now),
    ...(observedGeneration !== undefined && { observedGeneration }),
  };
  return previous ? conditions.map((condition) => (condition === previous ? next : condition)) : [...conditions, next];
}

/** Whole characters only, and no lone surrogate, which the server would store as another character. */
function shortened(message: string): string {
  return new TextDecoder().decode(Buffer.from(message).subarray(0, MAX_MESSAGE_BYTES), { stream: true });
}

/** The usual fields that one kind's conditions lack, as a Deployment's lack `observedGeneration`. The server tells. */
export class ConditionShape {
  readonly #lacking = new Set<string>();
  #learnedAt = 0;

  /** Runs a write of conditions, and runs it again if the server refuses a field that `set` can leave out. */
  async learning(write: () => Promise<void>): Promise<void> {
    try {
      await write();
    } catch (error) {
      const unknown = hasCode(error, 422) || hasCode(error, 400) ? [...error.message.matchAll(UNKNOWN_FIELD)] : [];
      if (unknown.length === 0) throw error;
      for (const [, field] of unknown) this.#lacking.add(field!);
      this.#learnedAt = performance.now();
      await write();
    }
  }

  /** Like `withCondition`, in this shape. */
  set(conditions: readonly Condition[], input: ConditionInput, generation: number | undefined): Condition[] {
    if (performance.now() - this.#learnedAt > SHAPE_LIFETIME_MS) this.#lacking.clear();
    const previous = conditions.find(({ type }) => type === input.type);
    return withCondition(conditions, input, generation).map((condition) => {
      if (condition.type !== input.type) return condition;
      const next = Object.fromEntries(Object.entries(condition).filter(([field]) => !this.#lacking.has(field)));
      // Most built-in kinds store no empty message, and add times of their own.
      const stored = { ...previous, message: previous?.message ?? '' };
      return previous && isStoredAs({ ...stored, ...next }, stored) ? previous : (next as unknown as Condition);
    });
  }
}

const shapes = new WeakMap<object, ConditionShape>();

export function conditionShapeOf(resource: Resource): ConditionShape {
  if (!shapes.has(resource)) shapes.set(resource, new ConditionShape());
  return shapes.get(resource)!;
}

/** A time as Kubernetes writes it. */
export function wholeSeconds(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
