// A project's package.json: a new one, or what an existing one lacks.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isJsonObject, type JsonObject } from '../../lib/core/json.js';
import { readDocuments } from '../files/documents.js';
import { findFiles } from '../files/find.js';
import { readText } from '../files/read.js';
import { error, hasErrors, UsageError } from '../model/diagnostic.js';

const NPM_PLACEHOLDER = /no test specified/;
// Some of the runtime's dependencies are CommonJS, and need `require` inside an ES module bundle.
const BANNER = `import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);`;
const TOOLS = { '@types/node': '^20.19.0', esbuild: '^0.28.0', tsx: '^4.20.0', typescript: '~6.0' };

/** They run in cmd.exe too: no variables, no globs, and only double quotes. */
const SCRIPTS: Record<string, string> = {
  build: 'crdgen build && tsc && npm run bundle',
  bundle: `esbuild src/main.ts --bundle --platform=node --format=esm --target=node20 --outfile=dist/main.mjs --banner:js="${BANNER}"`,
  test: 'crdgen build && tsc && node scripts/run.mjs test',
  dev: 'crdgen dev',
  'docker-build': 'crdgen build && node scripts/run.mjs docker-build',
  'docker-push': 'crdgen build && node scripts/run.mjs docker-push',
  deploy: 'crdgen build && node scripts/run.mjs deploy deploy/cert-manager',
  undeploy: 'kubectl delete --ignore-not-found --kustomize deploy/cert-manager',
};

export class PackageJson {
  readonly file: string;
  readonly exists: boolean;
  private readonly before: JsonObject;

  constructor(private readonly root: string) {
    this.file = path.join(root, 'package.json');
    this.exists = existsSync(this.file);
    this.before = this.exists ? readObject(this.file) : {};
  }

  /** How the project already depends on a package, if it does. */
  dependency(name: string): string | undefined {
    const specifier = this.section('dependencies')[name] ?? this.section('devDependencies')[name];
    return typeof specifier === 'string' ? specifier : undefined;
  }

  /** The new text, which is undefined if nothing is lacking, and the user's scripts that stand in place of ours. */
  completed(project: { name: string; crdgen: string }): { text?: string; keptScripts: string[] } {
    this.checkModuleType();
    const theirs = Object.entries(this.section('scripts')).filter(([, line]) => !NPM_PLACEHOLDER.test(String(line)));
    const lacking = (packages: Record<string, string>): object =>
      Object.fromEntries(Object.entries(packages).filter(([name]) => this.dependency(name) === undefined));

    const after = {
      ...(this.exists ? this.before : { name: project.name, version: '0.1.0', private: true }),
      type: 'module',
      scripts: { ...this.section('scripts'), ...SCRIPTS, ...Object.fromEntries(theirs) },
      dependencies: { ...this.section('dependencies'), ...lacking({ crdgen: project.crdgen }) },
      devDependencies: { ...this.section('devDependencies'), ...lacking(TOOLS) },
    };
    const keptScripts = theirs
      .filter(([name, line]) => Object.hasOwn(SCRIPTS, name) && SCRIPTS[name] !== line)
      .map(([name]) => name);
    if (JSON.stringify(after) === JSON.stringify(this.before)) return { keptScripts };
    const indent = (this.exists && /^[ \t]+(?=")/m.exec(readText(this.file))?.[0]) || 2;
    return { text: `${JSON.stringify(after, null, indent)}\n`, keptScripts };
  }

  private section(name: string): JsonObject {
    const value = this.before[name];
    return isJsonObject(value) ? value : {};
  }

  /** Turning a package into ES modules changes what its .js files mean. */
  private checkModuleType(): void {
    if (this.before.type === 'module' || !existsSync(this.root)) return;
    const [script] = findFiles([this.root], ['.js']);
    if (script === undefined) return;
    const message = `an operator needs "type": "module", which would change how ${path.relative(this.root, script)} is run`;
    const hint = 'Set it in package.json yourself, or give crdgen init a folder of its own.';
    throw new UsageError(error('cannot-scaffold', { file: this.exists ? this.file : script }, message, hint));
  }
}

function readObject(file: string): JsonObject {
  const [document] = readDocuments(file);
  if (document && hasErrors(document.diagnostics)) throw new UsageError(...document.diagnostics);
  if (isJsonObject(document?.value)) return document.value;
  throw new UsageError(error('cannot-scaffold', { file, line: 1, column: 1 }, 'package.json must hold an object'));
}
