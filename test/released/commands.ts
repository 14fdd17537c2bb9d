// The command line as its help describes it, and what a later one has lost.
import { execFileSync } from 'node:child_process';

/** By command: `--flag`, `--flag:type`, `--flag=choice`, `-f=--flag`, and `--flag!` if required. Positionals are `#0`... */
export type Commands = Record<string, string[]>;

export function factsOfHelp(help: string): string[] {
  const entries = help
    .split(/\n\n/)
    .filter((section) => /^.*:\n/.test(section) && !/^(Examples|Commands):/.test(section))
    .flatMap((section) => section.split(/\n(?= {2}\S| {6}--)/).slice(1));
  let positionals = 0;
  return entries.flatMap((entry) => {
    const [, alias, flag] = /^ +(?:(-\w), )?(--[\w-]+)/.exec(entry) ?? [];
    const name = flag ?? `#${positionals++}`;
    const type = /\[(boolean|array)\]/.exec(entry)?.[1];
    const choices = /\[choices:([^\]]*)\]/.exec(entry)?.[1].match(/[\w-]+/g) ?? [];
    return [
      name,
      ...(alias ? [`${alias}=${name}`] : []),
      ...(type ? [`${name}:${type}`] : []),
      ...choices.map((choice) => `${name}=${choice}`),
      ...(entry.includes('[required]') ? [`${name}!`] : []),
    ];
  });
}

/** Reads `only` those commands, if given. */
export function readCommands(launcher: string, only?: string[]): Commands {
  const help = (...command: string[]) =>
    execFileSync(process.execPath, [launcher, ...command, '--help'], { encoding: 'utf8' });
  const listed = [
    ...help()
      .split('Examples:')[0]
      .matchAll(/^ {2}crdgen ([\w-]+)/gm),
  ].map(([, name]) => name);
  const names = listed.filter((name) => only?.includes(name) ?? true);
  return Object.fromEntries(names.map((name) => [name, factsOfHelp(help(name))]));
}

export function commandBreaks(released: Commands, current: Commands): string[] {
  const isDemand = (fact: string) => fact.endsWith('!');
  return Object.entries(released).flatMap(([command, before]) => {
    const now = current[command];
    if (!now) return `${command} is gone`;
    return [
      ...before.filter((fact) => !isDemand(fact) && !now.includes(fact)).map((fact) => `${command} ${fact} is gone`),
      ...now
        .filter((fact) => isDemand(fact) && !before.includes(fact))
        .map((fact) => `${command} ${fact.slice(0, -1)} is now required`),
    ];
  });
}
