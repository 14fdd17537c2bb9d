import { runManager } from 'crdgen/runtime';
import conversion from '../../webhooks/boxes.example.com/v1alpha1/box.conversion.js';
import { boxController } from './controller.js';
import { simulatedRobot } from './robot.js';

await runManager({ controllers: [boxController(simulatedRobot)], webhooks: [conversion] });
