// V8's settings for a process that is an operator. It prints an error for a flag that it does not know, so only the
// versions that were tried get one.
import v8 from 'node:v8';

const major = Number.parseInt(process.versions.v8);

const isChosen = (flag: RegExp): boolean => flag.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '));

/** What the user has chosen stands. */
export function tuneForOperator(): void {
  // Node keeps a part of each HTTP/2 request until a full collection. V8 takes that for a reason to grow its young
  // generation, by some 25 MB that make an operator no faster.
  if (major >= 11 && major <= 13 && !isChosen(/semi[-_]space/)) v8.setFlagsFromString('--semi-space-growth-factor=1');
  // Node 20 has no middle tier, and would spend a third of a first burst on optimizing. Code that stays hot still is.
  if (major === 11 && !isChosen(/interrupt[-_]budget/)) v8.setFlagsFromString('--interrupt-budget=400000');
}
