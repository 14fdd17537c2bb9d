// Asks a real API server about resources, with each CRD under a group of its own so that many can be installed at once.
import type { Evidence } from '../../generator/diff/change.js';
import { losses } from '../../generator/values/tree.js';
import { eventually, type ControlPlane } from '../../lib/testing/index.js';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import type { JsonObject } from '../../lib/core/json.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const REFUSALS = [400, 422];
let groupCount = 0;

export interface Answer {
  stored?: JsonObject;
  refusal?: string;
}

/** A CRD that is installed under a new group. */
export class Installed {
  private readonly group = `g${groupCount++}.example.com`;
  private writes: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly plane: ControlPlane,
    private readonly crd: CustomResourceDefinition,
  ) {}

  static async install(plane: ControlPlane, crd: CustomResourceDefinition): Promise<Installed> {
    const installed = new Installed(plane, crd);
    const { conversion: _, ...spec } = crd.spec;
    const copy = {
      apiVersion: crd.apiVersion,
      kind: crd.kind,
      metadata: { name: installed.name },
      spec: { ...spec, group: installed.group },
    };
    const { status, body } = await plane.request<{ message: string }>('POST', CRDS, copy);
    if (status !== 201) throw new Error(`The server refuses ${crd.metadata.name}: ${body.message}`);
    const served = spec.versions.find((version) => version.served)!;
    await eventually(async () => (await plane.request('GET', installed.collection(served.name))).status === 200);
    return installed;
  }

  private get name(): string {
    return `${this.crd.spec.names.plural}.${this.group}`;
  }

  private collection(version: string): string {
    const { scope, names } = this.crd.spec;
    return `/apis/${this.group}/${version}/${scope === 'Cluster' ? '' : 'namespaces/default/'}${names.plural}`;
  }

  async remove(): Promise<void> {
    await this.plane.request('DELETE', `${CRDS}/${this.name}`);
  }

  /** Creates the first object, replaces it with each of the others, and deletes it. One such run goes at a time. */
  write(objects: JsonObject[], { strict = true, withStatus = false } = {}): Promise<Answer> {
    const answer = this.writes.then(() => this.writeNow(objects, strict, withStatus));
    this.writes = answer;
    return answer;
  }

  private async writeNow(objects: JsonObject[], strict: boolean, withStatus: boolean): Promise<Answer> {
    const version = (objects[0]!.apiVersion as string).split('/')[1]!;
    const collection = this.collection(version);
    const item = `${collection}/${(objects[0]!.metadata as JsonObject).name as string}`;
    let stored: JsonObject | undefined;
    try {
      for (const object of objects) {
        for (const path of [stored ? item : collection, ...(withStatus ? [`${item}/status`] : [])]) {
          const resourceVersion = (stored?.metadata as JsonObject | undefined)?.resourceVersion;
          const sent = {
            ...object,
            apiVersion: `${this.group}/${version}`,
            metadata: { ...(object.metadata as JsonObject), resourceVersion },
          };
          const query = `?fieldValidation=${strict ? 'Strict' : 'Ignore'}`;
          const { status, body } = await this.plane.request<JsonObject>(stored ? 'PUT' : 'POST', path + query, sent);
          if (REFUSALS.includes(status)) return { refusal: body.message as string };
          if (status >= 300) throw new Error(`${path} answered ${status}: ${body.message as string}`);
          stored = body;
        }
      }
      return { stored: { ...stored, apiVersion: objects[0]!.apiVersion! } };
    } finally {
      if (stored) await this.plane.request('DELETE', item);
    }
  }
}

/** What is wrong with each piece of evidence, according to the server. Nothing, for one that holds. */
export async function faultsOf(
  plane: ControlPlane,
  crds: { old: CustomResourceDefinition; new: CustomResourceDefinition },
  evidence: Evidence[],
): Promise<string[]> {
  const [old, next] = await Promise.all([Installed.install(plane, crds.old), Installed.install(plane, crds.new)]);
  const faults = evidence.map(async ({ witness, witnessOld, witnessSubresource, effect }) => {
    const objects = witnessOld ? [witnessOld, witness] : [witness];
    const withStatus = witnessSubresource === 'status';
    const [before, after] = await Promise.all([
      old.write(objects, { withStatus }),
      next.write(objects, { withStatus, strict: effect === 'refused' }),
    ]);
    if (!before.stored) return [`the old CRD refuses it: ${before.refusal}`];
    const isStripped = after.stored !== undefined && !losses(witness, before.stored, after.stored).next().done;
    const actual = after.stored ? (isStripped ? 'stripped' : 'kept') : 'refused';
    return actual === effect ? [] : [`under the new CRD it is ${actual}, not ${effect}`];
  });
  const found = (await Promise.all(faults)).flatMap((fault, i) =>
    fault.map((text) => `${text}: ${JSON.stringify(evidence[i]).slice(0, 1000)}`),
  );
  await Promise.all([old.remove(), next.remove()]);
  return found;
}

/** Maps `items` with `width` of them under way at a time: the server makes the first write to a new CRD wait. */
export async function inBatches<T, R>(items: T[], width: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let i = 0; i < items.length; i += width)
    results.push(...(await Promise.all(items.slice(i, i + width).map(work))));
  return results;
}
