// What an operator needs in order to run: its manifests, and the module that its entry point imports.
import path from 'node:path';
import type { Config } from '../config/config.js';
import { operatorNames } from '../config/operator.js';
import type { Api } from '../model/api.js';
import type { DeclaredController } from '../model/controller.js';
import { GENERATED_NOTICE, type Emitted, type OutputFile } from '../model/output.js';
import { certManagerFiles } from './deploy/cert-manager.js';
import { deployment, namespace } from './deploy/deployment.js';
import { camelCase, pascalCase, stringLiteral } from './identifiers.js';
import { kustomization } from './operator-objects.js';
import { renderTemplate } from './template.js';
import { uniqueNames } from './unique-names.js';
import { deployedWebhooks } from './webhooks/plan.js';
import { generatedYaml } from './yaml.js';

/** Nothing unless the config names an operator. */
export function emitDeploy(apis: readonly Api[], controllers: readonly DeclaredController[], config: Config): Emitted {
  if (!config.operator.name) return { files: [] };
  const webhooks = deployedWebhooks(apis, config);
  const duties = { hasControllers: controllers.length > 0, hasWebhooks: webhooks.length > 0 };
  const ownNamespace = namespace(config);
  const inBase = (name: string, object: object): OutputFile => ({
    path: `deploy/base/${name}`,
    text: generatedYaml(object),
  });

  const resources = [
    ownNamespace && 'namespace.yaml',
    config.outputs.crds && apis.some(({ ours }) => ours) && '../../crds',
    config.outputs.rbac && '../../rbac',
    duties.hasWebhooks && '../../webhooks',
    'deployment.yaml',
  ].filter((resource) => typeof resource === 'string');
  const files = [
    inBase('kustomization.yaml', kustomization(resources)),
    inBase('deployment.yaml', deployment(duties, config)),
    ...(ownNamespace ? [inBase('namespace.yaml', ownNamespace)] : []),
    ...certManagerFiles(webhooks, config),
    { path: 'deploy/image.env', text: `# ${GENERATED_NOTICE}\nIMAGE=${operatorNames(config.operator).image}\n` },
  ];
  return { files };
}

/** `operator.ts`, which gathers the controllers and webhooks. Nothing unless the config names an operator. */
export function emitOperator(
  apis: readonly Api[],
  controllers: readonly DeclaredController[],
  config: Config,
): Emitted {
  if (!config.operator.name) return { files: [] };
  const nameFor = uniqueNames();
  const imports = controllers
    .flatMap(({ exported }) => exported ?? [])
    .map(({ file, name }) => {
      const local = nameFor(
        `${camelCase(path.parse(file).name)}${name === 'default' ? 'Controller' : pascalCase(name)}`,
      );
      const clause = name === 'default' ? local : `{ ${name} as ${local} }`;
      return { local, clause, module: stringLiteral(specifierOf(file, config.out)) };
    });
  const hasWebhooks = deployedWebhooks(apis, config).length > 0;
  const text = renderTemplate('operator/operator.ts', { notice: GENERATED_NOTICE, imports, hasWebhooks });
  return { files: [{ path: 'operator.ts', text }] };
}

function specifierOf(file: string, folder: string): string {
  const relative = path.relative(folder, file).replaceAll(path.sep, '/');
  return relative.replace(/\.([mc]?)ts$/, '.$1js');
}
