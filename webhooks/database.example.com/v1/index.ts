// This file is yours: crdgen writes it once, and only if it is missing.
import { defineValidatingWebhook } from 'crdgen/runtime';
import { Index } from '../../../generated/clients/database.example.com/v1/index.client.js';

/**
 * Checks what the schema of Index cannot. Call `request.reject('spec.field', 'why')` for each fault, and
 * `request.warn('advice')` for what may pass. Handlers may be async.
 */
export default defineValidatingWebhook({
  for: Index,
  create(_object, _request) {},
  update(_object, _old, _request) {},
  delete(_old, _request) {},
});
