import * as assert from 'uvu/assert';
import { githubReport, jsonReport, textReport } from '../../generator/cli/diff.js';
import { diff } from '../../generator/diff/index.js';
import { markdownReport } from '../../generator/diff/report/markdown.js';
import { toYaml } from '../../generator/emit/yaml.js';
import { assertGolden } from '../support/golden.js';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { changesBetween, crdOf, crdWith, integer, list, object, rules, text, version, widget } from './support/crds.js';

process.env.NO_COLOR = '1';
const test = suite('diff: reports');

const inTwoVersions = (spec) => toYaml(crdOf([version('v1', spec), version('v1beta1', spec, { storage: false })]));
const resultOf = (old, next) => ({
  changes: changesBetween(crdWith(old), crdWith(next)),
  clients: { release: 'patch' as const, reasons: [] },
  diagnostics: [],
  failed: true,
});

test('each format', async () => {
  const old = { owner: text, tags: list(text), size: { ...integer, default: 1 }, legacy: text };
  const next = {
    owner: { ...text, description: 'Who owns it.', ...rules('self == oldSelf') },
    tags: list(text, { maxItems: 20, description: 'For searching.' }),
    size: { ...integer, default: 2 },
    colour: text,
    shape: text,
  };
  const accept = [{ crd: 'widgets.example.com', code: 'field-removed', reason: 'Never read.' }];
  const cwd = temporaryFolder({
    'old.yaml': inTwoVersions(object(old)),
    'new.yaml': inTwoVersions(object(next)),
    'live.yaml': toYaml(widget({ legacy: 'yes' })),
    'crdgen.config.yaml': toYaml({ diff: { accept } }),
  });
  const home = process.cwd();
  process.chdir(cwd);
  const result = await diff({ old: 'old.yaml', new: 'new.yaml', resources: ['live.yaml'] });
  const reports = {
    text: textReport(result),
    github: githubReport(result),
    markdown: markdownReport(result),
    json: jsonReport(result),
  };
  process.chdir(home);
  for (const [format, report] of Object.entries(reports))
    assertGolden(new URL(`golden/report-${format}.txt`, import.meta.url), report);
});

test('a comment stays under what GitHub takes, and still names every break that fits', () => {
  const fields = Object.fromEntries(Array.from({ length: 900 }, (_, i) => [`aRatherLongFieldName${i}`, text]));
  const report = markdownReport(resultOf(object(fields), object({ other: text })));
  assert.ok(Buffer.byteLength(report) < 65_536 && report.length > 30_000, String(report.length));
  assert.match(report, /^## CRD changes\n\n\*\*900 breaking and 1 safe changes in 1 CRD/);
  assert.match(report, /_\d+ more did not fit/);
  assert.is(report.split('<details>').length, report.split('</details>').length);
});

test("a CRD's text stays text", () => {
  const hostile = '</details>\n::error::@team ```\x1b[2J';
  const result = resultOf(
    object({ [hostile]: { ...text, enum: [hostile, 'a'] } }),
    object({ [hostile]: { ...text, enum: ['a'] } }),
  );
  assert.equal(
    githubReport(result)
      .split('\n')
      .filter((line) => line.trimStart().startsWith('::')).length,
    1,
  );
  assert.not(textReport(result).includes('\x1b'));
  assert.not.match(textReport(result), /^\s*::/m);
  const outsideCode = markdownReport(result).replace(/(`+)[^`][^]*?(?<!`)\1(?!`)/g, '');
  assert.not.match(outsideCode, /@team/);
  assert.is(outsideCode.split('<details>').length, outsideCode.split('</details>').length);
});

test('JSON has a large integer exactly', () => {
  const result = resultOf(object({ a: integer }), object({ a: { ...integer, maximum: 2 ** 60 } }));
  assert.match(jsonReport(result), '"a":1152921504606846977');
});

test.run();
