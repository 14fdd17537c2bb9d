// Which kinds share a file of types, and where that file goes.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../files/read.js';
import { groupBy } from '../model/order.js';
import type { Plan } from './plan.js';

/** The kinds of one group, and of the groups below it: `acme.cert-manager.io` goes with `cert-manager.io`. */
export interface Family {
  plans: Plan[];
  /** Relative to the output folder, and without an extension. */
  commonFile: string;
  /** The lines of that file's opening comment. */
  notice: string[];
}

const OPENING = 'Types that several kinds share. Imported with:';

/** The file of an earlier import is taken over only if all the kinds that use it are imported again. */
function isFree(file: string, names: string[]): boolean {
  if (!existsSync(file)) return true;
  const [first, ...rest] = readText(file).split('\n\n')[0]!.split('\n');
  return first!.endsWith(OPENING) && rest.every((line) => names.includes(line.split(' ').at(-1)!));
}

export function familiesOf(plans: Plan[], out: string, extension: string): Family[] {
  const groups = plans.map(({ crd }) => crd.spec.group).sort((a, b) => a.length - b.length);
  const headOf = ({ crd }: Plan): string => groups.find((group) => `.${crd.spec.group}`.endsWith(`.${group}`))!;
  return [...groupBy(plans, headOf)].map(([group, members]) => {
    const names = members.map(({ crd }) => crd.metadata.name);
    let commonFile = `${group}/shared`;
    for (let count = 2; !isFree(path.join(out, commonFile + extension), names); count++)
      commonFile = `${group}/shared-${count}`;
    return { plans: members, commonFile, notice: [OPENING, ...names.map((name) => `- ${name}`)] };
  });
}
