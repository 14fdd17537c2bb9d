import { emitSamples } from '../../generator/emit/samples.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { freeForm, integer, list, map, object, rules, text } from '../diff/support/crds.js';

export function samplesOf(crd, { ours = true, outputs = {} as any } = {}) {
  const locate = (path) => ({ file: path.join('/'), line: 1, column: 1 });
  const { files, diagnostics = [] } = emitSamples({ crd, ours, locate }, { outputs });
  return { files, diagnostics, objects: files.map(({ text }): any => parseDocuments(text, 'sample.yaml')[0].value) };
}

const all = (properties, rest = {}) => object(properties, { required: Object.keys(properties), ...rest });
const FORMATS = 'byte cidr date date-time duration email hostname ipv4 ipv6 isbn mac uri uuid4 k8s-short-name';
const short = { ...text, maxLength: 30 };

/** Schemas that no guess meets. */
export const DEMANDING: Record<string, object> = {
  patterns: all({
    digest: { ...text, pattern: '^sha256:[a-f0-9]{64}$' },
    long: { ...text, pattern: '^([A-Z][a-z]-)+$', minLength: 10, maxLength: 12 },
    both: { ...text, allOf: [{ pattern: '\\bx\\b' }, { pattern: '^\\p{Greek}' }] },
    yamlWord: { ...text, pattern: '^(on|no)$' },
  }),
  formats: all(Object.fromEntries(FORMATS.split(' ').map((format) => [format, { ...text, format }]))),
  numbers: all({
    step: { ...integer, minimum: 101, maximum: 120, multipleOf: 7 },
    narrow: { type: 'number', minimum: 0, maximum: 0.01, exclusiveMinimum: true, exclusiveMaximum: true },
    negative: { ...integer, maximum: -40, exclusiveMaximum: true },
    share: { 'x-kubernetes-int-or-string': true, ...rules("type(self) == string && self.endsWith('%')") },
  }),
  uniqueLists: all({
    set: list({ ...text, pattern: '^[A-Z]{2}$' }, { minItems: 30, 'x-kubernetes-list-type': 'set' }),
    keyed: list(all({ on: { type: 'boolean' }, mode: { ...text, enum: ['a', 'b'] } }), {
      minItems: 4,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['on', 'mode'],
    }),
    byRule: list(integer, { minItems: 3, maxItems: 5, ...rules('self.all(a, self.exists_one(b, a == b))') }),
  }),
  maps: all({
    several: map(integer, { minProperties: 3 }),
    named: map(short, { maxProperties: 5, ...rules("'owner' in self") }),
    prefixed: map(short, { minProperties: 1, maxProperties: 5, ...rules("self.all(k, k.startsWith('x-'))") }),
  }),
  unions: all({
    one: object({ a: text, b: text, c: text }, { oneOf: ['a', 'b', 'c'].map((name) => ({ required: [name] })) }),
    two: object({ a: text, b: text, c: text }, { anyOf: [{ required: ['b', 'c'] }], not: { required: ['a'] } }),
    address: { ...text, anyOf: [{ format: 'ipv6' }, { format: 'mac' }] },
  }),
  rules: all({
    tagged: object(
      { type: { ...text, enum: ['Disk', 'Cloud'] }, disk: all({ path: text }), cloud: all({ region: text }) },
      {
        required: ['type'],
        ...rules("has(self.disk) == (self.type == 'Disk')", "has(self.cloud) == (self.type == 'Cloud')"),
      },
    ),
    range: all({ low: integer, high: integer }, rules('self.low + 1 < self.high', 'self.low >= 10')),
    together: object({ a: text, b: text }, rules('has(self.a) && has(self.b) && self.a != self.b')),
    name: { ...short, ...rules("self.startsWith('team-') && self.endsWith('.io')") },
    wait: { ...short, ...rules("duration(self) >= duration('5m')") },
    contains: list(short, { maxItems: 4, ...rules("self.exists(x, x == 'admin')") }),
    sum: list(all({ weight: integer }), { maxItems: 4, ...rules('self.map(x, x.weight).sum() == 100') }),
  }),
  anything: all({
    value: freeForm,
    manifest: { type: 'object', ...freeForm, 'x-kubernetes-embedded-resource': true },
    ['__proto__']: text,
  }),
};
