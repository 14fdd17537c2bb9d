// Generated TypeScript to CommonJS with declarations. ES modules can import that too, and there is only one copy of it.
import { GENERATED_NOTICE, type OutputFile } from '../model/output.js';
import { ts } from '../sources/typescript/compiler.js';

const OWN_IMPORT = /^(import .* from )'crdgen\/(.+)';$/gm;
const PACKED: Record<string, string> = { runtime: 'packed/client', validator: 'packed/validator' };

/** `clients/GROUP/VERSION/x.ts` becomes `GROUP/VERSION/x.js` and `x.d.ts`. */
export function compileClients(sources: readonly OutputFile[]): OutputFile[] {
  const compilerOptions = {
    module: ts.ModuleKind.CommonJS,
    target: ts.ScriptTarget.ES2022,
    newLine: ts.NewLineKind.LineFeed,
  };
  return sources.flatMap(({ path, text }) => {
    const source = text.replace(
      OWN_IMPORT,
      (_, head: string, module: string) => `${head}'../../lib/${PACKED[module] ?? module}.js';`,
    );
    const name = path.replace(/^clients\/|\.ts$/g, '');
    const code = ts.transpileModule(source, { compilerOptions: { ...compilerOptions, removeComments: true } });
    // These are data for the client beside them, and half of a deep schema's bytes are indentation.
    if (/\.(validator|outline)$/.test(name)) return [withNotice(`${name}.js`, code.outputText.replace(/^ +/gm, ''))];
    const files = [withNotice(`${name}.js`, code.outputText)];
    return [...files, withNotice(`${name}.d.ts`, ts.transpileDeclaration(source, { compilerOptions }).outputText)];
  });
}

/** By the notice, a later run knows that it may replace or remove the file. */
export function withNotice(path: string, text: string): OutputFile {
  return { path, text: `// ${GENERATED_NOTICE}\n${text}` };
}
