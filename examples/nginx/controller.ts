import { Pod } from 'crdgen/k8s/core/v1';
import { ApiError, defineController, type Applied, type Client } from 'crdgen/runtime';
import { Nginx } from '../../generated/clients/example.com/v1/index.js';

/** Its value is the Nginx's uid, since a name may be too long for a label. */
export const OWNER_LABEL = 'example.com/nginx';

export const nginxController = defineController({
  for: Nginx,
  owns: [Pod],
  workers: 4,
  async reconcile(nginx, { owned, applyOwned, client, setStatus }) {
    const { replicas, image } = nginx.spec;
    // Fixed names make a repeated create harmless while the cache has not yet seen the first.
    const wanted = Array.from({ length: replicas }, (_, ordinal) => podName(nginx, ordinal));
    const pods = owned(Pod);
    const live = pods.filter(({ metadata }) => !metadata.deletionTimestamp);

    for (const pod of live) {
      // A node's shutdown can leave a Pod in either phase, and nothing restarts it.
      const hasEnded = pod.status?.phase === 'Failed' || pod.status?.phase === 'Succeeded';
      if (hasEnded || !wanted.includes(pod.metadata.name)) await deletePod(client(Pod), pod);
    }
    for (const name of wanted) {
      const pod = pods.find(({ metadata }) => metadata.name === name);
      const isOutdated = pod && !pod.metadata.deletionTimestamp && pod.spec?.containers[0]?.image !== image;
      if (!pod || isOutdated) await applyOwned(Pod, podFor(nginx, name));
    }
    // Each change to a Pod brings another reconcile, so this count catches up.
    await setStatus({ replicas: live.length, selector: `${OWNER_LABEL}=${nginx.metadata.uid}` });
  },
});

/** A name holds at most 253 characters. */
function podName({ metadata }: Nginx, ordinal: number): string {
  return `${metadata.name.length <= 250 ? metadata.name : metadata.uid}-${ordinal}`;
}

function podFor({ metadata, spec }: Nginx, name: string): Applied<typeof Pod> {
  return {
    metadata: { name, labels: { [OWNER_LABEL]: metadata.uid } },
    spec: { containers: [{ name: 'nginx', image: spec.image, ports: [{ containerPort: 80 }] }] },
  };
}

async function deletePod(pods: Client<typeof Pod>, { metadata }: Pod): Promise<void> {
  try {
    await pods.delete(metadata, { preconditions: { uid: metadata.uid } });
  } catch (error) {
    // The cache may still list a Pod that is gone, or has been replaced.
    if (!(error instanceof ApiError && ['NotFound', 'Conflict'].includes(error.reason))) throw error;
  }
}
