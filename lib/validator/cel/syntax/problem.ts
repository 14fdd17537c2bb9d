// A fault in an expression's text, and how the server prints one.

export interface Problem {
  offset: number;
  message: string;
  hint?: string | undefined;
}

/** Thrown where nothing more can be learned from the expression. */
export class FatalProblem extends Error implements Problem {
  constructor(
    readonly offset: number,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

const MAX_PRINTED_PROBLEMS = 20;
const MAX_PRINTED_LINE = 1000;

export function printProblems(source: string, problems: readonly Problem[]): string {
  const inOrder = problems.toSorted((a, b) => a.offset - b.offset).slice(0, MAX_PRINTED_PROBLEMS);
  return [...new Set(inOrder.map((problem) => printProblem(source, problem)))].join('\n');
}

function printProblem(source: string, { offset, message }: Problem): string {
  const linesBefore = source.slice(0, offset).split('\n');
  const column = [...linesBefore.at(-1)!].length;
  const heading = `ERROR: <input>:${linesBefore.length}:${column + 1}: ${message}`;
  const line = source.split('\n')[linesBefore.length - 1]!;
  return line.length > MAX_PRINTED_LINE ? heading : `${heading}\n | ${line}\n | ${'.'.repeat(column)}^`;
}
