// The least that a controller can do: list, watch, cache and patch, on kept connections. It survives no fault.
import fs from 'node:fs';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { createSolver } from './solver.js';

const { BENCH_URL, BENCH_TOKEN, BENCH_CA } = process.env;
const agent = new https.Agent({ keepAlive: true, ca: fs.readFileSync(BENCH_CA) });
const headers = { authorization: `Bearer ${BENCH_TOKEN}`, 'content-type': 'application/merge-patch+json' };

function send(method, path, body) {
  return new Promise((resolve, reject) => {
    const request = https.request(`${BENCH_URL}/apis/math.io/v1${path}`, { method, agent, headers }, (response) =>
      response.statusCode === 200 ? resolve(response) : reject(new Error(`${path}: ${response.statusCode}`)),
    );
    request.on('error', reject).end(body && JSON.stringify(body));
  });
}

async function call(method, path, body) {
  const response = await send(method, path, body);
  const chunks = [];
  await new Promise((resolve) => response.on('data', (chunk) => chunks.push(chunk)).on('end', resolve));
  return JSON.parse(Buffer.concat(chunks));
}

const see = createSolver(({ namespace, name }, patch) =>
  call('PATCH', `/namespaces/${namespace}/simplemaths/${name}/status`, patch),
);
const { items, metadata } = await call('GET', '/simplemaths');
const events = await send('GET', `/simplemaths?watch=true&resourceVersion=${metadata.resourceVersion}`);
createInterface({ input: events }).on('line', (line) => see(JSON.parse(line).object));
items.forEach(see);
