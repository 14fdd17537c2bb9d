// What a row of the benchmark is given, and what it reports.
import type { Cost } from './process.js';

export interface Settings {
  runs: number;
  /** Folders of CRD manifests. Without any, the rows make their own. */
  crdFolders: string[];
  /** Multiplies the numbers of kinds, manifests, objects and minutes. */
  scale: number;
}

export interface Target {
  label: string;
  measured: number;
  atMost?: number;
  atLeast?: number;
}

export interface Result {
  title: string;
  /** Figures by contender, and then by column. */
  figures: Record<string, Record<string, number | undefined>>;
  targets: Target[];
}

export interface Row {
  summary: string;
  /** Runs only when it is named. */
  isLong?: true;
  measure(settings: Settings): Promise<Result>;
}

export const GROWTH = 10;

export const scaled = (count: number, { scale }: Settings): number => Math.max(1, Math.round(count * scale));

export function check(holds: unknown, expectation: string): asserts holds {
  if (!holds) throw new Error(`Wrong output: expected ${expectation}.`);
}

export function percentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction + 0.5)] ?? NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** The median of each figure. Contenders take turns, so that a slow spell of the machine falls on all of them. */
export async function medians<Name extends string, Figures extends object>(
  runs: number,
  contenders: Record<Name, () => Promise<Figures>>,
): Promise<Record<Name, Figures>> {
  const samples = new Map((Object.keys(contenders) as Name[]).map((name) => [name, [] as Figures[]]));
  for (let round = 0; round < runs; round++) {
    for (const [name, taken] of samples) taken.push(await contenders[name]());
  }
  const middleOf = (taken: Figures[]): Figures => {
    const keys = Object.keys(taken[0] ?? {}) as (keyof Figures)[];
    const numeric = keys.filter((key) => taken.every((figures) => typeof figures[key] === 'number'));
    return Object.fromEntries(numeric.map((key) => [key, median(taken.map((one) => one[key] as number))])) as Figures;
  };
  return Object.fromEntries([...samples].map(([name, taken]) => [name, middleOf(taken)])) as Record<Name, Figures>;
}

export function costFigures(costs: Record<string, Partial<Cost>>): Result['figures'] {
  const entries = Object.entries(costs).map(([name, { cpuSeconds, wallSeconds, peakMegabytes }]) => [
    name,
    { 'CPU s': cpuSeconds, 'Wall s': wallSeconds, 'Peak MB': peakMegabytes },
  ]);
  return Object.fromEntries(entries) as Result['figures'];
}

/** Runs a job at its usual size and at ten times that. Neither time nor memory may grow faster than the input. */
export async function growth(
  settings: Settings,
  [count, unit]: [number, string],
  job: (count: number) => Promise<Cost>,
): Promise<Result> {
  const size = scaled(count, settings);
  const { small, large } = await medians(settings.runs, { small: () => job(size), large: () => job(size * GROWTH) });
  const times = (figure: keyof Cost): number => (large[figure] ?? NaN) / (small[figure] ?? NaN);
  return {
    title: `From ${size} to ${size * GROWTH} ${unit}`,
    figures: costFigures({ [`${size} ${unit}`]: small, [`${size * GROWTH} ${unit}`]: large }),
    targets: [
      { label: 'growth of CPU time', measured: times('cpuSeconds'), atMost: GROWTH },
      { label: 'growth of peak memory', measured: times('peakMegabytes'), atMost: GROWTH },
    ],
  };
}
