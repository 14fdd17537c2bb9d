const RUNS = ['0123456789', 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];

/** Texts of the same form as `text`: one that differs in each digit and letter, and one in each digit alone. */
export function textsLike(text: string): string[] {
  const next = (character: string): string => {
    const run = RUNS.find((each) => each.includes(character))!;
    return run[(run.indexOf(character) + 1) % run.length]!;
  };
  return [...new Set([/[0-9a-z]/gi, /[0-9]/g].map((pattern) => text.replace(pattern, next)))].filter(
    (other) => other !== text,
  );
}
