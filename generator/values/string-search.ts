// Finds the shortest string that matches some patterns and avoids others, or proves that there is none.
import { compileRegex } from '../../lib/validator/regex.js';
import { alphabetOf, Automaton, type State } from './automaton.js';

/** Automaton states that one search may visit before it gives up. */
const MAX_SEARCH_STATES = 60_000;
const MAX_CACHED_SEARCHES = 2000;

export interface StringDemand {
  match: string[];
  avoid?: string[];
  minLength?: number;
  maxLength?: number;
}

/** Without `text`, `impossible` tells a proof from a search that gave up. */
export interface StringSearch {
  text?: string;
  impossible?: boolean;
}

interface Visit {
  states: State[];
  text: string;
}

const searches = new Map<string, StringSearch>();

export function findString({ match, avoid = [], minLength = 0, maxLength = Infinity }: StringDemand): StringSearch {
  const key = JSON.stringify([match, avoid, minLength, maxLength]);
  let result = searches.get(key);
  if (result === undefined) {
    if (searches.size >= MAX_CACHED_SEARCHES) searches.clear();
    result = search({ match, avoid, minLength, maxLength });
    searches.set(key, result);
  }
  return result;
}

function search({ match, avoid, minLength, maxLength }: Required<StringDemand>): StringSearch {
  if (minLength > maxLength) return { impossible: true };
  const patterns = [...match, ...avoid];
  if (patterns.some((pattern) => compileRegex(pattern).error !== undefined)) return {};
  const automata = patterns.map((pattern) => new Automaton(pattern));
  const { runes, complete } = alphabetOf(automata);
  const fits = ({ states }: Visit): boolean =>
    automata.every((automaton, i) => automaton.accepts(states[i]!) === i < match.length);

  let layer: Visit[] = [{ states: automata.map(({ start }) => start), text: '' }];
  let visited = 0;
  const seen = new Set<string>();
  for (let length = 0; length <= maxLength && layer.length > 0; length++) {
    const found = length >= minLength && layer.find(fits);
    if (found) return { text: found.text };
    visited += layer.length;
    if (visited > MAX_SEARCH_STATES) return {};
    // Until the string is long enough, reaching a state again is progress.
    if (length < minLength) seen.clear();
    const nextLayer: Visit[] = [];
    for (const visit of layer) {
      for (const rune of runes) {
        const states = automata.map((automaton, i) => automaton.step(visit.states[i]!, rune));
        const key = states.map(({ id }) => id).join();
        if (seen.has(key)) continue;
        seen.add(key);
        nextLayer.push({ states, text: visit.text + String.fromCodePoint(rune) });
      }
    }
    layer = nextLayer;
  }
  return { impossible: complete };
}
