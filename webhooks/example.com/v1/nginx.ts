// This file is yours: crdgen writes it once, and only if it is missing.
import { defineValidatingWebhook } from 'crdgen/runtime';
import { Nginx } from '../../../generated/clients/example.com/v1/nginx.client.js';

/**
 * Checks what the schema of Nginx cannot. Call `request.reject('spec.field', 'why')` for each fault, and
 * `request.warn('advice')` for what may pass. Handlers may be async.
 */
export default defineValidatingWebhook({
  for: Nginx,
  create(_object, _request) {},
  update(_object, _old, _request) {},
  delete(_old, _request) {},
});
