import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const folder = (names, message) => ({ regex: `^(\\.\\./)+(${names})/`, message });
const compiler = { regex: '^typescript$', message: 'Only the readers of TypeScript load the compiler.' };
const nodeModules = { regex: '^node:(?!buffer$|util$)', message: 'This folder does no I/O.' };
const ownSubpaths = { regex: '^crdgen(/|$)', message: 'Inside the package, import by relative path.' };
const noGenerator = folder('generator', 'What users ship never imports the generator.');
const noCli = folder('cli', 'Stages return diagnostics; only cli/ prints.');
const noSources = folder('sources', 'Only the pipeline reads sources; later stages work on the model.');
const privatePaths = folder('generator|lib', 'Import a public crdgen subpath.');

const forbidImports = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  globalIgnores(['dist', 'lib/k8s', 'test/**/golden', 'test/**/fixtures', '**/node_modules']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-undef': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['{generator,lib,examples,scripts}/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  { files: ['{generator,lib}/**'], ignores: ['generator/cli/**'], rules: { 'no-console': 'error' } },
  forbidImports(['lib/**'], noGenerator, ownSubpaths, compiler),
  forbidImports(
    ['lib/runtime/**'],
    noGenerator,
    folder('testing', 'Operators ship no test tools.'),
    ownSubpaths,
    compiler,
  ),
  forbidImports(
    ['lib/validator/**'],
    folder('generator|runtime|testing', 'The validator imports only core and the schemas of built-in kinds.'),
    nodeModules,
    ownSubpaths,
    compiler,
  ),
  forbidImports(
    ['lib/core/**'],
    { regex: '^\\.\\./', message: 'Core imports no other folder.' },
    nodeModules,
    ownSubpaths,
    compiler,
  ),
  forbidImports(['generator/**'], noCli, ownSubpaths, compiler),
  forbidImports(['generator/cli/**'], ownSubpaths, compiler),
  forbidImports(['generator/{model,lower,check,emit,output,diff}/**'], noCli, noSources, ownSubpaths, compiler),
  forbidImports(['generator/sources/{typescript,controllers}/**'], noCli, ownSubpaths),
  forbidImports(['{generated,examples,webhooks,schemas}/**'], privatePaths, compiler),
  {
    ...forbidImports(['test/**'], { regex: '^uvu$', message: 'Use test/support/suite.ts, which counts the tests.' }),
    ignores: ['test/support/suite.ts'],
  },
  {
    files: ['test/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "CallExpression[callee.property.name='throws'] > :matches(Literal[raw=/^['\"]/], TemplateLiteral).arguments:nth-child(2)",
          message: 'uvu takes a string here as the failure message and checks nothing. Pass a RegExp.',
        },
      ],
    },
  },
);
