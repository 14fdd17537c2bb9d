import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { readFiles, temporaryProject } from '../support/project.js';
import { suite } from '../support/suite.js';
import { exportedTypes } from './support.js';

const test = suite('generated types of a TypeScript source');

const SOURCE = `
import type { PodTemplateSpec } from 'crdgen/k8s/core/v1';

/** @maxDepth 2 */
type Expression = { op: 'value'; value: string } | { op: 'not'; of: Expression };
/** @maxDepth 2 */
interface Team { members?: Member[] }
interface Member { name: string; leads?: Team }

/** @crd example.com/v1 */
export interface Thing {
  spec: { when?: Expression; team?: Team; owner?: Member; template?: PodTemplateSpec };
}`;

test.before(async (context) => {
  const cwd = temporaryProject({ 'schemas/thing.ts': SOURCE });
  context.diagnostics = (await build({ cwd })).diagnostics;
  context.text = readFiles(path.join(cwd, 'generated/clients/example.com/v1'))['thing.client.ts'];
});

test('each type of the source is declared once, wherever its recursion is entered', ({ diagnostics, text }) => {
  assert.equal(diagnostics, []);
  assert.equal(
    exportedTypes(text).filter((name) => !/^Thing[A-Za-z]*$/.test(name)),
    ['Expression', 'Expression_Value', 'Expression_Not', 'Team', 'Member'],
  );
  assert.match(text, '  of: Expression;');
  assert.match(text, '  owner?: Member;');
});

test('a built-in type is imported', ({ text }) => {
  assert.match(text, '  template?: coreV1.PodTemplateSpec;');
});

test.run();
