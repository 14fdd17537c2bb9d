// `crdgen pack` as a function.
import path from 'node:path';
import { loadConfig } from '../config/load.js';
import { descriptorModules } from '../emit/clients/descriptors.js';
import { error, hasErrors, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { PACKED_DESCRIPTORS } from '../model/output.js';
import { writeOutput } from '../output/write.js';
import { buildApis } from '../pipeline/apis.js';
import { SourceReader } from '../pipeline/sources.js';
import { describePackage, parsePackageName } from './manifest.js';

export interface PackOptions {
  /** `NAME@VERSION`, such as `@shop/api@1.2.0`. */
  package: string;
  /** The folder to write the package into. */
  out: string;
  /** Where the config is, and what `out` is relative to. The working folder by default. */
  cwd?: string | undefined;
}

export interface PackResult {
  /** False if a diagnostic is an error. Nothing was written then. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The package's folder, as an absolute path. */
  out: string;
  /** What consumers can import, such as `@shop/api/example.com/v1`. */
  modules: string[];
}

/** Writes an npm package with the clients of the project's kinds, straight from the sources. */
export async function pack(options: PackOptions): Promise<PackResult> {
  const identity = parsePackageName(options.package);
  const config = await loadConfig(options.cwd ?? process.cwd());
  const out = path.resolve(options.cwd ?? '.', options.out);
  const holds = (folder: string, inner: string): boolean => (inner + path.sep).startsWith(folder + path.sep);
  if (holds(out, config.root) || [config.out, ...config.sources].some((folder) => holds(folder, out))) {
    const message = "the package needs a folder of its own, apart from the project's sources and generated files";
    throw new UsageError(error('usage', { file: out }, message, 'Try --out dist/package.'));
  }

  const sources = await new SourceReader().read(config);
  const built = buildApis(sources.resources, config, sources.manifests);
  const diagnostics = [...sources.diagnostics, ...built.diagnostics];
  const failed = { ok: false, diagnostics, out, modules: [] };
  if (built.apis.length === 0 && !hasErrors(diagnostics))
    diagnostics.push(error('no-kinds', undefined, 'the project has no kinds to pack'));
  if (hasErrors(diagnostics)) return failed;

  // Importing crdgen must not load the compiler.
  const { emitClients } = await import('../emit/clients/index.js');
  const [{ compileClients, withNotice }, { libraryFiles }] = await Promise.all([
    import('./compile.js'),
    import('./library.js'),
  ]);
  const emitted = await emitClients(built.apis);
  const clients = compileClients(emitted.files);
  const descriptors = [...descriptorModules(built.apis, config)].map(([file, text]) => {
    const name = path.relative(path.join(config.out, 'clients'), file).replaceAll(path.sep, '/');
    return withNotice(name.replace(/\.ts$/, PACKED_DESCRIPTORS), text);
  });
  const { files, modules } = describePackage(identity, built.apis, config.root);
  const plan = await writeOutput(out, [...files, ...clients, ...descriptors, ...libraryFiles(clients)]);
  diagnostics.push(...(emitted.diagnostics ?? []), ...plan.diagnostics);
  return hasErrors(diagnostics) ? failed : { ok: true, diagnostics, out, modules };
}
