// Writing CEL: literals, operators with no more parentheses than they need, and paths.
import { escapeFieldName } from '../../../lib/validator/cel/field-names.js';

/** How tightly an expression binds. */
export const Level = { ternary: 0, or: 1, and: 2, relation: 3, primary: 4 } as const;

export interface Cel {
  text: string;
  level: number;
  /** A shorter way to say the opposite than `!(...)`. */
  opposite?: Cel;
}

export const primary = (text: string): Cel => ({ text, level: Level.primary });

export function operand({ text, level }: Cel, least: number): string {
  return level < least ? `(${text})` : text;
}

const OPPOSITES: Record<string, string> = { '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' };

export function relation(left: string, operator: string, right: string): Cel {
  const cel: Cel = { text: `${left} ${operator} ${right}`, level: Level.relation };
  const opposite = OPPOSITES[operator];
  return opposite ? { ...cel, opposite: { text: `${left} ${opposite} ${right}`, level: Level.relation } } : cel;
}

export function negation(cel: Cel): Cel {
  return { ...(cel.opposite ?? primary(`!${operand(cel, Level.primary)}`)), opposite: cel };
}

function chain(members: Cel[], operator: string, level: number, empty: string): Cel {
  if (members.length < 2) return members[0] ?? primary(empty);
  return { text: members.map((member) => operand(member, level)).join(operator), level };
}

export const conjunction = (members: Cel[]): Cel => chain(members, ' && ', Level.and, 'true');
export const disjunction = (members: Cel[]): Cel => chain(members, ' || ', Level.or, 'false');

/** How many of `members` hold. Far cheaper by the server's estimate than filtering a list. */
export function tally(members: Cel[]): string {
  return members.map((member) => `(${operand(member, Level.or)} ? 1 : 0)`).join(' + ');
}

export function stringLiteral(text: string): string {
  const escaped = text.replace(/['\\]/g, '\\$&').replace(/[\p{Cc}\u2028\u2029]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  return `'${escaped}'`;
}

export function doubleLiteral(value: number | bigint): string {
  const text = String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** `base.name`, or undefined where no rule can reach a field of this name. */
export function selection(base: string, name: string): string | undefined {
  const escaped = escapeFieldName(name);
  return escaped === undefined ? undefined : `${base}.${escaped}`;
}

/** Strings, comments, and words with the dot before them. */
const TOKEN =
  /[bB]?[rR](?:'''[^]*?'''|"""[^]*?"""|'[^']*'|"[^"]*")|('''|"""|'|")(?:\\[^]|[^\\])*?\1|\/\/.*|(?:\.\??\s*)?\w+/g;

export function usesOldSelf(rule: string): boolean {
  return rule.match(TOKEN)?.includes('oldSelf') ?? false;
}

/** A user's rule about `self`, on one line, as a rule about `subject`. */
export function rebased(rule: string, subject: string): Cel {
  const text = rule.replace(TOKEN, (token) => (token === 'self' ? subject : token.startsWith('//') ? '' : token));
  return { text: /'''|"""/.test(text) ? text.trim() : text.trim().replace(/\s*\n\s*/g, ' '), level: Level.ternary };
}
