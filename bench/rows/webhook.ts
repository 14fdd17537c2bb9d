// The time that a caller waits for an admission review, one at a time on a kept connection.
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { createCertificate, eventually, freePort } from '../../lib/testing/index.js';
import { node, start } from '../process.js';
import { check, medians, percentile, type Row, scaled } from '../row.js';
import { program, scratchFolder } from '../workspace.js';

const REVIEW_COUNT = 5000;
const WARM_UP_COUNT = 500;
const PATH = '/validate/math.io/v1/simplemaths?timeout=10s';

/** Every tenth divides by zero, and must be refused. */
async function review(agent: https.Agent, port: number, index: number): Promise<number> {
  const [uid, name] = [`review-${index}`, `math-${index}`];
  const spec = { number1: index, number2: index % 10, operation: 'divide' };
  const request = {
    uid,
    name,
    namespace: 'default',
    operation: 'CREATE',
    kind: { group: 'math.io', version: 'v1', kind: 'SimpleMath' },
    resource: { group: 'math.io', version: 'v1', resource: 'simplemaths' },
    userInfo: { username: 'bench' },
    object: { apiVersion: 'math.io/v1', kind: 'SimpleMath', metadata: { name, namespace: 'default' }, spec },
    oldObject: null,
  };
  const body = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request });
  const options = { agent, host: '127.0.0.1', port, path: PATH, method: 'POST' };

  const started = performance.now();
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    https
      .request({ ...options, headers: { 'content-type': 'application/json' } }, resolve)
      .on('error', reject)
      .end(body);
  });
  const { response } = (await json(answer)) as { response?: { uid: string; allowed: boolean } };
  const milliseconds = performance.now() - started;
  check(response?.uid === uid && response.allowed === (spec.number2 !== 0), `the right answer to ${uid}`);
  return milliseconds;
}

async function latencies(server: string, count: number): Promise<Record<string, number | undefined>> {
  const { cert, key } = await createCertificate();
  const port = await freePort();
  const running = start(node(program(server), String(port), scratchFolder({ 'tls.crt': cert, 'tls.key': key })));
  const agent = new https.Agent({ keepAlive: true, ca: cert });
  try {
    await running.during(eventually(() => review(agent, port, 1)));
    const times: number[] = [];
    for (let index = 0; index < WARM_UP_COUNT + count; index++) times.push(await review(agent, port, index));
    const { cpuSeconds, peakMegabytes } = await running.stop();
    const [p50, p99] = [0.5, 0.99].map((fraction) => percentile(times.slice(WARM_UP_COUNT), fraction));
    return { 'p50 ms': p50, 'p99 ms': p99, 'CPU s': cpuSeconds, 'Peak MB': peakMegabytes };
  } finally {
    agent.destroy();
    await running.stop();
  }
}

export const webhook: Row = {
  summary: "The webhook server's p50 and p99, beside a bare HTTPS handler",
  async measure(settings) {
    const count = scaled(REVIEW_COUNT, settings);
    const figures = await medians(settings.runs, {
      crdgen: () => latencies('crdgen-webhook.js', count),
      'bare node:https': () => latencies('bare-webhook.js', count),
    });
    return { title: `${count} admission reviews, after ${WARM_UP_COUNT} to warm up`, figures, targets: [] };
  },
};
