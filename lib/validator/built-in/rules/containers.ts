// A container and its parts. What depends on the rest of the pod is in pods.ts.
import type * as core from '../../../k8s/core/v1.js';
import { qualifiedNameProblem } from '../../names.js';
import { RELAXED } from '../lifecycle.js';
import {
  all,
  atMostOne,
  between,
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
  dataKey,
  dnsLabel,
  noBacksteps,
  notNegative,
  portName,
  portNumber,
  portOrName,
  positive,
  protocol,
  relativePath,
  subdomain,
} from './values.js';

export const unixId = between(0, 2 ** 31 - 1);

const printableName = must('have only printable ASCII characters other than "="', /^[ -<>-~]+$/);
const plainName = must(
  'have only letters, digits, "_", "-" and ".", and not start with a digit',
  /^(?!\.$|\.\.)[-._a-zA-Z][-.\w]*$/,
);
const variableName: Rule<string> = (name, place) =>
  (place.request.minor >= RELAXED.variableNames ? printableName : plainName)(name, place);

/** The fields of a pod that can be read, besides single labels and annotations. */
export const podField = (...paths: string[]): Rule<core.ObjectFieldSelector> =>
  fields({
    fieldPath(path, place) {
      const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(path) ?? [];
      const problem = qualifiedNameProblem(map === 'annotations' ? key.toLowerCase() : key);
      if (!map)
        oneOf(
          'metadata.name',
          'metadata.namespace',
          'metadata.uid',
          ...paths,
        )(path === 'spec.host' ? 'spec.nodeName' : path, place);
      else if (problem) place.refuse(`has a key that ${problem}`);
    },
  });

const DIVISORS = '0 1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei'.split(' ');
const succeedsOnce: Rule<core.Probe> = fields({ successThreshold: oneOf(1) });
const namedSource = all<{ name?: string }>(
  needs('name'),
  fields({ name: (name, place) => subdomain(name.replace(/(?<=.)-$/, 'a'), place) }),
);
const keySelector = all<core.SecretKeySelector>(needs('name', 'key'), fields({ name: subdomain, key: dataKey }));

const profile = (localName: Rule<string>): Rule<core.SeccompProfile> =>
  all(
    needs('type'),
    fields({ type: listed, localhostProfile: localName }),
    refuse(
      'localhostProfile',
      'is required for the type Localhost',
      ({ type, localhostProfile }) => type === 'Localhost' && localhostProfile === undefined,
    ),
    when(({ type }) => type !== 'Localhost', without('unless the type is Localhost', 'localhostProfile')),
  );

