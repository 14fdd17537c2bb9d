// This file is yours: crdgen writes it once, and only if it is missing.
import { defineValidatingWebhook } from 'crdgen/runtime';
import { WebApp } from '../../../generated/clients/web.example.com/v1/webapp.client.js';

/**
 * Checks what the schema of WebApp cannot. Call `request.reject('spec.field', 'why')` for each fault, and
 * `request.warn('advice')` for what may pass. Handlers may be async.
 *
 * The API server calls only for the handlers that are here. To guard deletes too, add `delete(old, request)`.
 */
export default defineValidatingWebhook({
  for: WebApp,
  create(_object, _request) {},
  update(_object, _old, _request) {},
});
