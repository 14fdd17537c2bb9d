// Real Helm and kustomize, and projects to run them on.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { loadAll } from 'js-yaml';
import * as assert from 'uvu/assert';
import { build } from '../../generator/index.js';
import { BinariesUnavailableError, findProgram } from '../../lib/testing/binaries.js';
import { clusterSuite } from '../support/cluster.js';
import { temporaryFolder, temporaryProject } from '../support/project.js';

const programs = await Promise.all([
  findProgram('helm', 'kubernetes-helm', '3.19.0'),
  findProgram('helm', 'kubernetes-helm', '4.2.0'),
  findProgram('kustomize', 'kustomize', '5.8.1'),
]).catch((error) => {
  const isCi = !['', 'false', '0'].includes(process.env.CI ?? '');
  if (isCi || !(error instanceof BinariesUnavailableError)) throw error;
  console.error(`SKIPPED: these tests need Helm and kustomize. ${error.message}`);
  return undefined;
});

/** A `clusterSuite` that is also skipped where Helm and kustomize cannot be had. */
export function shipSuite(name: string) {
  const test = clusterSuite(name);
  return programs ? test : (Object.assign((title) => test.skip(title), test, { run() {} }) as typeof test);
}

const home = temporaryFolder();
const tool =
  (index: number) =>
  async (args: string[], plane?: { kubeconfig: string }): Promise<string> => {
    const env = { HOME: home, KUBECONFIG: plane?.kubeconfig ?? path.join(home, 'no-cluster') };
    return (await promisify(execFile)(programs[index], args, { env, maxBuffer: 1 << 28 })).stdout;
  };

/** Helm 3 upgrades with patches that it works out itself, and Helm 4 with server-side apply. */
export const [helm3, helm, kustomize] = [tool(0), tool(1), tool(2)];

export const objectsIn = (text: string): any[] => loadAll(text).filter(Boolean);
export const ofKind = (objects: any[], kind: string): any[] => objects.filter((object) => object.kind === kind);
export const valuesFile = (values: object): string =>
  `--values=${path.join(temporaryFolder({ 'values.json': JSON.stringify(values) }), 'values.json')}`;
export const variablesOf = (deployment): Record<string, string> =>
  Object.fromEntries(deployment.spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]));
export const byIdentity = (objects: any[]): Record<string, any> =>
  Object.fromEntries(objects.map((one) => [`${one.kind} ${one.metadata.namespace} ${one.metadata.name}`, one]));

export const orderSource = (version: string, fields = '', tags = ''): string => `
/**
 * @crd shop.example.com/${version}
 * ${tags}
 */
export interface Order { spec: { item: string; ${fields} } }
`;

const ORDER_CONTROLLER = `
import { defineController } from 'crdgen/runtime';
import { Order } from '../generated/clients/shop.example.com/v1/index.js';
export default defineController({ for: Order, reconcile() {} });
`;

/** The operator `shop`, with a controller and every type of webhook, not yet built. */
export function shopProject(operator = {}, files = {}): string {
  const webhooks = { 'shop.example.com/v1/Order': { validating: true, mutating: true, conversion: true } };
  const outputs = { chart: true, installer: true, docs: false, samples: false, 'json-schema': false };
  return temporaryProject({
    'crdgen.config.yaml': JSON.stringify({ outputs, operator: { name: 'shop', webhooks, ...operator } }, null, 2),
    'schemas/order.v1.ts': orderSource('v1', '', '@storage'),
    'schemas/order.v2.ts': orderSource('v2'),
    'controllers/order.ts': ORDER_CONTROLLER,
    ...files,
  });
}

export async function built(cwd: string): Promise<string> {
  const { ok, diagnostics } = await build({ cwd });
  assert.ok(ok, JSON.stringify(diagnostics));
  return cwd;
}

export const chartOf = (project: string): string => path.join(project, 'generated/chart');