export const CONTAINERS: Table = {
  Container: all<core.Container>(
    needs('name', 'image'),
    fields({
      name: dnsLabel,
      imagePullPolicy: listed,
      terminationMessagePolicy: listed,
      ports: unique('name'),
      volumeMounts: unique('mountPath'),
      volumeDevices: all(unique('name'), unique('devicePath')),
      resizePolicy: unique('resourceName'),
      livenessProbe: succeedsOnce,
      startupProbe: succeedsOnce,
      readinessProbe: without('in a readiness probe', 'terminationGracePeriodSeconds'),
    }),
    refuse(
      'volumeMounts',
      'Bidirectional propagation needs a privileged container',
      ({ volumeMounts, securityContext }) =>
        !securityContext?.privileged &&
        volumeMounts?.some(({ mountPropagation }) => mountPropagation === 'Bidirectional'),
    ),
    refuse('volumeDevices', 'has a name or a path that volumeMounts has too', ({ volumeDevices, volumeMounts }) =>
      volumeDevices?.some(({ name, devicePath }) =>
        volumeMounts?.some((mount) => mount.name === name || mount.mountPath === devicePath),
      ),
    ),
  ),
  ContainerPort: all<core.ContainerPort>(
    needs('containerPort'),
    fields({ name: portName, containerPort: portNumber, hostPort: portNumber, protocol }),
  ),
  ContainerResizePolicy: all<core.ContainerResizePolicy>(
    needs('resourceName', 'restartPolicy'),
    fields({ resourceName: oneOf('cpu', 'memory'), restartPolicy: oneOf('NotRequired', 'RestartContainer') }),
  ),
  EnvVar: all<core.EnvVar>(needs('name'), fields({ name: variableName }), atMostOne('value', 'valueFrom')),
  EnvVarSource: all<core.EnvVarSource>(
    exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef'),
    fields({
      fieldRef: podField(
        'spec.nodeName',
        'spec.serviceAccountName',
        'status.hostIP',
        'status.hostIPs',
        'status.podIP',
        'status.podIPs',
      ),
    }),
  ),
  EnvFromSource: all<core.EnvFromSource>(exactlyOne('configMapRef', 'secretRef'), fields({ prefix: variableName })),
  ConfigMapEnvSource: namedSource,
  SecretEnvSource: namedSource,
  ConfigMapKeySelector: keySelector,
  SecretKeySelector: keySelector,
  ObjectFieldSelector: all<core.ObjectFieldSelector>(needs('fieldPath'), fields({ apiVersion: oneOf('v1') })),
  ResourceFieldSelector: all<core.ResourceFieldSelector>(
    needs('resource'),
    fields({
      resource: must(
        'be the limits or requests of a resource, such as "limits.cpu"',
        /^(?:limits|requests)\.(?:(?:cpu|memory|ephemeral-storage)$|hugepages-)/,
      ),
    }),
    ({ resource = '', divisor }, place) =>
      oneOf(...(resource.endsWith('.cpu') ? ['0', '1m', '1'] : DIVISORS))(divisor, place.at('divisor')),
  ),
  VolumeMount: all<core.VolumeMount>(
    needs('name', 'mountPath'),
    fields({
      subPath: relativePath,
      subPathExpr: relativePath,
      mountPropagation: listed,
      recursiveReadOnly: oneOf('Disabled', 'IfPossible', 'Enabled'),
    }),
    atMostOne('subPath', 'subPathExpr'),
    when(
      ({ recursiveReadOnly = 'Disabled' }) => recursiveReadOnly !== 'Disabled',
      needs('readOnly'),
      fields({ mountPropagation: oneOf('None') }),
    ),
  ),
  VolumeDevice: all<core.VolumeDevice>(needs('name', 'devicePath'), fields({ devicePath: noBacksteps })),
  Probe: all<core.Probe>(
    exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
    fields({
      initialDelaySeconds: notNegative,
      timeoutSeconds: notNegative,
      periodSeconds: notNegative,
      successThreshold: notNegative,
      failureThreshold: notNegative,
      terminationGracePeriodSeconds: positive,
    }),
  ),
  LifecycleHandler: exactlyOne<core.LifecycleHandler>('exec', 'httpGet', 'tcpSocket', 'sleep'),
  ExecAction: needs<core.ExecAction>('command'),
  HTTPGetAction: all<core.HTTPGetAction>(needs('port'), fields({ port: portOrName, scheme: listed })),
  HTTPHeader: all<core.HTTPHeader>(
    needs('name'),
    fields({ name: must('have only letters, digits and "-"', /^[-A-Za-z\d]+$/) }),
  ),
  TCPSocketAction: all<core.TCPSocketAction>(needs('port'), fields({ port: portOrName })),
  GRPCAction: all<core.GRPCAction>(needs('port'), fields({ port: portNumber })),
  SleepAction: fields<core.SleepAction>({
    seconds: (seconds, place) => (place.request.minor >= RELAXED.zeroSleep ? notNegative : positive)(seconds, place),
  }),
  SecurityContext: all<core.SecurityContext>(
    fields({ runAsUser: unixId, runAsGroup: unixId, procMount: listed }),
    refuse(
      'allowPrivilegeEscalation',
      'cannot be false in a container that is privileged or adds CAP_SYS_ADMIN',
      (context) =>
        context.allowPrivilegeEscalation === false &&
        (context.privileged || context.capabilities?.add?.includes('CAP_SYS_ADMIN')),
    ),
  ),
  SeccompProfile: profile(relativePath),
  AppArmorProfile: profile(
    must('not be empty or have spaces around it', (name) => name !== '' && name === name.trim()),
  ),
  WindowsSecurityContextOptions: fields<core.WindowsSecurityContextOptions>({
    gmsaCredentialSpecName: subdomain,
    gmsaCredentialSpec: must('not be empty', Boolean),
    runAsUserName: must(
      'be a user, or a domain and a user with "\\" between them',
      /^(?:[^\\]*\\)?(?![. ]+$)[^"/\\:;|=,+*?<>@[\]]+$/,
    ),
  }),
};
