// Checks that the tools of an API's consumers take a `<Kind>Input`, from a packed package and from generated code.
// Needs the npm registry: `npm run check-consumers`.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packageRoot } from '../generator/package.js';

const CONSUMERS = ['@kubernetes/client-node@1', '@pulumi/kubernetes@4', 'cdk8s@2', 'constructs@10'];
const usageOf = (module: string): string => `import type { KubernetesObjectApi } from '@kubernetes/client-node';
import { CustomResource } from '@pulumi/kubernetes/apiextensions/index.js';
import { ApiObject, type Chart } from 'cdk8s';
import type { SimpleMathInput } from '${module}';

export async function use(input: SimpleMathInput, api: KubernetesObjectApi, chart: Chart): Promise<number> {
  new CustomResource('sum', input);
  new ApiObject(chart, 'sum', input);
  // @ts-expect-error Fails unless the types have become any.
  await api.create({ ...input, metadata: { name: input.spec.number1 } });
  await api.patch(input);
  return (await api.create(input)).spec.number1;
}
`;

const project = fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-consumers-'));
const run = (cwd: string, program: string, ...args: string[]): void =>
  void execFileSync(program, args, { cwd, stdio: ['ignore', 'inherit', 'inherit'] });

try {
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, skipLibCheck: true, types: ['node'] };
  fs.writeFileSync(path.join(project, 'package.json'), '{"type": "module"}');
  fs.writeFileSync(path.join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));
  fs.writeFileSync(path.join(project, 'packed.ts'), usageOf('api/math.io/v1'));
  fs.writeFileSync(path.join(project, 'generated.ts'), usageOf('./math/index.js'));
  fs.cpSync(path.join(packageRoot, 'generated/clients/math.io/v1'), path.join(project, 'math'), { recursive: true });
  run(packageRoot, process.execPath, 'bin/crdgen.js', 'pack', 'api@1.0.0', '--out', path.join(project, 'api'));
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  run(project, 'npm', 'install', ...quietly, '--install-links', './api', '@types/node@20', ...CONSUMERS);
  fs.symlinkSync(packageRoot, path.join(project, 'node_modules/crdgen'));
  run(project, process.execPath, path.join(packageRoot, 'node_modules/typescript/bin/tsc'));
  console.log(`ok  ${CONSUMERS.slice(0, 3).join(', ')} take an Input, packed and generated`);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
} finally {
  fs.rmSync(project, { recursive: true, force: true });
}
