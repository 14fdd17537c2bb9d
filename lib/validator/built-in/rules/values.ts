// Rules for the kinds of value that many types share.
import type * as meta from '../../../k8s/meta/v1.js';
import { getOwn } from '../../../core/json.js';
import { isCidr, isDottedIp, isIpv6 } from '../../formats/addresses.js';
import { checkAnnotations, checkLabels } from '../../metadata.js';
import {
  dnsLabelProblem,
  dnsSubdomainProblem,
  labelValueProblem,
  pathSegmentProblem,
  qualifiedNameProblem,
} from '../../names.js';
import { compareAmounts, type Amount } from '../quantities.js';
import {
  all,
  atLeast,
  between,
  each,
  fields,
  must,
  needs,
  oneOf,
  refuse,
  spelled,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';

export const dnsLabel = spelled(dnsLabelProblem);
export const subdomain = spelled(dnsSubdomainProblem);
export const qualifiedName = spelled(qualifiedNameProblem);
export const labelValue = spelled(labelValueProblem);
export const pathSegment = spelled(pathSegmentProblem);
export const driverName = all<string>(
  must('have at most 63 characters', /^.{0,63}$/s),
  spelled((name) => dnsSubdomainProblem(name.toLowerCase())),
);
export const domainPath = must('be a domain and a path, such as "example.com/name"', (text) => {
  const [, domain = ''] = /^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  return !dnsSubdomainProblem(domain);
});

export const finalizer = must(
  'have a domain, as in "example.com/name"',
  /\/|^(?:kubernetes|orphan|foregroundDeletion)$/,
);

export const notNegative = atLeast(0);
export const positive = atLeast(1);
export const portNumber = between(1, 65535);
export const portName = must(
  'be a port name: at most 15 lower-case letters, digits and single inner "-", with a letter among them',
  /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(?:-[a-z\d]+)*$/,
);
export const portOrName: Rule<number | string> = (port, place) =>
  typeof port === 'string' ? portName(port, place) : portNumber(port, place);
export const protocol = oneOf('TCP', 'UDP', 'SCTP');

export const isIp = (text: string): boolean => isDottedIp(text) || isIpv6(text, 'padded');
export const ip = must('be an IP address', isIp);
export const cidr = must('be a range of addresses, such as "10.0.0.0/8"', isCidr);

export const noBacksteps = must('not contain ".."', (path) => !path.split('/').includes('..'));
export const relativePath = all<string>(must('be a relative path', /^(?!\/)/), noBacksteps);
export const dataKey = must(
  'have 1 to 253 letters, digits, "-", "_" and ".", and be neither "." nor start with ".."',
  /^(?!\.$|\.\.)[-.\w]{1,253}$/,
);

export const amount: Rule<Amount> = refuse(undefined, 'must not be negative', (value) => compareAmounts(value, 0) < 0);
export const positiveAmount: Rule<Amount> = refuse(
  undefined,
  'must be above zero',
  (value) => compareAmounts(value, 0) <= 0,
);

const percentage = must('be a whole number, or a percentage such as "25%"', /^\d+%$/);
export const countOrPercent: Rule<number | string> = (value, place) =>
  typeof value === 'string' ? percentage(value, place) : notNegative(value, place);
export const countOrShare = all<number | string>(
  countOrPercent,
  refuse(undefined, 'must not be above 100%', (value) => typeof value === 'string' && parseInt(value) > 100),
);

export const labels: Rule<Record<string, string>> = (map, { request, path }) => {
  for (const error of checkLabels(map, path)) request.errors.push(error);
};
export const annotations: Rule<Record<string, string>> = (map, { request, path }) => {
  for (const error of checkAnnotations(map, path)) request.errors.push(error);
};

/** The number of values that the operator of a selector takes. */
export const operands = all<{ operator: string; values?: string[] }>(
  when(({ operator }) => operator === 'In' || operator === 'NotIn', needs('values')),
  when(({ operator }) => operator === 'Exists' || operator === 'DoesNotExist', without('for this operator', 'values')),
);

export function selects(
  { matchLabels = {}, matchExpressions = [] }: meta.LabelSelector,
  given: Record<string, string> = {},
): boolean {
  const holds = ({ key, operator, values = [] }: meta.LabelSelectorRequirement): boolean => {
    const value = getOwn(given, key);
    const isFound = value !== undefined && (!operator?.endsWith('In') || values.includes(value));
    return isFound === (operator === 'In' || operator === 'Exists');
  };
  return (
    Object.entries(matchLabels).every(([key, value]) => getOwn(given, key) === value) && matchExpressions.every(holds)
  );
}

export const SELECTORS: Table = {
  LabelSelector: fields<meta.LabelSelector>({ matchLabels: labels }),
  LabelSelectorRequirement: all<meta.LabelSelectorRequirement>(
    needs('key', 'operator'),
    fields({ key: qualifiedName, operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist'), values: each(labelValue) }),
    operands,
  ),
};
