import { runManager } from 'crdgen/runtime';
import validation from '../../webhooks/math.io/v1/simplemath.js';
import { simpleMathController } from './controller.js';

await runManager({ controllers: [simpleMathController], webhooks: [validation] });
