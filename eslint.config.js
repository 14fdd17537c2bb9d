import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const folder = (names, message) => ({ regex: `^(\\.\\./)+(${names})/`, message });
const compiler = { regex: '^typescript$', message: 'Only the readers of TypeScript load the compiler.' };
const nodeModules = { regex: '^node:(?!buffer$|util$)', message: 'This folder does no I/O.' };
const ownSubpaths = { regex: '^crdgen(/|$)', message: 'Inside the package, import by relative path.' };
const httpAsModule = {
  regex: '^node:http$',
  allowTypeImports: true,
  message: 'Use node-http.ts, which leaves undici unloaded.',
};
const noCli = folder('cli', 'Stages return diagnostics; only cli/ prints.');
const privatePaths = folder('generator|lib', 'Import a public crdgen subpath.');

const forbidImports = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

// The directions of imports. test/build/imports.test.ts keeps out circles.
const LIB = ['generator', 'core', 'schema', 'k8s', 'validator', 'runtime', 'testing', 'packed'];
const STAGES = ['cli', 'pipeline', 'sources', 'model', 'lower', 'check', 'emit', 'output', 'diff'];

const onlyOf = (all, own, allowed) =>
  folder(
    all.filter((name) => name !== own && !allowed.includes(name)).join('|'),
    `Of ${all.join(', ')}, ${own}/ may import ${allowed.join(', ') || 'none'}.`,
  );
const shipped = (name, allowed, ...more) =>
  forbidImports([`lib/${name}/**`], onlyOf(LIB, name, allowed), ownSubpaths, compiler, ...more);
const stage = (name, allowed, ...more) =>
  forbidImports([`generator/${name}/**`], onlyOf(STAGES, name, allowed), ownSubpaths, ...more);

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
  shipped('core', [], nodeModules),
  shipped('schema', ['core'], nodeModules),
  shipped('kinds', ['core', 'schema'], nodeModules),
  shipped('packed', ['validator', 'runtime']),
  // Its `schema` is a folder of its own.
  shipped('validator', ['core', 'k8s', 'schema'], nodeModules),
  shipped('runtime', ['core', 'schema', 'validator'], httpAsModule),
  shipped('testing', ['core', 'schema', 'validator', 'runtime', 'k8s']),
  forbidImports(['generator/**'], noCli, ownSubpaths, compiler),
  forbidImports(['generator/cli/**'], ownSubpaths, compiler),
  stage('model', [], compiler),
  stage('check', ['model'], compiler),
  stage('lower', ['model', 'check'], compiler),
  stage('emit', ['model'], compiler),
  stage('output', ['model'], compiler),
  stage('diff', ['model', 'emit', 'pipeline'], compiler),
  stage('sources', ['model', 'sources'], compiler),
  stage('sources/typescript', ['model', 'sources']),
  stage('sources/controllers', ['model', 'sources'], {
    regex: '^\\.\\./(?!\\.\\./|typescript/(compiler|resolver)\\.js$)',
    message: 'Controllers share only the compiler and the resolver with the readers of schemas.',
  }),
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
