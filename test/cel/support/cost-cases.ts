// Rules with the estimate that the server gives each. server.test.ts holds these figures to it.
import type { Schema } from '../../../lib/validator/crd.js';
import { integer, list, map, object, probeSchema, text } from './probe.js';

const unbounded = (items: Schema): Schema => ({ type: 'array', items });
const requiring = object(
  { né: integer(), b: { type: 'boolean', default: true }, at: { type: 'string', format: 'date-time' } },
  { required: ['né', 'b', 'at'] },
);
const resource = (properties: Record<string, Schema>) => object(properties, { 'x-kubernetes-embedded-resource': true });
const ownMetadata = object({ name: text(10), generateName: text(10) });

const onProbe = (...cases: [string, number][]) =>
  cases.map(([rule, cost]): [Schema, string, number] => [probeSchema, rule, cost]);

export const costCases: [Schema, string, number][] = [
  ...onProbe(
    ['self.count == 1', 2],
    ['has(self.inner.size)', 2],
    ["self.name.matches('^[a-z]+$')", 28],
    ["matches(self.name, '^[a-z]+$')", 3],
    ['self.mode.contains(self.mode)', 8],
    ["self.share.contains('%')", 10],
    ['self.blob == self.blob', 8],
    ['self.at == self.day', 6],
    ["self.__namespace__.contains('a')", 14],
    ['self.labels.all(k, k.contains(k))', 28],
    ['self.labels.all(k, v, k.contains(v))', 28],
    ['self.inner.tags.all(k, v, k.contains(v))', 1747],
    ['self.routes.all(r, r.paths.all(p, true))', 102],
    ["self.routes.all(r, r.paths.all(p, r.host != ''))", 3021],
    ['self.numbers.exists_one(n, n > 1)', 28],
    ['self.numbers.filter(n, n > 1).size() == 1', 105],
    ["['a', 'a longer text'].all(s, s.contains(s))", 21],
    ["self.words.join(', ').contains('a')", 62],
    ['isQuantity(self.long) && isIP(self.long) && isSemver(self.long) && isURL(self.long)', 117],
    ['format.uri().validate(self.name).hasValue()', 388],
    ["dyn(self).fieldSelector('a=b').check('get').allowed()", 350114],
  ),
  [unbounded(integer()), '1 in self', 1572864],
  [unbounded(requiring), 'self.all(x, true)', 248348],
  [{ type: 'object', additionalProperties: text() }, 'self.all(k, true)', 1179647],
  [{ type: 'string' }, "self.contains('a')", 314574],
  [{ 'x-kubernetes-int-or-string': true }, "self.contains('a')", 314574],
  [list(text(), 500), "['a'].all(s, s.contains('a'))", 65],
  [map(list(integer(), 9)), 'self.all(k, 1 in self[k])', 77],
  [resource({ kind: text(10) }), "self.kind.contains('a')", 314575],
  [resource({ apiVersion: text(10), kind: text(10), metadata: ownMetadata }), "self.kind.contains('a')", 6],
];
