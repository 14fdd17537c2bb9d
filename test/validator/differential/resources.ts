// Random creates, updates, status writes and scale writes, judged by the server and by us.
import { createValidator, validateDefinition } from '../../../lib/validator/index.js';
import { cloneJson, equalJson } from '../../../lib/core/json.js';
import { Random } from '../../support/random.js';
import { withTypos } from './formats.js';
import { randomCrd } from './schemas.js';
import {
  causesOf,
  collectionPath,
  CRDS,
  DRY_RUN,
  fieldList,
  hasKey,
  inParallel,
  install,
  isAccepted,
} from './server.js';
import { kubernetesVersion, withoutServerMetadata, type Report } from './server.js';
import { edited, randomMetadata, randomValue } from './values.js';

const CRDS_AT_ONCE = 20;

/** JSON.parse rounds the server's large integers, so ours are rounded too before they are compared. */
export const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? Number(item) : item)));

function faultOf(answer, ours, schema, comparesStored: boolean) {
  // Comparing sets of objects fails only if no other field differs first, and the server takes fields in random order.
  const messages = [answer.body.message, ...ours.errors.map(({ message }) => message)];
  if (messages.some((message) => message?.includes('hash of unhashable type'))) return false;
  if (isAccepted(answer) !== ours.valid) return 'verdict';
  if (ours.valid) {
    const stored = withoutServerMetadata(answer.body);
    if (!ours.stored.metadata.name) delete stored.metadata.name;
    return comparesStored && !equalJson(stored, rounded(ours.stored)) && `stored ${JSON.stringify(stored)}`;
  }
  if (answer.status === 500 && answer.body.message.includes('accessor error')) return false; // No Scale can be read.
  const isUndecodable = ours.errors.some(({ type }) => type === 'UnknownField' || type === 'Malformed');
  if (answer.body.message.includes('strict decoding error')) {
    const theirs = [...answer.body.message.matchAll(/unknown field "([^"]*)"/g)].map(([, path]) => path);
    const unknown = ours.errors.filter(({ type }) => type === 'UnknownField').map(({ path }) => path);
    return !equalJson(theirs.sort(), unknown.sort()) && 'unknown fields';
  }
  if (answer.status !== 422 || isUndecodable) return (answer.status === 422 || !isUndecodable) && 'decoding';
  // Which failed arm of a union is reported is a matter of taste, and it decides whether rules run.
  if (hasKey(schema, ['anyOf', 'oneOf']) && /\((any|one)Of\)/.test(answer.body.message)) return false;
  return !equalJson(causesOf(answer), fieldList(ours.errors)) && 'fields';
}

export function randomResource(random: Random, crd, name: string, noise: number, version = 'v1') {
  const metadata = { ...randomMetadata(random, noise), name, namespace: 'default' };
  const fields = randomValue(random, { ...crd.spec.versions[0].schema.openAPIV3Schema, enum: undefined }, noise);
  const body = typeof fields === 'object' && !Array.isArray(fields) ? fields : {};
  return { ...body, apiVersion: `${crd.spec.group}/${version}`, kind: 'Thing', metadata };
}

class Trial {
  private readonly schema;
  private readonly subresources;

  constructor(
    private readonly plane,
    private readonly report: Report,
    private readonly random: Random,
    private readonly crd,
  ) {
    const [{ schema, subresources }] = crd.spec.versions;
    [this.schema, this.subresources] = [schema.openAPIV3Schema, subresources];
  }

  private async compare(kind: string, method: string, path: string, object, options: any = {}) {
    const query = options.fieldValidation ? '?dryRun=All&fieldValidation=Ignore' : DRY_RUN;
    const answer = await this.plane.request(method, path + query, object);
    const ours = createValidator(this.crd).validate(object, { ...options, kubernetesVersion });
    const fault = faultOf(answer, ours, this.schema, kind !== 'scale');
    this.report.record(kind, answer, fault, { ours, object, ...options, crd: this.crd });
  }

