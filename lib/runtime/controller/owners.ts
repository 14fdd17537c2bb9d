import type { KubeObject, ObjectMetaInput, OwnerReference } from '../meta.js';
import type { Resource } from '../resource.js';

/** Put in a child's `ownerReferences`, it makes `owner` its controller: the child is deleted along with it. */
export function ownerReference(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true, blockOwnerDeletion: true };
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

export function byControllerUid(object: KubeObject): string[] {
  const owner = controllerOf(object);
  return owner ? [owner.uid] : [];
}

/** In any version. */
export function refersTo({ apiVersion, kind }: OwnerReference, resource: Resource): boolean {
  const group = apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
  return kind === resource.kind && group === resource.group;
}

/** A child's metadata with its owner added. The garbage collector would delete a child in another namespace. */
export function ownedMetadata<Meta extends ObjectMetaInput>(owner: KubeObject, child: Resource, metadata: Meta): Meta {
  const { namespace, name, uid } = owner.metadata;
  if (namespace !== undefined && (child.scope === 'Cluster' || (metadata.namespace ?? namespace) !== namespace)) {
    throw new Error(`${owner.kind} "${name}" cannot own ${child.kind} "${metadata.name}" outside its own namespace.`);
  }
  const others = (metadata.ownerReferences ?? []).filter((reference) => reference.uid !== uid);
  return {
    ...metadata,
    namespace: namespace ?? metadata.namespace,
    ownerReferences: [...others, ownerReference(owner)],
  };
}
