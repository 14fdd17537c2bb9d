/** Ways to nest a rule on an integer, each with the greatest depth that the server takes. */
export const nestings: [nest: (depth: number) => string, deepest: number][] = [
  [(n) => `${'('.repeat(n)}true${')'.repeat(n)}`, 249],
  [(n) => `${'self + '.repeat(n)}1 > 0`, 249],
  [(n) => `${'1 + ('.repeat(n)}1${')'.repeat(n)} > 0`, 124],
  [(n) => `${'true == ('.repeat(n)}true${')'.repeat(n)}`, 124],
  [(n) => `${'false ? true : '.repeat(n)}true`, 249],
  [(n) => `'a'${'.trim()'.repeat(n)} == 'a'`, 249],
  [(n) => `${'[1].all(x, '.repeat(n)}true${')'.repeat(n)}`, 249],
];
