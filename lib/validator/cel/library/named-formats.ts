// `format.dns1123Label().validate(text)` and its kin. Rules can read the messages, so they are the server's.
import { Buffer } from 'node:buffer';
import { prefixAsName } from '../../names.js';
import { formatTest } from '../../formats/index.js';
import { listOf, namedType, optionalOf, STRING } from '../types.js';
import { regexCost, scanCost } from './size.js';
import { ArrayList } from '../values/collections.js';
import { Optional, sizeOf } from '../values/values.js';
import { KubernetesValue } from './kubernetes-value.js';
import { type Costs, func, method, type Overload } from './overload.js';
import { quoteForGo } from './string-format.js';

const FORMAT = namedType('object', 'kubernetes.NamedFormat');

type Check = (text: string) => string[];

class NamedFormat extends KubernetesValue {
  constructor(
    readonly check: Check,
    /** The length of a pattern that would cost as much. */
    readonly patternSize: number,
  ) {
    super(FORMAT);
  }

  protected sameAs(other: this): boolean {
    return this === other;
  }
}

function atMost(limit: number, unit: string): Check {
  return (text) => (Buffer.byteLength(text) > limit ? [`must be no more than ${limit} ${unit}`] : []);
}

function matching(pattern: string, rule: string, examples: string[]): Check {
  const regex = new RegExp(`^(?:${pattern})$`);
  const shown = examples.map((example) => `'${example}', `).join(' or ');
  return (text) => (regex.test(text) ? [] : [`${rule} (e.g. ${shown}regex used for validation is '${pattern}')`]);
}

function all(...checks: Check[]): Check {
  return (text) => checks.flatMap((check) => check(text));
}

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const WORD = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const LOWER_CASE = 'must consist of lower case alphanumeric characters';
const ENDS = 'must start and end with an alphanumeric character';
const WORD_RULE = `consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`;

const subdomainSyntax = matching(
  `${LABEL}(\\.${LABEL})*`,
  `a lowercase RFC 1123 subdomain ${LOWER_CASE}, '-' or '.', and ${ENDS}`,
  ['example.com'],
);
const labelSyntax = matching(LABEL, `a lowercase RFC 1123 label ${LOWER_CASE} or '-', and ${ENDS}`, [
  'my-name',
  '123-abc',
]);
const wordSyntax = matching(WORD, `must ${WORD_RULE}`, ['MyName', 'my.name', '123-abc']);

const subdomain = all(atMost(253, 'characters'), subdomainSyntax);
const label = all(atMost(63, 'characters'), (text) => {
  return text.includes('.') && subdomainSyntax(text).length === 0 ? ['must not contain dots'] : labelSyntax(text);
});
const dns1035Label = all(
  atMost(63, 'characters'),
  matching(
    '[a-z]([-a-z0-9]*[a-z0-9])?',
    `a DNS-1035 label ${LOWER_CASE} or '-', start with an alphabetic character, and end with an alphanumeric character`,
    ['my-name', 'abc-123'],
  ),
);
const labelValue = all(
  atMost(63, 'characters'),
  matching(`(${WORD})?`, `a valid label must be an empty string or ${WORD_RULE}`, ['MyValue', 'my_value', '12345']),
);

function qualifiedName(text: string): string[] {
  const parts = text.split('/');
  if (parts.length > 2) {
    const prefixRule = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
    return [`a qualified name ${wordSyntax('')[0]} ${prefixRule}`];
  }
  const [name, prefix] = parts.reverse() as [string, string?];
  const EMPTY = ['must be non-empty'];
  const ofPrefix = prefix === undefined ? [] : prefix === '' ? EMPTY : subdomain(prefix);
  const ofName = [...(name === '' ? EMPTY : atMost(63, 'characters')(name)), ...wordSyntax(name)];
  return [...ofPrefix.map((fault) => `prefix part ${fault}`), ...ofName.map((fault) => `name part ${fault}`)];
}

/** For a `generateName`. The server replaces a final dash, and the byte before it, with a letter. */
function asPrefix(check: Check): Check {
  return (text) => check(prefixAsName(text));
}

function schemaFormat(name: string, message: (text: string) => string): Check {
  return (text) => (formatTest(name)!(text) ? [] : [message(text)]);
}

const uri = schemaFormat(
  'uri',
  (text) => `parse ${quoteForGo(text)}: ${text ? 'invalid URI for request' : 'empty url'}`,
);

const FORMATS = new Map([
  ['dns1123Label', new NamedFormat(label, 30)],
  ['dns1123Subdomain', new NamedFormat(subdomain, 60)],
  ['dns1035Label', new NamedFormat(dns1035Label, 30)],
  ['qualifiedName', new NamedFormat(qualifiedName, 60)],
  ['dns1123LabelPrefix', new NamedFormat(asPrefix(label), 30)],
  ['dns1123SubdomainPrefix', new NamedFormat(asPrefix(subdomain), 60)],
  ['dns1035LabelPrefix', new NamedFormat(asPrefix(dns1035Label), 30)],
  ['labelValue', new NamedFormat(labelValue, 40)],
  ['uri', new NamedFormat(uri, 1103)],
  [
    'uuid',
    new NamedFormat(
      schemaFormat('uuid', () => 'does not match the UUID format'),
      70,
    ),
  ],
  [
    'byte',
    new NamedFormat(
      schemaFormat('byte', () => 'invalid base64'),
      84,
    ),
  ],
  [
    'date',
    new NamedFormat(
      schemaFormat('date', () => 'invalid date'),
      71,
    ),
  ],
  [
    'datetime',
    new NamedFormat(
      schemaFormat('datetime', () => 'invalid datetime'),
      71,
    ),
  ],
]);

const VALIDATING: Costs = {
  estimate: (_format, text) => ({ cost: 32 * scanCost(text.max) }),
  actual: (format, text) => (format instanceof NamedFormat ? regexCost(sizeOf(text), format.patternSize) : 1),
};

function validate(format: NamedFormat, text: string): Optional {
  const faults = format.check(text);
  return faults.length === 0 ? Optional.NONE : new Optional(new ArrayList(faults));
}

export const namedFormats: Overload[] = [
  ...[...FORMATS].map(([name, format]) => func(`format.${name}`, [], FORMAT, () => format)),
  func('format.named', [STRING], optionalOf(FORMAT), (name: string) => new Optional(FORMATS.get(name))),
  method('validate', [FORMAT, STRING], optionalOf(listOf(STRING)), validate, VALIDATING),
];
