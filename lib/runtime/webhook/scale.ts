// A write to `/scale` reaches a webhook as a Scale, which has nothing of the object but its name and replicas.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { withReplicas } from '../../validator/resource/scale.js';
import { ResourceReader, type Session } from '../client/resource-reader.js';
import type { KubeObject } from '../meta.js';
import type { AdmissionWebhook } from './define.js';
import { BadRequestError } from './review.js';

export function replicasIn({ object, name }: JsonObject, { type, settings }: AdmissionWebhook): number {
  if (type !== 'validating' || !settings?.replicasPath) throw new BadRequestError(400, 'This webhook takes no Scale.');
  // The server leaves out a `replicas` of 0.
  const replicas = isJsonObject(object) && isJsonObject(object.spec) ? (object.spec.replicas ?? 0) : undefined;
  if (typeof replicas === 'number' && typeof name === 'string') return replicas;
  throw new BadRequestError(400, 'request.object must be a Scale, and request.name its name.');
}

/** If the object changes after it is read here, the server's write conflicts, or is reviewed again. */
export async function editBehindScale(
  webhook: AdmissionWebhook,
  { name, namespace }: JsonObject,
  replicas: number,
  session: Session,
): Promise<{ object: KubeObject; old: KubeObject }> {
  const key = { name: name as string, namespace: namespace as string | undefined };
  const old = await new ResourceReader(session, webhook.for).get(key);
  const specReplicasPath = webhook.settings!.replicasPath!;
  const object = withReplicas(old as object as JsonObject, { specReplicasPath }, replicas);
  if (!object) throw new Error(`the object has no place for ${specReplicasPath}`);
  return { object: object as object as KubeObject, old };
}
