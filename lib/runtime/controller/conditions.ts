import type { Condition } from '../meta.js';

/** Sources type it as `number` and generated code as `number | bigint`. Only `any` is assignable to and from both. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type EitherGeneration = { observedGeneration?: any };

/** The server's usual limit. A longer error text would make the whole status write fail. */
const MAX_MESSAGE_LENGTH = 32_768;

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
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    lastTransitionTime: previous?.status === status ? previous.lastTransitionTime : wholeSeconds(now),
    ...(observedGeneration !== undefined && { observedGeneration }),
  };
  return previous ? conditions.map((condition) => (condition === previous ? next : condition)) : [...conditions, next];
}

/** A time as Kubernetes writes it. */
export function wholeSeconds(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
