// The volumes of pods, PersistentVolumes, claims and the classes of storage.
import type * as core from '../../../k8s/core/v1.js';
import type * as storage from '../../../k8s/storage/v1.js';
import { podField } from './containers.js';
import {
  all,
  atLeast,
  atMostOne,
  between,
  each,
  entries,
  exactlyOne,
  fields,
  listed,
  must,
  needs,
  oneOf,
  refuse,
  unique,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';
import {
  amount,
  annotations,
  dnsLabel,
  driverName,
  labels,
  noBacksteps,
  positiveAmount,
  qualifiedName,
  relativePath,
  subdomain,
} from './values.js';

export const SHARED_SOURCES = [
  'awsElasticBlockStore',
  'azureDisk',
  'azureFile',
  'cephfs',
  'cinder',
  'csi',
  'fc',
  'flexVolume',
  'flocker',
  'gcePersistentDisk',
  'glusterfs',
  'hostPath',
  'iscsi',
  'nfs',
  'photonPersistentDisk',
  'portworxVolume',
  'quobyte',
  'rbd',
  'scaleIO',
  'storageos',
  'vsphereVolume',
] as const;

const mode = between(0, 0o777);
const hasMode = fields<{ defaultMode?: number }>({ defaultMode: mode });
const filePath = all<string>(relativePath, must('not start with ".."', /^(?!\.\.)/));
const byte = between(0, 255);
const accessModes = all<string[]>(
  each(listed),
  refuse(
    undefined,
    'cannot have ReadWriteOncePod beside another mode',
    (modes) => modes.includes('ReadWriteOncePod') && new Set(modes).size > 1,
  ),
);
const secretReference = all<core.SecretReference>(
  needs('name', 'namespace'),
  fields({ name: subdomain, namespace: dnsLabel }),
);
const dataSource = all<core.TypedLocalObjectReference>(
  needs('name', 'kind'),
  refuse(
    'kind',
    'must be PersistentVolumeClaim where there is no apiGroup',
    ({ apiGroup, kind }) => !apiGroup && kind !== 'PersistentVolumeClaim',
  ),
);
const iscsi = all<core.ISCSIVolumeSource>(
  needs('targetPortal', 'iqn'),
  fields({ lun: byte, iqn: must('start with "iqn", "eui" or "naa"', /^(?:iqn|eui|naa)/) }),
  when(({ chapAuthDiscovery, chapAuthSession }) => chapAuthDiscovery || chapAuthSession, needs('secretRef')),
);
const projectedPaths = ({ sources = [] }: core.ProjectedVolumeSource): string[] =>
  sources.flatMap(({ secret, configMap, downwardAPI }) =>
    [secret, configMap, downwardAPI].flatMap((source) => source?.items?.map(({ path }) => path) ?? []),
  );

/** The same rule for a source in a pod and for its twin in a PersistentVolume. */
const twins = <T>(name: string, rule: Rule<T>): Table => ({
  [`${name}VolumeSource`]: rule,
  [`${name}PersistentVolumeSource`]: rule,
});

export const VOLUMES: Table = {
  Volume: all<core.Volume>(
    needs('name'),
    fields({ name: dnsLabel }),
    exactlyOne(
      'configMap',
      'secret',
      'emptyDir',
      'persistentVolumeClaim',
      'projected',
      'downwardAPI',
      'ephemeral',
      'image',
      'gitRepo',
      ...SHARED_SOURCES,
    ),
  ),
  ConfigMapVolumeSource: all<core.ConfigMapVolumeSource>(needs('name'), hasMode),
  SecretVolumeSource: all<core.SecretVolumeSource>(needs('secretName'), hasMode),
  DownwardAPIVolumeSource: hasMode,
  KeyToPath: all<core.KeyToPath>(needs('key', 'path'), fields({ path: filePath, mode })),
  DownwardAPIVolumeFile: all<core.DownwardAPIVolumeFile>(
    needs('path'),
    exactlyOne('fieldRef', 'resourceFieldRef'),
    fields({
      path: filePath,
      mode,
      fieldRef: podField('metadata.labels', 'metadata.annotations'),
      resourceFieldRef: needs('containerName'),
    }),
  ),
  ProjectedVolumeSource: all<core.ProjectedVolumeSource>(
    hasMode,
    refuse(
      'sources',
      'write the same path twice',
      (volume) => new Set(projectedPaths(volume)).size < projectedPaths(volume).length,
    ),
  ),
  VolumeProjection: all<core.VolumeProjection>(
    atMostOne('secret', 'configMap', 'downwardAPI', 'serviceAccountToken'),
    fields({ secret: needs('name'), configMap: needs('name') }),
  ),
  ServiceAccountTokenProjection: all<core.ServiceAccountTokenProjection>(
    needs('path'),
    fields({ path: filePath, expirationSeconds: between(600, 2 ** 32) }),
  ),
  EmptyDirVolumeSource: fields<core.EmptyDirVolumeSource>({ sizeLimit: amount }),
  HostPathVolumeSource: all<core.HostPathVolumeSource>(needs('path'), fields({ path: noBacksteps, type: listed })),
  PersistentVolumeClaimVolumeSource: needs<core.PersistentVolumeClaimVolumeSource>('claimName'),
  EphemeralVolumeSource: needs<core.EphemeralVolumeSource>('volumeClaimTemplate'),
  PersistentVolumeClaimTemplate: fields<core.PersistentVolumeClaimTemplate>({
    metadata: all(
      fields({ labels, annotations }),
      without("in a claim's template", 'name', 'generateName', 'namespace', 'finalizers', 'ownerReferences'),
    ),
  }),
  NFSVolumeSource: all<core.NFSVolumeSource>(
    needs('server', 'path'),
    fields({ path: must('be an absolute path', /^\//) }),
  ),
  LocalVolumeSource: all<core.LocalVolumeSource>(needs('path'), fields({ path: noBacksteps })),
  CSIVolumeSource: all<core.CSIVolumeSource>(
    needs('driver'),
    fields({ driver: driverName, nodePublishSecretRef: all(needs('name'), fields({ name: subdomain })) }),
  ),
  CSIPersistentVolumeSource: all<core.CSIPersistentVolumeSource>(
    needs('driver', 'volumeHandle'),
    fields({
      driver: driverName,
      controllerPublishSecretRef: secretReference,
      controllerExpandSecretRef: secretReference,
      nodePublishSecretRef: secretReference,
      nodeExpandSecretRef: secretReference,
    }),
  ),
  AWSElasticBlockStoreVolumeSource: all<core.AWSElasticBlockStoreVolumeSource>(
    needs('volumeID'),
    fields({ partition: byte }),
  ),
  GCEPersistentDiskVolumeSource: all<core.GCEPersistentDiskVolumeSource>(needs('pdName'), fields({ partition: byte })),
  AzureDiskVolumeSource: all<core.AzureDiskVolumeSource>(
    needs('diskName', 'diskURI'),
    fields({ cachingMode: listed, kind: listed }),
    when(
      ({ kind }) => kind === 'Managed',
      fields({ diskURI: must('start with "/subscriptions/" for a managed disk', /^\/subscriptions\//) }),
    ),
    when(
      ({ kind }) => kind !== 'Managed',
      fields({ diskURI: must('start with "https://" unless the kind is Managed', /^https:\/\//) }),
    ),
  ),
  FCVolumeSource: all<core.FCVolumeSource>(
    exactlyOne('targetWWNs', 'wwids'),
    when(
      ({ targetWWNs }) => targetWWNs,
      refuse('lun', 'is required', ({ lun }) => lun === undefined),
      fields({ lun: byte }),
    ),
  ),
  FlockerVolumeSource: exactlyOne<core.FlockerVolumeSource>('datasetName', 'datasetUUID'),
  GitRepoVolumeSource: all<core.GitRepoVolumeSource>(needs('repository'), fields({ directory: relativePath })),
  PhotonPersistentDiskVolumeSource: needs<core.PhotonPersistentDiskVolumeSource>('pdID'),
  PortworxVolumeSource: needs<core.PortworxVolumeSource>('volumeID'),
  QuobyteVolumeSource: needs<core.QuobyteVolumeSource>('registry', 'volume'),
  VsphereVirtualDiskVolumeSource: needs<core.VsphereVirtualDiskVolumeSource>('volumePath'),
  ...twins('AzureFile', needs<core.AzureFileVolumeSource>('secretName', 'shareName')),
  ...twins('CephFS', needs<core.CephFSVolumeSource>('monitors')),
  ...twins('Cinder', needs<core.CinderVolumeSource>('volumeID')),
  ...twins('Flex', needs<core.FlexVolumeSource>('driver')),
  ...twins('Glusterfs', needs<core.GlusterfsVolumeSource>('endpoints', 'path')),
  ...twins('ISCSI', iscsi),
  ...twins('RBD', needs<core.RBDVolumeSource>('monitors', 'image')),
  ...twins('ScaleIO', needs<core.ScaleIOVolumeSource>('gateway', 'system', 'volumeName')),
  ...twins('StorageOS', needs<core.StorageOSVolumeSource>('volumeName')),

  PersistentVolume: fields<core.PersistentVolume>({
    spec: all(
      needs('accessModes', 'capacity'),
      exactlyOne('local', ...SHARED_SOURCES),
      fields({
        accessModes,
        capacity: entries(oneOf('storage'), positiveAmount),
        persistentVolumeReclaimPolicy: listed,
        volumeMode: listed,
        storageClassName: subdomain,
        volumeAttributesClassName: subdomain,
        nodeAffinity: needs('required'),
      }),
      when(({ local }) => local, needs('nodeAffinity')),
      when(({ csi }) => !csi, without('without csi', 'volumeAttributesClassName')),
      refuse(
        'persistentVolumeReclaimPolicy',
        'cannot be Recycle for the root of the host',
        (spec) => spec.persistentVolumeReclaimPolicy === 'Recycle' && spec.hostPath?.path === '/',
      ),
    ),
  }),
  PersistentVolumeClaimSpec: all<core.PersistentVolumeClaimSpec>(
    needs('accessModes'),
    fields({
      accessModes,
      volumeMode: listed,
      storageClassName: when(Boolean, subdomain),
      volumeAttributesClassName: when(Boolean, subdomain),
      dataSource,
      dataSourceRef: dataSource,
      resources: ({ requests = {} }, place) =>
        all<typeof requests>(needs('storage'), fields({ storage: positiveAmount }))(requests, place.at('requests')),
    }),
  ),
};

const parameters = entries<string>(must('not be empty', Boolean));

export const STORAGE: Table = {
  StorageClass: all<storage.StorageClass>(
    needs('provisioner'),
    fields({
      provisioner: (name, place) => qualifiedName(name.toLowerCase(), place),
      parameters,
      reclaimPolicy: when(Boolean, oneOf('Delete', 'Retain')),
      volumeBindingMode: listed,
      allowedTopologies: each(
        needs('matchLabelExpressions'),
        fields({
          matchLabelExpressions: all(
            unique('key'),
            each(needs('key', 'values'), fields({ key: qualifiedName, values: unique() })),
          ),
        }),
      ),
    }),
  ),
  CSIDriverSpec: fields<storage.CSIDriverSpec>({
    fsGroupPolicy: oneOf('File', 'None', 'ReadWriteOnceWithFSType'),
    volumeLifecycleModes: each(oneOf('Persistent', 'Ephemeral')),
    tokenRequests: all(
      unique(({ audience = '' }) => audience),
      each(fields({ expirationSeconds: atLeast(600) })),
    ),
  }),
  VolumeAttributesClass: all<storage.VolumeAttributesClass>(
    needs('driverName', 'parameters'),
    fields({ driverName, parameters }),
  ),
};