  create() {
    const { random } = this;
    const name = random.chance(0.1) ? withTypos(random, random.pick(['a.b', 'a', 'longer-name'])) : 'new';
    const object = randomResource(this.random, this.crd, name, random.pick([0, 0.02, 0.1]));
    const options = random.chance(0.4) ? { fieldValidation: 'Ignore' } : {};
    return () => this.compare('create', 'POST', collectionPath(this.crd), object, options);
  }

  /** Stores an object that may well be invalid, and tries several writes to it. */
  updates(index: number, count: number) {
    const name = `${this.random.pick(['old', 'old', 'long-old'])}-${index}`;
    const first = randomResource(this.random, this.crd, name, this.random.pick([0, 0.03]), 'loose');
    const random = new Random(this.random.integer(0, 2 ** 30));
    const path = `${collectionPath(this.crd)}/${name}`;
    return async () => {
      await this.plane.request('POST', collectionPath(this.crd, 'loose'), rounded({ ...first, metadata: { name } }));
      const { body: old, status } = await this.plane.request('GET', path);
      for (let i = 0; i < count && status === 200; i++) await this.update(random, path, old);
    };
  }

  private update(random: Random, path: string, old) {
    const { apiVersion, kind, metadata } = old;
    if (this.subresources.scale && random.chance(0.25)) {
      const scale = {
        apiVersion: 'autoscaling/v1',
        kind: 'Scale',
        metadata: { name: metadata.name },
        spec: { replicas: random.integer(-1, 6) },
      };
      return this.compare('scale', 'PUT', `${path}/scale`, scale, { old, subresource: 'scale' });
    }
    const object = { ...cloneJson(old), metadata: { ...metadata, ...randomMetadata(random, 0.03) }, apiVersion, kind };
    for (const field of ['spec', 'status'].filter(() => random.chance(0.7))) {
      object[field] = edited(random, this.schema.properties[field], old[field]);
    }
    if (!this.subresources.status || random.chance(0.6)) return this.compare('update', 'PUT', path, object, { old });
    return this.compare('status', 'PUT', `${path}/status`, object, { old, subresource: 'status' });
  }
}

export function installableCrd(random: Random, group: string) {
  for (;;) {
    const crd = cloneJson(randomCrd(random, group));
    if (validateDefinition(crd, { kubernetesVersion }).length === 0) return crd;
  }
}

/** Makes at least `count` comparisons, about `perCrd` with each schema. */
export async function compareResources(plane, report: Report, seed: number, count: number, perCrd: number) {
  const random = new Random(seed);
  const goal = report.total + count;
  for (let batch = 0; report.total < goal; batch++) {
    const size = Math.min(CRDS_AT_ONCE, Math.ceil((goal - report.total) / perCrd) + 1);
    const crds = Array.from({ length: size }, (_, i) => installableCrd(random, `s${seed}-${batch}-${i}.example.com`));
    const installable: any[] = [];
    for (const crd of crds) {
      const answer = await plane.request('POST', CRDS + DRY_RUN, crd);
      report.record('definition', answer, !isAccepted(answer) && 'verdict', { crd });
      if (isAccepted(answer)) installable.push(crd);
    }
    await install(plane, ...installable);
    const requests = installable.flatMap((crd) => {
      const trial = new Trial(plane, report, random, crd);
      const creates = Array.from({ length: perCrd * 0.4 }, () => trial.create());
      // We take an old object to have its own version's defaults, which one stored through `loose` would lack.
      if (!crd.spec.versions[0].storage) return creates;
      return [...creates, ...Array.from({ length: perCrd * 0.15 }, (_, i) => trial.updates(i, 4))];
    });
    // The server holds each create for two seconds while a CRD is new, so many wait at once.
    await inParallel(requests, 64, (request) => request());
    for (const { metadata } of installable) await plane.request('DELETE', `${CRDS}/${metadata.name}`);
  }
}
