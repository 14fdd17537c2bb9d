import { Pod } from 'crdgen/k8s/core/v1';
import { runManager } from 'crdgen/runtime';
import { nginxController, OWNER_LABEL } from './controller.js';

await runManager({
  controllers: [nginxController],
  // Without this, every Pod in the cluster would be cached.
  selectors: [{ resource: Pod, labelSelector: OWNER_LABEL }],
});
