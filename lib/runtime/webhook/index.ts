export { defineConversion, defineMutatingWebhook, defineValidatingWebhook } from './define.js';
export type {
  AdmissionRequest,
  AdmissionSelector,
  AdmissionSettings,
  AdmissionWebhook,
  Admitted,
  ConnectedRequest,
  Conversion,
  Converted,
  Webhook,
} from './define.js';
export type { FieldCheck, StandardIssue, StandardValidator } from './checks.js';
export { startWebhookServer, type WebhookServer, type WebhookServerOptions } from './server.js';
