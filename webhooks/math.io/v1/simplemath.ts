import { defineValidatingWebhook, type AdmissionRequest } from 'crdgen/runtime';
import { SimpleMath, type SimpleMathSpec } from '../../../generated/clients/math.io/v1/simplemath.client.js';

function check({ operation, number2 }: SimpleMathSpec, request: AdmissionRequest): void {
  if (operation === 'divide' && number2 === 0) request.reject('spec.number2', 'cannot divide by zero');
}

export default defineValidatingWebhook({
  for: SimpleMath,
  create: ({ spec }, request) => check(spec, request),
  update: ({ spec }, _old, request) => check(spec, request),
});
