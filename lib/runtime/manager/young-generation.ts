import v8 from 'node:v8';

/**
 * Node keeps a part of each HTTP/2 request until a full collection. V8 takes that for a reason to grow its young
 * generation, by some 25 MB that make an operator no faster. A size that the user has chosen stands.
 */
export function keepYoungGenerationSmall(): void {
  const isChosen = [...process.execArgv, process.env.NODE_OPTIONS].some((flags) => /semi[-_]space/.test(flags ?? ''));
  // V8 prints an error for a flag that it does not know, so only the versions that were tried get it.
  const major = Number.parseInt(process.versions.v8);
  if (!isChosen && major >= 11 && major <= 13) v8.setFlagsFromString('--semi-space-growth-factor=1');
}
