// Services, their endpoints, Ingresses and NetworkPolicies.
import type * as core from '../../../k8s/core/v1.js';
import type * as discovery from '../../../k8s/discovery/v1.js';
import type * as networking from '../../../k8s/networking/v1.js';
import { isCidr } from '../../formats/addresses.js';
import { dns1035LabelProblem } from '../../names.js';
import { RELAXED } from '../lifecycle.js';
import {
  all,
  atLeastOne,
  atMostItems,
  between,
  each,
  exactlyOne,
  fields,
  listed,
  must,
  needs,
  oneOf,
  refuse,
  spelled,
  unique,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';
import {
  cidr,
  dnsLabel,
  domainPath,
  ip,
  isIp,
  labels,
  pathSegment,
  portName,
  portNumber,
  portOrName,
  protocol,
  qualifiedName,
  subdomain,
} from './values.js';

type Service = core.ServiceSpec;

/** Such a name may start with a digit from 1.36 on. */
export const serviceName: Rule<string> = (name, place) =>
  (place.request.minor >= RELAXED.serviceNames ? dnsLabel : spelled(dns1035LabelProblem))(name, place);

const reachableIp = all<string>(
  ip,
  must('not be unspecified, loopback or link-local', /^(?!0\.0\.0\.0$|127\.|169\.254\.|224\.0\.0\.|::1?$|fe80:)/i),
);
const namedIfSeveral = when<{ name?: string }[]>(({ length }) => length > 1, each(needs('name')));
const isHeadless = ({ clusterIP }: Service): boolean => clusterIP === 'None';
const clusterIp = must('be an IP address, or None', (text) => text === 'None' || isIp(text));
const isNew = (_: unknown, { old }: { old: unknown }): boolean => !old;

export const SERVICES: Table = {
  ServiceSpec: all<Service>(
    fields({
      type: listed,
      sessionAffinity: listed,
      externalTrafficPolicy: listed,
      ipFamilyPolicy: listed,
      selector: labels,
      healthCheckNodePort: portNumber,
      clusterIP: clusterIp,
      clusterIPs: all(atMostItems(2), each(clusterIp)),
      ipFamilies: all(unique(), each(oneOf('IPv4', 'IPv6'))),
      externalIPs: each(reachableIp),
      loadBalancerSourceRanges: each((range, place) => cidr(range.trim(), place)),
      loadBalancerClass: qualifiedName,
      trafficDistribution: (value, place) =>
        oneOf(
          'PreferClose',
          ...(place.request.minor >= RELAXED.preferSame ? ['PreferSameZone', 'PreferSameNode'] : []),
        )(value, place),
      sessionAffinityConfig: fields({ clientIP: fields({ timeoutSeconds: between(1, 86400) }) }),
      ports: all(
        namedIfSeveral,
        unique('name'),
        unique(({ port, protocol }) => `${port}/${protocol}`),
        unique(({ nodePort, protocol }) => nodePort && `${nodePort}/${protocol}`),
      ),
    }),
    when((spec) => spec.type !== 'ExternalName' && !isHeadless(spec), needs('ports')),
    when(({ type }) => type !== 'ExternalName', fields({ internalTrafficPolicy: listed })),
    when(
      ({ type }) => type === 'ExternalName',
      needs('externalName'),
      fields({ externalName: (name, place) => subdomain(name.replace(/\.$/, ''), place) }),
    ),
    refuse(
      'clusterIP',
      'cannot be None for this type',
      (spec) => isHeadless(spec) && (spec.type === 'NodePort' || spec.type === 'LoadBalancer'),
    ),
    // Only the allocator looks at the number, and only for these types.
    when(
      ({ type }) => type === 'NodePort' || type === 'LoadBalancer',
      fields({ ports: each(fields({ nodePort: portNumber })) }),
    ),
    when(({ type }) => type !== 'LoadBalancer', without('unless the type is LoadBalancer', 'loadBalancerSourceRanges')),
    // An update that changes the type may leave these behind, and the server then clears them.
    when(
      (spec, { old }) => !old || (old.spec as Service).type === spec.type,
      when(
        ({ type }) => type === 'ExternalName',
        without('for the type ExternalName', 'clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'),
      ),
      when(({ type }) => type === 'ClusterIP', fields({ ports: each(without('for the type ClusterIP', 'nodePort')) })),
      when(
        ({ type }) => type !== 'LoadBalancer',
        without('unless the type is LoadBalancer', 'loadBalancerClass', 'allocateLoadBalancerNodePorts'),
      ),
    ),
    when(
      isNew,
      refuse(
        'ipFamilyPolicy',
        'must be PreferDualStack or RequireDualStack for two families',
        (spec) =>
          spec.ipFamilies?.length === 2 &&
          !isHeadless(spec) &&
          (spec.ipFamilyPolicy ?? 'SingleStack') === 'SingleStack',
      ),
      refuse(
        'clusterIPs',
        'must start with clusterIP',
        ({ clusterIP, clusterIPs }) => clusterIPs && clusterIPs[0] !== clusterIP,
      ),
      when(
        ({ type, externalIPs }) => type === 'ExternalName' || (type === 'ClusterIP' && !externalIPs),
        without('in a Service that is not reached from outside', 'externalTrafficPolicy'),
      ),
      when(
        ({ type, externalTrafficPolicy }) => type !== 'LoadBalancer' || externalTrafficPolicy !== 'Local',
        without('unless a LoadBalancer has the externalTrafficPolicy Local', 'healthCheckNodePort'),
      ),
    ),
  ),
  ServicePort: all<core.ServicePort>(
    needs('port'),
    fields({
      name: dnsLabel,
      port: portNumber,
      targetPort: when(Boolean, portOrName),
      protocol,
      appProtocol: qualifiedName,
    }),
  ),
  EndpointSubset: all<core.EndpointSubset>(
    atLeastOne('addresses', 'notReadyAddresses'),
    fields({ ports: namedIfSeveral }),
  ),
  EndpointAddress: all<core.EndpointAddress>(
    needs('ip'),
    fields({ ip: reachableIp, hostname: dnsLabel, nodeName: subdomain }),
  ),
  EndpointPort: all<core.EndpointPort>(
    needs('port'),
    fields({ name: dnsLabel, port: portNumber, protocol, appProtocol: qualifiedName }),
  ),
};

const addressesAre = (type: string, rule: Rule<string>): Rule<discovery.EndpointSlice> =>
  when(({ addressType }) => addressType === type, fields({ endpoints: each(fields({ addresses: each(rule) })) }));

export const DISCOVERY: Table = {
  EndpointSlice: all<discovery.EndpointSlice>(
    needs('addressType'),
    fields({ addressType: listed, ports: unique('name'), endpoints: atMostItems(1000) }),
    addressesAre('IPv4', all(reachableIp, must('be an IPv4 address', /\./))),
    addressesAre('IPv6', all(reachableIp, must('be an IPv6 address', /:/))),
  ),
  Endpoint: all<discovery.Endpoint>(
    needs('addresses'),
    fields({ addresses: atMostItems(100), hostname: dnsLabel, nodeName: subdomain }),
  ),
  EndpointPort: fields<discovery.EndpointPort>({ name: when(Boolean, dnsLabel), protocol, appProtocol: qualifiedName }),
};

const host: Rule<string> = (name, place) => subdomain(name.replace(/^\*\./, 'x.'), place);
const localReference = all<core.TypedLocalObjectReference>(
  needs('kind', 'name'),
  fields({ apiGroup: subdomain, kind: pathSegment, name: pathSegment }),
);

/** For IPv6, only the lengths of the prefixes are compared. */
function isInside(inner: string, outer: string): boolean {
  const [[address = '', length], [outerAddress = '', outerLength]] = [inner.split('/'), outer.split('/')];
  if (Number(length) <= Number(outerLength)) return false;
  if (address.includes(':') || outerAddress.includes(':')) return address.includes(':') === outerAddress.includes(':');
  const network = (text: string): number =>
    Math.floor(text.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0) / 2 ** (32 - Number(outerLength)));
  return network(address) === network(outerAddress);
}

