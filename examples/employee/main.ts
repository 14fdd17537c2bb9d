import { runManager } from 'crdgen/runtime';
import mutation from '../../webhooks/example.com/v1/employee.mutating.js';
import { employeeController } from './controller.js';

await runManager({
  controllers: [employeeController],
  webhooks: [mutation],
  // CRDGEN_NAMESPACES chooses others.
  namespaces: ['default'],
});
