// The same check on crdgen's webhook server. Arguments: a port, and a folder with a certificate.
import { SimpleMath } from '../../dist/generated/clients/math.io/v1/index.js';
import { defineValidatingWebhook, startWebhookServer } from '../../dist/lib/runtime/index.js';

const [port, certDir] = process.argv.slice(2);

const webhook = defineValidatingWebhook({
  for: SimpleMath,
  create({ spec }, request) {
    if (spec.operation === 'divide' && spec.number2 === 0) request.reject('spec.number2', 'cannot divide by zero');
  },
});
await startWebhookServer({ webhooks: [webhook], certDir, port: Number(port), host: '127.0.0.1' });
process.on('SIGTERM', () => process.exit(0));
