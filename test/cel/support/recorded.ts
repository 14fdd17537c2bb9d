// Expressions on the probe, each with what kube-apiserver 1.34.3 made of it.
import fs from 'node:fs';

const FOLDER = new URL('../fixtures/', import.meta.url);

export const recordedFiles = ['syntax', 'types', 'core', 'time', 'strings', 'libraries'];

/** A line is an expression, `  ==>  `, and the outcome as `outcomeOf` words it. */
export function recordedCases(name: string): { expression: string; outcome: string }[] {
  const lines = fs.readFileSync(new URL(`${name}.txt`, FOLDER), 'utf8').split('\n');
  return lines
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => line.split('  ==>  '))
    .map(([expression, outcome]) => ({ expression, outcome }));
}
