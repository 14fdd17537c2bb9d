import { setTimeout as sleep } from 'node:timers/promises';

/** Carries a box to a shelf, and rejects if it could not. */
export type Robot = (box: string, shelf: string, signal: AbortSignal) => Promise<void>;

const TRIP_MS = 300;
const BLOCKED_SHARE = 0.2;

/** Stands for the warehouse: a trip takes a moment, and now and then the aisle is blocked. */
export const simulatedRobot: Robot = async (_box, shelf, signal) => {
  await sleep(TRIP_MS, undefined, { signal });
  if (Math.random() < BLOCKED_SHARE) throw new Error(`The aisle to shelf ${shelf} is blocked.`);
};
