// What kustomize, the installer and the chart all start from.
import type { Config } from '../../config/config.js';
import type { Api } from '../../model/api.js';
import type { DeclaredController } from '../../model/controller.js';
import type { DeclaredHandlers } from '../../model/handlers.js';
import type { Manifest } from '../operator-objects.js';
import { operatorRoles } from '../rbac/operator-roles.js';
import { deployedWebhooks, type PlannedWebhook } from '../webhooks/plan.js';
import { convertedCrds, webhookConfigurations } from './callers.js';
import type { Duties } from './deployment.js';
import { selfManagedSettings } from './self-managed.js';

export interface Installation {
  ours: Api[];
  webhooks: PlannedWebhook[];
  /** The webhook configurations, and the names of the CRDs that the operator converts. */
  callers: Manifest[];
  duties: Duties;
  /** Whether a controller holds objects of a namespaced kind with a finalizer. */
  hasFinalizers: boolean;
  /** The ServiceAccount and its roles, under the names and for the namespaces of `config`. */
  rolesFor(config: Config): Manifest[];
}

export function installationOf(
  apis: readonly Api[],
  controllers: readonly DeclaredController[],
  config: Config,
  handlers?: DeclaredHandlers,
): Installation {
  const webhooks = deployedWebhooks(apis, config, handlers);
  const callers = [...webhookConfigurations(webhooks, config), ...convertedCrds(webhooks, config)];
  const hasWebhooks = webhooks.length > 0;
  const isSelfManaged = hasWebhooks && config.operator.certificates === 'self-managed';
  return {
    ours: apis.filter(({ ours }) => ours),
    webhooks,
    callers,
    duties: {
      hasControllers: controllers.length > 0,
      hasWebhooks,
      selfManaged: isSelfManaged ? selfManagedSettings(callers, config) : undefined,
    },
    hasFinalizers: controllers.some((controller) => controller.hasFinalizer && controller.for.scope === 'Namespaced'),
    rolesFor: (named) =>
      config.outputs.rbac ? ([...operatorRoles(controllers, named, handlers).values()].flat() as Manifest[]) : [],
  };
}
