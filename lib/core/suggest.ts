import { shown } from './words.js';

/** Edits between two words, where swapping two neighbours counts as one. */
function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = last[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(replace, last[j]! + 1, row[j - 1]! + 1, swapped ? beforeLast[j - 2]! + 1 : Infinity);
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length]!;
}

/** The candidate that `word` is most likely a misspelling of, if any is close enough. */
export function closestWord(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = word.length <= 5 ? 2 : 3;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** The hint that offers `guess`, if there is one. */
export function suggest(guess: string | false | undefined): string | undefined {
  return guess ? `Did you mean ${guess}?` : undefined;
}

/** The hint that offers the candidate closest to a name. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  return suggest(closestWord(name, candidates));
}

/** The same for a user's value or key, which is quoted. */
export function didYouMeanValue(value: unknown, candidates: Iterable<string>): string | undefined {
  const closest = typeof value === 'string' ? closestWord(value, candidates) : undefined;
  return suggest(closest !== undefined && shown(closest));
}
