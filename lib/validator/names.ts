// Kubernetes' kinds of name. Each function says what is wrong with a name, as the end of a sentence, or nothing.
import { Buffer } from 'node:buffer';

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const SUBDOMAIN = /^[a-z0-9]+(?:(?:\.|-+)[a-z0-9]+)*$/;
const WORD = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/;
const MAX_LABEL_LENGTH = 63;
const MAX_SUBDOMAIN_LENGTH = 253;
const ENDS = 'and start and end with a letter or digit';

export type NameCheck = (name: string) => string | undefined;

function lengthProblem(name: string, limit: number): string | undefined {
  return name.length > limit ? `must have at most ${limit} characters` : undefined;
}

export function dnsLabelProblem(name: string): string | undefined {
  if (!LABEL.test(name)) return `must have only lower-case letters, digits and "-", ${ENDS}`;
  return lengthProblem(name, MAX_LABEL_LENGTH);
}

export function dns1035LabelProblem(name: string): string | undefined {
  return dnsLabelProblem(name) ?? (/^\d/.test(name) ? 'must start with a letter' : undefined);
}

export function kindProblem(kind: string): string | undefined {
  return dns1035LabelProblem(kind.toLowerCase())?.replace('lower-case ', '');
}

export function dnsSubdomainProblem(name: string): string | undefined {
  if (SUBDOMAIN.test(name)) return lengthProblem(name, MAX_SUBDOMAIN_LENGTH);
  return `must have only lower-case letters, digits, "-" and ".", ${ENDS}, also between dots`;
}

export function labelValueProblem(value: string): string | undefined {
  if (value !== '' && !WORD.test(value)) return `must have only letters, digits, "-", "_" and ".", ${ENDS}`;
  return lengthProblem(value, MAX_LABEL_LENGTH);
}

/** A name with an optional domain before a slash, as the keys of labels have. */
export function qualifiedNameProblem(name: string): string | undefined {
  if (name !== '' && !name.includes('/')) return labelValueProblem(name);
  const parts = name.split('/');
  if (parts.length > 2) return 'must have at most one "/"';
  const last = parts.at(-1)!;
  if (last === '') return 'must not be empty, or end with "/"';
  const prefixProblem = parts.length === 2 ? dnsSubdomainProblem(parts[0]!) : undefined;
  return prefixProblem ? `has a prefix that ${prefixProblem}` : labelValueProblem(last);
}

/** A name that only has to fit in a URL's path. */
export function pathSegmentProblem(name: string): string | undefined {
  if (name === '.' || name === '..') return 'must not be "." or ".."';
  return /[/%]/.test(name) ? 'must not contain "/" or "%"' : undefined;
}

/** The server lets a prefix end in a dash by putting one letter in place of its last two bytes. */
export function prefixAsName(prefix: string): string {
  return prefix.length > 1 && prefix.endsWith('-') ? `${Buffer.from(prefix).subarray(0, -2).toString()}a` : prefix;
}
