// What an operator needs in order to run: its manifests, and the module that its entry point imports.
import path from 'node:path';
import type { Config } from '../config/config.js';
import { locateSetting } from '../config/locate.js';
import { operatorNames } from '../config/operator.js';
import type { Api } from '../model/api.js';
import type { DeclaredController } from '../model/controller.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { GENERATED_NOTICE, type Emitted, type OutputFile } from '../model/output.js';
import { certManagerFiles } from './deploy/cert-manager.js';
import { deployment, namespace } from './deploy/deployment.js';
import { installationOf } from './deploy/installation.js';
import { baseReferences, REFERENCES_FILE } from './deploy/references.js';
import { selfManagedObjects } from './deploy/self-managed.js';
import { camelCase, pascalCase, stringLiteral } from './identifiers.js';
import { kustomization } from './operator-objects.js';
import { renderTemplate } from './template.js';
import { uniqueNames } from './unique-names.js';
import { deployedWebhooks } from './webhooks/plan.js';
import { generatedYaml } from './yaml.js';

/** Nothing unless the config names an operator. */
export function emitDeploy(apis: readonly Api[], controllers: readonly DeclaredController[], config: Config): Emitted {
  if (!config.operator.name) return { files: [] };
  const { ours, callers, duties, hasFinalizers } = installationOf(apis, controllers, config);
  const { selfManaged, hasWebhooks } = duties;
  const ownNamespace = namespace(config) ?? (hasWebhooks ? standInNamespace(config) : undefined);
  const inBase = (name: string, ...objects: object[]): OutputFile => ({
    path: `deploy/base/${name}`,
    text: generatedYaml(...objects),
  });

  const resources = [
    ownNamespace && 'namespace.yaml',
    config.outputs.crds && ours.length > 0 && '../../crds',
    config.outputs.rbac && '../../rbac',
    hasWebhooks && '../../webhooks',
    selfManaged && 'certificate.yaml',
    'deployment.yaml',
  ].filter((resource) => typeof resource === 'string');
  const configurations = hasWebhooks ? [REFERENCES_FILE] : undefined;
  const files = [
    inBase('kustomization.yaml', { ...kustomization(resources), configurations }),
    inBase('deployment.yaml', deployment(duties, config)),
    ...(ownNamespace ? [inBase('namespace.yaml', ownNamespace)] : []),
    ...(hasWebhooks ? [inBase(REFERENCES_FILE, baseReferences(selfManaged !== undefined))] : []),
    ...(selfManaged ? [inBase('certificate.yaml', ...selfManagedObjects(selfManaged, config))] : []),
    ...certManagerFiles(selfManaged ? [] : callers, config),
    { path: 'deploy/image.env', text: `# ${GENERATED_NOTICE}\nIMAGE=${operatorNames(config.operator).image}\n` },
  ];
  return { files, diagnostics: hasFinalizers && config.operator.watchNamespaces ? [strandedObjects(config)] : [] };
}

/** kustomize leaves it out of what it prints, but renames it in the selectors that name it. */
function standInNamespace(config: Config): object | undefined {
  const name = operatorNames(config.operator).namespace;
  const annotations = { 'config.kubernetes.io/local-config': 'true' };
  return name === 'default' ? { apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } } : undefined;
}

function strandedObjects(config: Config): Diagnostic {
  return warning(
    'finalizer-outlives-role',
    locateSetting(config, ['operator', 'watchNamespaces']),
    "deleting a watched namespace deletes the operator's Role there, and objects with its finalizer are then stranded",
    'Delete those objects before their namespace, or watch all namespaces.',
  );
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
    .flatMap(({ exported, isMigration }) => (exported ? { ...exported, isMigration } : []))
    .map(({ file, name, isMigration }) => {
      const local = nameFor(
        `${camelCase(path.parse(file).name)}${name === 'default' ? 'Controller' : pascalCase(name)}`,
      );
      const clause = name === 'default' ? local : `{ ${name} as ${local} }`;
      return { local, clause, isMigration, module: stringLiteral(specifierOf(file, config.out)) };
    });
  const hasWebhooks = deployedWebhooks(apis, config).length > 0;
  const text = renderTemplate('operator/operator.ts', { notice: GENERATED_NOTICE, imports, hasWebhooks });
  return { files: [{ path: 'operator.ts', text }] };
}

function specifierOf(file: string, folder: string): string {
  const relative = path.relative(folder, file).replaceAll(path.sep, '/');
  return relative.replace(/\.([mc]?)ts$/, '.$1js');
}
