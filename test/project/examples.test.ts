// Compiles every ```ts block of the README, the docs and the doc comments. To write one:
//
// - A block is a whole module, with its imports. `declare` what is beside the point.
// - It may import crdgen's subpaths and this repository's dependencies.
// - Each page is a project of its own, with its blocks at the root. A block that begins with a path in a comment, such
//   as `// controllers/a.ts`, is that file, and the page's other blocks can import it. Of two with one path, the first is.
// - If the page has sources under `schemas/` (also `# schemas/a.yaml`) and imports from `generated/`, they are built.
// - A file that the page lacks comes from the tutorial's project, or else from this repository. So the example APIs
//   are always there: `./generated/clients/math.io/v1/index.js`.
// - Code that is meant to be wrong takes `// @ts-expect-error`.
import path from 'node:path';
import ts from 'typescript';
import * as assert from 'uvu/assert';
import { build } from '../../generator/index.js';
import { pagesWithExamples } from '../support/examples.js';
import { repositoryRoot, temporaryProject, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('examples and doc comments');
const TUTORIAL = 'docs/tutorial.md';
const DOCUMENTED_ENTRIES = ['crdgen/runtime', 'crdgen/testing', 'crdgen/validator'];
/** A made-up page that imports those entries and has one mistake, to show that mistakes are found. */
const CANARY = 'canary.md';
const OPTIONS = {
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  module: ts.ModuleKind.NodeNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: ['node'],
  typeRoots: [path.join(repositoryRoot, 'node_modules/@types')],
  strict: true,
  verbatimModuleSyntax: true,
  skipLibCheck: true,
  noEmit: true,
};

/** By page. */
const projects = new Map();
/** The page, first line and path in its project of each example, by its file. */
const examples = new Map();
let program;

async function writeProject(page, blocks) {
  const folder = temporaryProject({ 'crdgen.config.yaml': 'operator: { name: example }\n' });
  projects.set(page, folder);
  const written = new Set();
  const repeats = [];
  const add = (name, { language, text, line }) => {
    writeFiles(folder, { [name]: text });
    if (language === 'ts') examples.set(path.join(folder, name), { page, line, name });
  };
  for (const block of blocks) {
    if (block.language !== 'ts' && !block.file?.startsWith('schemas/')) continue;
    if (block.file && !written.has(block.file)) add(block.file, block);
    else if (block.language === 'ts') repeats.push(block);
    written.add(block.file);
  }

  const hasSources = blocks.some(({ file }) => file?.startsWith('schemas/'));
  if (hasSources && blocks.some(({ text }) => /from '[./]+generated\//.test(text))) {
    const { ok, diagnostics } = await build({ cwd: folder });
    assert.ok(ok, `${page} does not build: ${diagnostics.map(({ message }) => message).join('\n')}`);
  }
  // Only now, so that the build does not take them for sources.
  for (const block of repeats) add(path.join(path.dirname(block.file ?? '.'), `line-${block.line}.ts`), block);
}

function compile(files) {
  const host = ts.createCompilerHost(OPTIONS);
  const cache = ts.createModuleResolutionCache(repositoryRoot, (name) => name, OPTIONS);
  host.resolveModuleNameLiterals = (literals, from, _reference, _options, source) =>
    literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(source, literal, OPTIONS);
      const example = examples.get(from);
      const fallbacks = example ? [projects.get(TUTORIAL), repositoryRoot] : [];
      const results = [from, ...fallbacks.map((folder) => path.join(folder, example.name))].map((importer) =>
        ts.resolveModuleName(literal.text, importer, OPTIONS, host, cache, undefined, mode),
      );
      return results.find(({ resolvedModule }) => resolvedModule) ?? results[0];
    });
  return ts.createProgram(files, OPTIONS, host);
}

function errorsOf(pages) {
  return [...examples]
    .filter(([, { page }]) => pages.includes(page))
    .flatMap(([file, { page, line }]) => {
      const source = program.getSourceFile(file);
      return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map(
        ({ start, messageText }) =>
          `${page}:${line + source.getLineAndCharacterOfPosition(start).line}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
      );
    });
}

const pages = pagesWithExamples();

test.before(async () => {
  for (const [page, blocks] of pages) await writeProject(page, blocks);
  const imports = DOCUMENTED_ENTRIES.map((entry, index) => `import * as entry${index} from '${entry}';\n`).join('');
  await writeProject(CANARY, [{ language: 'ts', line: 1, file: 'entries.ts', text: `${imports}entry0.connect(1);` }]);
  program = compile([...examples.keys()]);
});

test('every example compiles', () => {
  for (const page of [TUTORIAL, 'lib/runtime/controller/define.ts']) assert.ok(pages.has(page), page);
  const errors = errorsOf([...pages.keys()]);
  assert.is(errors.length, 0, errors.join('\n'));
});

test('a wrong example is reported, with its page and line', () => {
  assert.match(errorsOf([CANARY]).join('\n'), /^canary\.md:4: .*ConnectOptions.*$/);
});

test('every export of the runtime, the validator and testing has a doc comment', () => {
  const checker = program.getTypeChecker();
  const { statements } = program.getSourceFile(path.join(projects.get(CANARY), 'entries.ts'));
  for (const { moduleSpecifier } of statements.filter(ts.isImportDeclaration)) {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(moduleSpecifier));
    const bare = exported.filter((symbol) => {
      const declared = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return declared.getDocumentationComment(checker).length === 0;
    });
    assert.ok(exported.length > 0);
    assert.is(bare.length, 0, `${moduleSpecifier.text} does not explain ${bare.map(({ name }) => name).join(', ')}`);
  }
});

test.run();
