// Manifests sent by server-side apply and by the real kubectl's apply, judged by the server and by us.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { cloneJson, equalJson, stringifyJson } from '../../../lib/core/json.js';
import { LAST_APPLIED } from '../../../lib/validator/apply/client-side.js';
import { createValidator } from '../../../lib/validator/index.js';
import { temporaryFolder } from '../../support/project.js';
import { Random } from '../../support/random.js';
import { installableCrd, randomResource, rounded } from './resources.js';
import {
  collectionPath,
  inParallel,
  install,
  isAccepted,
  kubernetesVersion,
  withoutServerMetadata,
  type Report,
} from './server.js';
import { edited } from './values.js';

export function serverSideApply(plane, address: string, object, isDry = true) {
  const query = `?fieldManager=test&force=true&fieldValidation=Strict${isDry ? '&dryRun=All' : ''}`;
  return plane.request('PATCH', address + query, object, { contentType: 'application/apply-patch+yaml' });
}

/** One run of kubectl for all, since it is slow to start. The objects need distinct names within a kind. */
export function kubectlApply(plane, objects: any[], isDry = true) {
  const cwd = temporaryFolder(Object.fromEntries(objects.map((object, i) => [`in/${i}.json`, stringifyJson(object)])));
  const args = ['apply', '-f', 'in', '-o', 'name', '--cache-dir', 'cache', ...(isDry ? ['--dry-run=server'] : [])];
  const env = { ...process.env, KUBECONFIG: plane.kubeconfig };
  const { stdout, stderr } = spawnSync(path.join(plane.binaries, 'kubectl'), args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const [accepted, refusals] = [new Set(stdout.split('\n')), stderr.split(/^(?=Error from server|error: |Warning: )/m)];
  return objects.map(({ apiVersion, kind, metadata }, i) => {
    const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0]}` : '';
    const status = accepted.has(`${kind.toLowerCase()}${group}/${metadata.name}`) ? 200 : 400;
    return { status, body: { message: refusals.find((text) => text.includes(`in/${i}.json`)) } };
  });
}

function withoutCopy(object) {
  const { [LAST_APPLIED]: _, ...annotations } = object.metadata.annotations ?? {};
  const { annotations: _all, ...metadata } = object.metadata;
  return { ...object, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}

function faultOf(answer, ours, comparesStored: boolean) {
  // As in a create, comparing sets of objects has no fixed verdict.
  if ([answer.body, ...ours.errors].some(({ message }) => message?.includes('hash of unhashable type'))) return false;
  if (isAccepted(answer) !== ours.valid) return 'verdict';
  if (!ours.valid || !comparesStored) return false;
  const stored = withoutCopy(withoutServerMetadata(answer.body));
  return !equalJson(stored, withoutCopy(rounded(ours.stored))) && `stored ${JSON.stringify(stored)}`;
}

/** Applies about `count` random resources in each way, and then edits of some of them. */
export async function compareApplies(plane, report: Report, seed: number, count: number) {
  const random = new Random(seed);
  const crds = Array.from({ length: Math.ceil(count / 25) }, (_, i) =>
    installableCrd(random, `apply${seed}-${i}.example.com`),
  );
  await install(plane, ...crds);
  const schemaOf = (crd) => crd.spec.versions[0].schema.openAPIV3Schema;
  const addressOf = ({ crd, object }) => `${collectionPath(crd)}/${object.metadata.name}`;
  const judged = ({ crd, object, old }: any, as) =>
    createValidator(crd).validate(object, { as, old, kubernetesVersion });

  async function compare(as: string, kind: string, writes: any[]) {
    const answers: any[] =
      as === 'apply'
        ? kubectlApply(
            plane,
            writes.map(({ object }) => object),
            false,
          )
        : [];
    await inParallel([...writes.entries()], 8, async ([i, write]) => {
      answers[i] ??= await serverSideApply(plane, addressOf(write), write.object, false);
      if (isAccepted(answers[i])) answers[i] = await plane.request('GET', addressOf(write));
    });
    for (const [i, write] of writes.entries()) {
      const ours = judged(write, as);
      // The order of a merged list is the server's own.
      const fault = faultOf(answers[i], ours, !write.old || as === 'apply');
      report.record(`${as} ${kind}`, answers[i], fault, { ours, ...write, crd: schemaOf(write.crd) });
    }
    return writes.filter((_, i) => isAccepted(answers[i]));
  }

  for (const as of ['server-side-apply', 'apply']) {
    const writes = Array.from({ length: count }, (_, i) => {
      const crd = crds[i % crds.length];
      const noise = random.pick([0, 0.02, 0.1]);
      const tries = random.list(1, 12, () => ({
        crd,
        object: rounded(randomResource(random, crd, `${as}-${i}`, noise)),
      }));
      // Most random objects are refused whatever the way.
      return tries.find((write) => judged(write, 'apply').valid) ?? tries[0];
    });
    const updates: any[] = [];
    for (const write of await compare(as, 'create', writes)) {
      // Somebody else edits some of them meanwhile.
      const spec = rounded(edited(random, schemaOf(write.crd).properties.spec, write.object.spec) ?? null);
      if (random.chance(0.4)) await plane.request('PATCH', `${addressOf(write)}?fieldManager=other`, { spec });
      const { body: old } = await plane.request('GET', addressOf(write));
      const object = cloneJson(write.object);
      object.spec = rounded(edited(random, schemaOf(write.crd).properties.spec, object.spec) ?? null);
      // Without managedFields, we take an object for one whose owners `kubectl get` has hidden.
      if (write.crd.spec.versions[0].storage && old.metadata.managedFields) updates.push({ ...write, object, old });
    }
    await compare(as, 'update', updates);
  }
}
