// This file is yours: crdgen writes it once, and only if it is missing.
import { defineValidatingWebhook } from 'crdgen/runtime';
import { Box } from '../../../generated/clients/boxes.example.com/v1/box.client.js';

/**
 * Checks what the schema of Box cannot. Call `request.reject('spec.field', 'why')` for each fault, and
 * `request.warn('advice')` for what may pass. Handlers may be async.
 */
export default defineValidatingWebhook({
  for: Box,
  create(_object, _request) {},
  update(_object, _old, _request) {},
  delete(_old, _request) {},
});