export const NETWORKING: Table = {
  Ingress: refuse<networking.Ingress>(
    'spec',
    'ingressClassName must agree with the annotation kubernetes.io/ingress.class',
    ({ metadata, spec }, { old }) => {
      const annotated = metadata.annotations?.['kubernetes.io/ingress.class'];
      return !old && annotated !== undefined && (spec.ingressClassName ?? annotated) !== annotated;
    },
  ),
  IngressSpec: all<networking.IngressSpec>(
    atLeastOne('rules', 'defaultBackend'),
    fields({ ingressClassName: subdomain }),
  ),
  IngressRule: fields<networking.IngressRule>({
    host: all(
      host,
      must('be a name, and no IP address', (name) => !isIp(name)),
    ),
    http: needs('paths'),
  }),
  IngressTLS: fields<networking.IngressTLS>({ hosts: each(host), secretName: subdomain }),
  HTTPIngressPath: all<networking.HTTPIngressPath>(
    needs('pathType'),
    fields({ pathType: listed, path: must('start with "/"', /^\//) }),
    when(
      ({ pathType }) => pathType === 'Exact' || pathType === 'Prefix',
      needs('path'),
      fields({
        path: must(
          'not have "//", "%2f", or "." or ".." as a part',
          (path) => !/\/\/|%2[fF]|\/\.\.?(?:\/|$)/.test(path),
        ),
      }),
    ),
  ),
  IngressBackend: all<networking.IngressBackend>(
    exactlyOne('service', 'resource'),
    fields({ resource: localReference }),
  ),
  IngressServiceBackend: all<networking.IngressServiceBackend>(needs('name'), fields({ name: serviceName })),
  ServiceBackendPort: all<networking.ServiceBackendPort>(
    exactlyOne('name', 'number'),
    fields({ name: portName, number: portNumber }),
  ),
  IngressClassSpec: all<networking.IngressClassSpec>(needs('controller'), fields({ controller: domainPath })),
  IngressClassParametersReference: all<networking.IngressClassParametersReference>(
    localReference,
    fields({ scope: oneOf('Cluster', 'Namespace'), namespace: dnsLabel }),
    when(({ scope }) => scope === 'Namespace', needs('namespace')),
    when(({ scope }) => scope === 'Cluster', without('for the scope Cluster', 'namespace')),
  ),
  NetworkPolicySpec: fields<networking.NetworkPolicySpec>({ policyTypes: all(atMostItems(2), each(listed)) }),
  NetworkPolicyPort: all<networking.NetworkPolicyPort>(
    fields({ protocol, port: portOrName, endPort: portNumber }),
    when(({ port }) => typeof port !== 'number', without('unless port is a number', 'endPort')),
    refuse(
      'endPort',
      'must be at least port',
      ({ port, endPort = Infinity }) => typeof port === 'number' && endPort < port,
    ),
  ),
  NetworkPolicyPeer: all<networking.NetworkPolicyPeer>(
    atLeastOne('podSelector', 'namespaceSelector', 'ipBlock'),
    when(({ ipBlock }) => ipBlock, without('beside ipBlock', 'podSelector', 'namespaceSelector')),
  ),
  IPBlock: all<networking.IPBlock>(
    needs('cidr'),
    fields({ cidr, except: each(cidr) }),
    ({ cidr: outer = '', except = [] }, place) => {
      if (isCidr(outer))
        each<string>(must(`be a smaller range inside ${outer}`, (inner) => !isCidr(inner) || isInside(inner, outer)))(
          except,
          place.at('except'),
        );
    },
  ),
};
