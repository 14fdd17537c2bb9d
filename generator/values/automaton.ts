// A pattern as a deterministic automaton, built on demand from the program that re2js compiles.
// re2js has no public way to that program, so its version is pinned, and test/samples/automaton.test.ts holds what
// is assumed here against its public matcher.
import { RE2JS } from 're2js';

interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: number[];
  matchRune(rune: number): boolean;
}

interface Program {
  start: number;
  inst: Instruction[];
}

const Op = { alt: 1, altMatch: 2, capture: 3, assert: 4, match: 6, nop: 7, rune: 8, any: 10, anyButNewline: 11 };
const At = { lineStart: 1, lineEnd: 2, textStart: 4, textEnd: 8, wordBoundary: 16, noWordBoundary: 32 };
const FOLD_CASE = 1;
const NEWLINE = 10;
const LAST_RUNE = 0x10ffff;

/** All that an assertion such as `^` or `\b` can tell about the character beside it. */
type Neighbour = 'edge' | 'newline' | 'word' | 'other';

function neighbourOf(rune: number): Neighbour {
  if (rune === NEWLINE) return 'newline';
  return rune < 128 && /\w/.test(String.fromCharCode(rune)) ? 'word' : 'other';
}

function assertionsBetween(before: Neighbour, after: Neighbour): number {
  let holds = (before === 'word') === (after === 'word') ? At.noWordBoundary : At.wordBoundary;
  if (before === 'edge') holds |= At.textStart | At.lineStart;
  if (before === 'newline') holds |= At.lineStart;
  if (after === 'edge') holds |= At.textEnd | At.lineEnd;
  if (after === 'newline') holds |= At.lineEnd;
  return holds;
}

function consumes(instruction: Instruction, rune: number): boolean {
  if (instruction.op === Op.any) return true;
  return instruction.op === Op.anyButNewline ? rune !== NEWLINE : instruction.matchRune(rune);
}

export interface State {
  id: number;
  threads: number[];
  before: Neighbour;
  next: Map<number, State>;
}

export class Automaton {
  readonly start: State;
  /** The instructions that test a character, without repeats. */
  readonly tests: Instruction[];
  private readonly program: Program;
  private readonly states = new Map<string, State>();
  /** A pattern matches anywhere in a string, so nothing that follows a match matters. */
  private readonly matched: State = { id: 0, threads: [], before: 'other', next: new Map() };

  constructor(pattern: string) {
    this.program = RE2JS.compile(pattern).re2().prog as Program;
    const tests = this.program.inst.filter(({ op }) => op >= Op.rune && op < Op.any);
    this.tests = [...new Map(tests.map((test) => [`${test.arg}:${test.runes.join()}`, test])).values()];
    this.start = this.stateOf([], 'edge');
  }

  step(state: State, rune: number): State {
    if (state === this.matched) return state;
    let next = state.next.get(rune);
    if (next === undefined) {
      const after = neighbourOf(rune);
      const waiting = this.follow(state, after);
      const threads = waiting?.filter((instruction) => consumes(instruction, rune)).map(({ out }) => out);
      next = threads ? this.stateOf(threads, after) : this.matched;
      state.next.set(rune, next);
    }
    return next;
  }

  accepts(state: State): boolean {
    return state === this.matched || this.follow(state, 'edge') === undefined;
  }

  private stateOf(counters: number[], before: Neighbour): State {
    const threads = [...new Set(counters)].sort((a, b) => a - b);
    const key = `${before}:${threads.join()}`;
    let state = this.states.get(key);
    if (state === undefined) {
      state = { id: this.states.size + 1, threads, before, next: new Map() };
      this.states.set(key, state);
    }
    return state;
  }

  /** The instructions that wait for a character, or nothing if the pattern has matched. */
  private follow({ threads, before }: State, after: Neighbour): Instruction[] | undefined {
    const holds = assertionsBetween(before, after);
    const reached = new Set([this.program.start, ...threads]);
    const waiting: Instruction[] = [];
    for (const counter of reached) {
      const instruction = this.program.inst[counter]!;
      const { op, out, arg } = instruction;
      if (op === Op.match) return undefined;
      if (op >= Op.rune) waiting.push(instruction);
      else if (op === Op.alt || op === Op.altMatch) reached.add(out).add(arg);
      else if (op === Op.capture || op === Op.nop || (op === Op.assert && (arg & ~holds) === 0)) reached.add(out);
    }
    return waiting;
  }
}

const READABLE_FIRST =
  'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:@+=*,;!?#$%&()<>[]{}^|~ \'"`\\é\n';
/** The Kelvin sign and the long s, which `(?i)` takes for k and s. */
const FOLDS_TO_ASCII = [0x212a, 0x17f];

export interface Alphabet {
  runes: number[];
  /** Whether every character behaves as one of `runes` does. */
  complete: boolean;
}

/** One character, the most readable, for each class that the automata can tell apart. */
export function alphabetOf(automata: Automaton[]): Alphabet {
  const tests = automata.flatMap((automaton) => automaton.tests);
  const edges = tests.flatMap(({ runes }) => [...runes].flatMap((rune) => [rune, rune + 1]));
  const readable = [...READABLE_FIRST].map((character) => character.codePointAt(0)!);
  const classes = new Map<string, number>();
  for (const rune of new Set([...readable, 0x80, 0, NEWLINE + 1, 0xe000, ...FOLDS_TO_ASCII, ...edges])) {
    if (rune > LAST_RUNE || (rune >= 0xd800 && rune <= 0xdfff)) continue;
    const behaviour = neighbourOf(rune) + tests.map((test) => Number(test.matchRune(rune))).join('');
    if (!classes.has(behaviour)) classes.set(behaviour, rune);
  }
  const foldsBeyondAscii = tests.some(({ runes, arg }) => runes.length === 1 && runes[0]! > 127 && arg & FOLD_CASE);
  return { runes: [...classes.values()], complete: !foldsBeyondAscii };
}
