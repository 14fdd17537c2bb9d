// `crdgen init`: the files of an operator project. It adds what is missing and replaces nothing.
import { copyFileSync, existsSync, mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { build } from '../build.js';
import { CONFIG_FILE, type Config } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import { DOMAIN, MAX_OPERATOR_NAME_LENGTH, OPERATOR_NAME } from '../config/operator.js';
import { renderTemplate } from '../emit/template.js';
import { toYaml } from '../emit/yaml.js';
import { error, UsageError } from '../model/diagnostic.js';
import { writing } from '../output/unwritable.js';
import { writeOnce } from '../output/write-once.js';
import { rewrite, withSettings } from './edit-file.js';
import { findInstallation, type Installation } from './installation.js';
import { PackageJson } from './package-json.js';
import type { ScaffoldResult } from './result.js';

export interface InitOptions {
  /** Made if it is missing. The working folder by default. */
  folder?: string;
  /** By default, the folder's. */
  name?: string;
  /** By default, example.com. */
  domain?: string;
}

/** npm leaves some dotfiles out of a package, so their templates have other names. */
const TEMPLATES = {
  'README.md': 'README.md',
  'tsconfig.json': 'tsconfig.json',
  'src/main.ts': 'src/main.ts',
  'scripts/run.mjs': 'scripts/run.mjs',
  'test/deploy.test.ts': 'test/deploy.test.ts',
  'deploy/default/kustomization.yaml': 'deploy/default/kustomization.yaml',
  'deploy/cert-manager/kustomization.yaml': 'deploy/cert-manager/kustomization.yaml',
  Dockerfile: 'Dockerfile',
  '.dockerignore': 'dockerignore',
  '.gitignore': 'gitignore',
  '.gitattributes': 'gitattributes',
  '.github/workflows/ci.yaml': 'ci.yaml',
};

export async function init(options: InitOptions = {}): Promise<ScaffoldResult> {
  const root = path.resolve(options.folder ?? '.');
  if (existsSync(root) && !statSync(root).isDirectory()) refuse(`${root} is a file, not a folder`);
  const config = await loadConfig(root);
  const { name, domain } = identityOf(options, config);
  const out = outFolderOf(config);

  // All that can be refused comes before the first write.
  const packageJson = new PackageJson(root);
  const crdgen = dependencyOn(packageJson.dependency('crdgen'), root);
  const { text: packageText, keptScripts } = packageJson.completed({ name, crdgen: crdgen.specifier });
  const configFile = path.join(root, CONFIG_FILE);
  const configText = existsSync(configFile) ? withSettings(configFile, ['operator'], { name, domain }) : undefined;

  const scalar = (text: string): string => toYaml(text).trimEnd();
  const settings = { name: scalar(name), domain: scalar(domain), image: scalar(`${name}:latest`) };
  const values = { name, out, isVendored: crdgen.specifier.startsWith('file:vendor/') };
  const { written: created, kept } = writeOnce(root, [
    { path: 'package.json', text: packageText ?? '' },
    { path: CONFIG_FILE, text: renderTemplate(`init/${CONFIG_FILE}`, settings) },
    ...Object.entries(TEMPLATES).map(([file, template]) => ({
      path: file,
      text: renderTemplate(`init/${template}`, values),
    })),
  ]);
  if (crdgen.tarball) created.push(...vendor(crdgen.tarball, root));

  const updated: string[] = [];
  for (const [file, text] of [
    [packageJson.file, packageText],
    [configFile, configText],
  ] as const) {
    if (text === undefined || !kept.includes(file)) continue;
    rewrite(file, text);
    updated.push(file);
  }

  const notes = crdgen.note ? [crdgen.note] : [];
  if (keptScripts.length > 0) notes.push(`package.json keeps its own scripts: ${keptScripts.join(', ')}.`);
  return {
    created,
    updated,
    kept: kept.filter((file) => !updated.includes(file)),
    notes,
    build: await build({ cwd: root }),
  };
}

function refuse(message: string, hint?: string): never {
  throw new UsageError(error('cannot-scaffold', undefined, message, hint));
}

function identityOf(options: InitOptions, { root, operator }: Config): { name: string; domain: string } {
  const fromFolder = path
    .basename(root)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const name = options.name ?? operator.name ?? fromFolder;
  const domain = options.domain ?? operator.domain ?? 'example.com';
  if (!new RegExp(OPERATOR_NAME).test(name) || name.length > MAX_OPERATOR_NAME_LENGTH) {
    const hint = `Give -p up to ${MAX_OPERATOR_NAME_LENGTH} lower-case letters, digits and dashes, starting with a letter.`;
    refuse(`"${name}" cannot name an operator`, hint);
  }
  if (!new RegExp(DOMAIN).test(domain))
    refuse(`"${domain}" is not a domain`, 'Give -d one in lower case, such as example.com.');

  for (const [key, value] of [
    ['name', name],
    ['domain', domain],
  ] as const) {
    const existing = operator[key] ?? value;
    if (existing !== value) refuse(`this project's ${key} is already ${existing}`, `Change it in ${CONFIG_FILE}.`);
  }
  return { name, domain };
}

/** It goes into scripts, imports and YAML as it is. */
function outFolderOf({ root, out }: Config): string {
  const relative = path.relative(root, out).replaceAll(path.sep, '/');
  if (/^\w[\w./-]*$/.test(relative)) return relative;
  return refuse(
    `the output folder "${relative}" must be inside the project, with only letters, digits and ._- in its path`,
  );
}

function dependencyOn(
  existing: string | undefined,
  root: string,
): { specifier: string; tarball?: string; note?: string } {
  const installation: Installation = existing ? { from: 'url', specifier: existing } : findInstallation();
  if (installation.from === 'tarball' && existsSync(installation.path)) {
    // Inside the project, where an image build and CI can reach it.
    return { specifier: `file:vendor/${path.basename(installation.path)}`, tarball: installation.path };
  }
  const specifier =
    'path' in installation
      ? `file:${path.relative(root, installation.path).replaceAll(path.sep, '/')}`
      : installation.specifier;
  if (installation.from === 'unknown') {
    return {
      specifier,
      note: `A global install does not record its origin. Check that crdgen@${specifier} is the package you mean.`,
    };
  }
  if (!/^(git\+)?file:(?!vendor\/)/.test(specifier)) return { specifier };
  return {
    specifier,
    note: `crdgen comes from ${specifier}, which an image build and CI cannot reach. See "Depending on crdgen" in its deployment docs.`,
  };
}

function vendor(tarball: string, root: string): string[] {
  const target = path.join(root, 'vendor', path.basename(tarball));
  if (existsSync(target)) return [];
  writing(target, () => {
    mkdirSync(path.dirname(target), { recursive: true });
    copyFileSync(tarball, target);
  });
  return [target];
}
