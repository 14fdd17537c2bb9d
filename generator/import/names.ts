// Names for the types of an imported source.
import { compileRegex } from '../../lib/validator/regex.js';
import { pascalCase } from '../emit/identifiers.js';
import { builtInNames, builtInSchema } from '../model/built-in.js';
import { groupBy } from '../model/order.js';
import { WELL_KNOWN } from '../model/well-known.js';
import type { PlanNode } from './plan.js';

/** Globals that a source needs, or that it would confuse a reader to shadow. */
const RESERVED = new Set([
  ...Object.keys(WELL_KNOWN),
  ...'Array Boolean Date Error Exclude Extract Function Map Number Object Omit Partial Pick Promise'.split(' '),
  ...'Readonly Record Required Set String Symbol'.split(' '),
]);

/** Says too little to stand alone. */
const VAGUE = /^(Spec|Status|Type|Kind|Name|Value|Key|Item|Mode|Config|Options|Ref|Data|From|To|Default|.?.?)$/;

const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const NAMES_OF_PATTERNS = new Map([
  [`^${DNS_LABEL}$`, 'DnsLabel'],
  [`^${DNS_LABEL}(\\.${DNS_LABEL})*$`, 'DnsSubdomain'],
]);

export function resourceNameOf(kind: string): string {
  const name = pascalCase(kind);
  return RESERVED.has(name) ? `${name}Resource` : name;
}

export function itemNameOf(list: string): string {
  if (/[^aeiou]ies$/.test(list) && !/[sS]eries$/.test(list)) return `${list.slice(0, -3)}y`;
  if (/(ss|x|[^a]ch|sh|[sS]tatus|[aA]lias)es$/.test(list)) return list.slice(0, -2);
  return /...s$/.test(list) && !/(ss|us|is|ies)$/.test(list) ? list.slice(0, -1) : `${list}Item`;
}

function mostCommon(words: string[]): string {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}

/** `LivenessProbe` and `StartupProbe` have `Probe`. */
function sharedEndingOf(names: string[]): string | undefined {
  const words = names[0]!.split(/(?<=[a-z\d])(?=[A-Z])/);
  return words
    .map((_word, index) => words.slice(index).join(''))
    .find((end) => names.every((name) => name.endsWith(end)));
}

let builtInsByFields: Map<string, string[]> | undefined;

/** The name of Kubernetes' own type with just these fields, if they are telling enough. */
function builtInNameOf(fields: string[]): string | undefined {
  const keyOf = (names: string[]): string => names.toSorted().join();
  if (fields.length < 3 && (fields.length < 2 || fields.some((field) => field.length < 6))) return undefined;
  if (!builtInsByFields) {
    const types = ['core/v1', 'meta/v1'].flatMap((module) =>
      builtInNames(module)!.map((name) => ({
        name,
        fields: Object.keys(builtInSchema(module, name)!.properties ?? {}),
      })),
    );
    const groups = [...groupBy(types, (type) => keyOf(type.fields))];
    builtInsByFields = new Map(groups.map(([key, group]) => [key, group.map(({ name }) => name)]));
  }
  const names = builtInsByFields.get(keyOf(fields));
  return names?.length === 1 ? names[0] : undefined;
}

/** A name that the type itself suggests. Go's convention opens a type's description with its name. */
export function ownNameOf({ fields, wanted }: PlanNode, isField: boolean): string | undefined {
  const description = isField ? '' : String(wanted.description);
  const opening = /^([A-Z]+[a-z]+[A-Za-z\d]*) (is|represents|defines|describes|specifies|contains|identifies)\b/;
  const described = opening.exec(description)?.[1];
  if (described && !/^(This|It|That|Each)$/.test(described)) return described;
  return typeof wanted.pattern === 'string' ? NAMES_OF_PATTERNS.get(wanted.pattern) : builtInNameOf([...fields.keys()]);
}

const NAMES_OF_FIELDS = new Map([
  ['name', 'LocalObjectReference'],
  ['name,namespace', 'NamespacedReference'],
  ['key,name', 'KeySelector'],
  ['key,name,optional', 'KeySelector'],
  ['kind,name', 'TypedReference'],
  ['apiVersion,kind,name', 'TypedReference'],
  ['apiGroup,kind,name', 'TypedReference'],
  ['group,kind,name', 'TypedReference'],
  ['configMap,secret', 'SecretOrConfigMap'],
]);
const MOST_WORDS_IN_A_NAME = 3;

/** A name made of what the type holds, for one whose uses have nothing in common. */
export function descriptiveNameOf({ fields, wanted }: PlanNode): string | undefined {
  const joined = (words: string[], by: string): string | undefined => {
    const name = words.map(pascalCase).join(by);
    return words.length <= MOST_WORDS_IN_A_NAME && words.every((word) => /^[a-z]/i.test(word)) ? name : undefined;
  };
  const names = [...fields.keys()].sort();
  if (names.length > 0)
    return (
      NAMES_OF_FIELDS.get(names.join()) ??
      joined(names.length === 1 ? ['with', names[0]!] : names, names.length === 1 ? '' : 'And')
    );
  if (Array.isArray(wanted.enum) && wanted.enum.length > 1) return joined(wanted.enum.map(String), 'Or');
  const regex = typeof wanted.pattern === 'string' ? compileRegex(wanted.pattern).regex : undefined;
  return regex && ['30s', '5m', '1h'].every((text) => regex.test(text)) && !regex.test('5x')
    ? 'DurationText'
    : undefined;
}

/** `trails` are the words on the way to each use of a type. Without a better one, its name is their shortest ending. */
export function claimName(trails: string[][], taken: Set<string>, preferred?: string, descriptive?: string): string {
  const lastWords = trails.map((trail) => trail.at(-1)!);
  const last = mostCommon(lastWords);
  const trail = trails[lastWords.indexOf(last)]!;
  const isShared = new Set(trails.map((each) => each.at(-2))).size > 1;
  const isUsable = (name: string | undefined): name is string =>
    name !== undefined && !RESERVED.has(name) && (isShared || !VAGUE.test(name));
  const endings = trail.map((_word, index) => trail.slice(-1 - index).join('')).filter(isUsable);
  const ending = sharedEndingOf(lastWords);
  // The name of one use would mislead at the others: `authQuerySecret?: Cluster`.
  const isMixed = new Set(lastWords).size > 1;
  const telling = isMixed && ending !== undefined && VAGUE.test(ending) && descriptive ? undefined : ending;
  const neutral = isMixed ? [preferred, telling, descriptive].filter(isUsable) : [];
  const candidates = neutral.length > 0 ? neutral : [preferred, ending, ...endings.slice(0, 3)].filter(isUsable);
  let name = candidates.find((candidate) => !taken.has(candidate));
  for (let count = 2; name === undefined; count++) {
    const numbered = `${neutral[0] ?? endings[1] ?? endings[0] ?? last}${count}`;
    if (!taken.has(numbered)) name = numbered;
  }
  taken.add(name);
  return name;
}
