import fs from 'node:fs';
import * as assert from 'uvu/assert';
import { CHANGE_CODES } from '../../generator/diff/change.js';
import { suite } from '../support/suite.js';
import { brief, CASES } from './support/cases.js';
import { CRD_CASES } from './support/crd-cases.js';
import { changesBetween, crdWith, integer, object, rules, text } from './support/crds.js';

const test = suite('diff: classes');

for (const [title, old, next, ...wanted] of CASES) {
  test(title, () => assert.equal(changesBetween(crdWith(old), crdWith(next)).map(brief), wanted));
}
for (const [title, old, next, ...wanted] of CRD_CASES) {
  test(title, () => assert.equal(changesBetween(old, next).map(brief), wanted));
}

test('a witness has nothing that it does not need', () => {
  const fields = { needed: text, defaulted: { ...text, default: 'a' }, other: text, size: integer };
  const old = object(fields, { required: ['needed', 'defaulted'] });
  const [{ witness }] = changesBetween(
    crdWith(old),
    crdWith({ ...old, ...rules('!has(self.size) || self.size != 12') }),
  );
  assert.equal(witness, {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'widget-witness' },
    spec: { needed: 'example', size: 12 },
  });
});

test("an update's witness comes with the object that it replaces", () => {
  const old = object({ a: text, b: text });
  const [change] = changesBetween(crdWith(old), crdWith({ ...old, ...rules('!has(oldSelf.b) || has(self.b)') }));
  assert.equal([change.witnessOld.spec, change.witness.spec, change.effect], [{ b: 'example' }, {}, 'refused']);
});

test("one change's break is not blamed on another", () => {
  const next = object(
    { a: text, b: text },
    { required: ['b'], ...rules('!has(self.a) || self.a.lowerAscii().size() >= 0') },
  );
  const changes = changesBetween(crdWith(object({ a: text })), crdWith(next));
  assert.equal(changes.map(brief), ['breaking! required-added spec.b', 'risky rule-added spec']);
});

test('the docs list every code', () => {
  const page = fs.readFileSync(new URL('../../docs/reference/codes.md', import.meta.url), 'utf8');
  assert.equal(
    CHANGE_CODES.filter((code) => !page.includes(`\`${code}\``)),
    [],
  );
});

test.run();
