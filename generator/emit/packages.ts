// The forms in which an operator is handed to others.
import type { Config } from '../config/config.js';
import type { Api } from '../model/api.js';
import type { DeclaredController } from '../model/controller.js';
import type { DeclaredHandlers } from '../model/handlers.js';
import type { Emitted } from '../model/output.js';
import { emitChart } from './chart/index.js';
import { installationOf } from './deploy/installation.js';
import { emitInstaller } from './installer.js';

export function emitPackages(
  apis: readonly Api[],
  controllers: readonly DeclaredController[],
  config: Config,
  handlers?: DeclaredHandlers,
): Emitted[] {
  const installation = installationOf(apis, controllers, config, handlers);
  return [
    ...(config.outputs.chart ? [emitChart(installation, config)] : []),
    ...(config.outputs.installer ? [emitInstaller(installation, config)] : []),
  ];
}
