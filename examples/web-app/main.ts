import { runManager } from 'crdgen/runtime';
import { webAppController } from './controller.js';

await runManager({ controllers: [webAppController] });
