// Checks the package as users get it: from `npm pack` and from a git URL, beside TypeScript 7, and with attw.
// It packs what is committed, and needs git and the npm registry. `npm run check-package` uses this Node;
// `npm run check-package -- 20 22 24` gets those majors through micromamba.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const NODE_MAJORS = process.argv.slice(2);
const SOURCE = `import type { PodTemplateSpec } from 'crdgen/k8s/core/v1';
import type { Integer } from 'crdgen/schema';

/** @crd example.com/v1 */
export interface Worker {
  spec: {
    /** @minimum 1 */
    replicas: Integer;
    template?: PodTemplateSpec;
  };
}
`;
// Each line fails to compile if the module's types have become `any`.
const TYPE_CHECKS = `import { build } from 'crdgen';
import { Pod } from 'crdgen/k8s/core/v1';
import { connect } from 'crdgen/runtime';
import type { Integer } from 'crdgen/schema';
import { startControlPlane } from 'crdgen/testing';
import { createValidator } from 'crdgen/validator';

// @ts-expect-error
export const wrong: Integer = 'one';
// @ts-expect-error
export const a: number = build;
// @ts-expect-error
export const b: number = Pod;
// @ts-expect-error
export const c: number = connect;
// @ts-expect-error
export const d: number = startControlPlane;
// @ts-expect-error
export const e: number = createValidator;
`;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-package-'));

function run(cwd: string, [program = '', ...args]: string[], bin?: string): string {
  const PATH = [bin, process.env.PATH].filter(Boolean).join(path.delimiter);
  const env = { ...process.env, PATH, KUBECONFIG: os.devNull, npm_config_audit: 'false', npm_config_fund: 'false' };
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (status === 0) return stdout.trim();
  throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? `\n${stdout}${stderr}`}`);
}

function folderWith(name: string, files: Record<string, string> = {}): string {
  const folder = path.join(scratch, name);
  fs.mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  return folder;
}

function installNode(major: string): string {
  const prefix = path.join(scratch, `node-${major}`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run(scratch, ['micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, `nodejs=${major}`]);
  return path.join(prefix, 'bin');
}

/** From the checkout, so that a module that the package leaves out is noticed. */
function subpaths(checkout: string): string[] {
  const { exports } = JSON.parse(fs.readFileSync(path.join(checkout, 'package.json'), 'utf8')) as { exports: object };
  const builtIn = fs
    .readdirSync(path.join(checkout, 'lib/k8s'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\/v\w+\.ts$/.test(file))
    .map((file) => `./k8s/${file.replace(/\.ts$/, '')}`);
  const named = Object.entries(exports).flatMap(([subpath, target]) =>
    target && !/\*|\.json$/.test(subpath) ? subpath : [],
  );
  return [...named, ...builtIn].map((subpath) => path.posix.join('crdgen', subpath));
}

function checkInstall(name: string, specifier: string, bin: string, modules: string[]): string {
  const imports = modules.map((module, index) => `export * as module${index} from '${module}';\n`).join('');
  const compilerOptions = { module: 'nodenext', target: 'es2023', types: ['node'], strict: true, noEmit: true };
  const project = folderWith(name, {
    'package.json': '{"type": "module"}',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'schemas/worker.ts': SOURCE,
    'imports.ts': imports,
    'imports.mjs': imports,
    'types.ts': TYPE_CHECKS,
  });
  const inProject = (...command: string[]): string => run(project, command, bin);

  inProject('npm', 'install', specifier, 'typescript@7', '@types/node@20');
  inProject('npx', '--no', 'crdgen', 'build');
  const crd = fs.readFileSync(path.join(project, 'generated/crds/example.com_workers.yaml'), 'utf8');
  if (!crd.includes('minimum: 1') || !crd.includes('containers:')) throw new Error('The CRD lacks its fields.');
  inProject('node', 'imports.mjs');
  const compiler = inProject('npx', '--no', '--', 'tsc', '--version');
  if (!compiler.startsWith('Version 7.')) throw new Error(`The project's own compiler is ${compiler}.`);
  inProject('npx', '--no', 'tsc');

  inProject('npx', '--no', 'crdgen', 'init', path.join(scratch, `${name}-operator`), '-p', 'demo');
  const created = fs.readFileSync(path.join(scratch, `${name}-operator/package.json`), 'utf8');
  const expected = specifier.startsWith('git+') ? '"crdgen": "git+file:' : '"crdgen": "file:vendor/';
  if (!created.includes(expected)) throw new Error(`init does not depend on crdgen as it was installed:\n${created}`);
  return `Node ${inProject('node', '--version')}, TypeScript ${compiler.slice('Version '.length)}`;
}

try {
  const checkout = path.join(scratch, 'checkout');
  run('.', ['git', 'clone', '--quiet', '.', checkout]);
  run(checkout, ['npm', 'ci', '--ignore-scripts']);
  const tarball = path.join(
    scratch,
    run(checkout, ['npm', 'pack', '--silent', '--pack-destination', scratch]).split('\n').at(-1)!,
  );
  const origins = { tarball, git: `git+${pathToFileURL(checkout).href}` };
  const modules = subpaths(checkout);

  // The package is ESM only, and attw cannot expand `k8s/*` by itself.
  const entrypoints = modules.map((module) => module.replace('crdgen', '.'));
  run(checkout, ['npx', '--no', '--', 'attw', tarball, '--profile', 'esm-only', '--entrypoints', ...entrypoints]);
  console.log(`ok  attw: ${modules.length} subpaths`);

  const bins = NODE_MAJORS.length > 0 ? NODE_MAJORS.map(installNode) : [path.dirname(process.execPath)];
  for (const [index, bin] of bins.entries()) {
    for (const [origin, specifier] of Object.entries(origins)) {
      const versions = checkInstall(`${origin}-${index}`, specifier, bin, modules);
      console.log(`ok  from ${origin}: ${modules.length} subpaths with their types on ${versions}`);
    }
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
