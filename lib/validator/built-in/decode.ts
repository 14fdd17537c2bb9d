// A request's body as the server decodes it into a built-in type. Nulls are gone afterwards, and so are the empty
// values that the server cannot tell from absent ones.
import { Buffer } from 'node:buffer';
import { cloneJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { fieldError, type FieldError } from '../field-error.js';
import { metadataShape, time } from '../metadata.js';
import { explicit, flag, float, int32, int64, listOf, malformed, mapOf, struct, text, type Shape } from '../shape.js';
import { canonicalQuantity } from './quantities.js';
import { schemaOfType, type TypeSchema } from './types.js';

const words = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

/** OpenAPI does not say where an empty value counts. For most strings it does not, and these are the others. */
const EMPTY_STRING_COUNTS = words(`
  apiGroup appProtocol cachingMode fsGroupChangePolicy fsGroupPolicy gmsaCredentialSpec gmsaCredentialSpecName
  ingressClassName internalTrafficPolicy ipFamilyPolicy loadBalancerClass localhostProfile managedBy mountPropagation
  nodeAffinityPolicy nodeTaintsPolicy pathType podReplacementPolicy preemptionPolicy procMount reclaimPolicy
  recursiveReadOnly resourceClaimName resourceClaimTemplateName runAsUserName runtimeClassName seLinuxChangePolicy
  selectPolicy supplementalGroupsPolicy timeZone trafficDistribution unhealthyPodEvictionPolicy completionMode
  volumeAttributesClassName volumeBindingMode volumeMode failurePolicy matchPolicy sideEffects reinvocationPolicy scope
  url holderIdentity succeededIndexes Container.restartPolicy HostPathVolumeSource.type NetworkPolicyPort.protocol
  PersistentVolumeClaimSpec.storageClassName PodDNSConfigOption.value Endpoint.hostname Endpoint.nodeName`);
const EMPTY_STRING_IS_ABSENT = words('RoleRef.apiGroup Subject.apiGroup');

/** For most numbers and booleans zero counts, and these are the others. */
const ZERO_IS_ABSENT = words(`
  minReadySeconds hostPort nodePort healthCheckNodePort initialDelaySeconds timeoutSeconds periodSeconds successThreshold
  failureThreshold number hostNetwork hostPID hostIPC readOnly stdin stdinOnce tty paused publishNotReadyAddresses
  unschedulable globalDefault insecureSkipTLSVerify`);
const ZERO_COUNTS = words(
  'ClientIPConfig.timeoutSeconds MutatingWebhook.timeoutSeconds ValidatingWebhook.timeoutSeconds',
);

const MICROSECOND_FIELDS = words('acquireTime renewTime eventTime lastObservedTime');
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const [MILLI, NANO] = [-3, -9];

const isByte = (item: unknown): boolean => item === null || (typeof item === 'number' && (item & 255) === item);

const bytes: Shape = {
  zero: '',
  decode(value, decoding) {
    if (Array.isArray(value) && value.every(isByte)) return Buffer.from(value as number[]).toString('base64');
    const joined = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : undefined;
    if (joined !== undefined && joined.length % 4 === 0 && BASE64.test(joined)) return joined;
    // The value may be a secret, so the message leaves it out.
    const hint = decoding.at[0] === 'data' ? 'Encode it, or put plain text in stringData.' : undefined;
    decoding.errors.push(fieldError('Malformed', decoding.at, 'must be a string of padded base64', hint));
    return undefined;
  },
};

const microTime: Shape = {
  zero: null,
  decode: (value, decoding) =>
    typeof value === 'string' && /:\d\d[.,]\d{6}[Z+-]/.test(value)
      ? time.decode(value, decoding)
      : malformed(value, 'a time with six decimals, such as "2024-01-02T03:04:05.000000Z"', decoding),
};

const quantity = (finest: number): Shape => ({
  zero: '0',
  decode(value, decoding) {
    // The server trims the JSON text, in which a tab or a line break is an escape and no space.
    const given = ['string', 'number', 'bigint'].includes(typeof value) ? String(value) : '';
    const canonical = /[\t-\r]/.test(given) ? undefined : canonicalQuantity(given.trim(), finest);
    return canonical ?? malformed(value, 'a quantity such as "500m" or "2Gi"', decoding);
  },
});

const intOrString: Shape = {
  zero: 0,
  keepsEmpty: true,
  decode(value, decoding) {
    if (typeof value === 'string') return value;
    return typeof value === 'number'
      ? int32.decode(value, decoding)
      : malformed(value, 'an integer or a string', decoding);
  },
};

const raw: Shape = { zero: null, keepsEmpty: true, decode: (value) => cloneJson(value as JsonValue) };

function shapeOf(schema: TypeSchema, field: string): Shape {
  const { ref, wellKnown, type, format, items, additionalProperties } = schema;
  if (ref) return shapeOfType(ref);
  if (wellKnown) return wellKnown === 'Quantity' ? quantity(NANO) : intOrString;
  if (items) return listOf(shapeOf(items, field));
  if (additionalProperties) {
    return mapOf(
      additionalProperties.wellKnown === 'Quantity' ? quantity(MILLI) : shapeOf(additionalProperties, field),
    );
  }
  if (format === 'byte') return bytes;
  if (format === 'date-time') return MICROSECOND_FIELDS.has(field) ? microTime : time;
  if (type === 'integer') return format === 'int32' ? int32 : int64;
  return { string: text, boolean: flag, number: float }[type ?? ''] ?? raw;
}

function emptyCounts(type: string, field: string, schema: TypeSchema): boolean {
  const qualified = `${type.slice(type.lastIndexOf('/') + 1)}.${field}`;
  if (schema.type === 'integer' || schema.type === 'boolean')
    return !ZERO_IS_ABSENT.has(field) || ZERO_COUNTS.has(qualified);
  if (qualified === 'HPAScalingRules.policies') return true;
  if (schema.type !== 'string' || EMPTY_STRING_IS_ABSENT.has(qualified)) return false;
  return EMPTY_STRING_COUNTS.has(field) || EMPTY_STRING_COUNTS.has(qualified);
}

function structOf(type: string): Shape {
  if (type === 'meta/v1/ObjectMeta') return metadataShape;
  const fields = Object.entries(schemaOfType(type).properties).map(([field, schema]): [string, Shape] => {
    const shape = shapeOf(schema, field);
    return [field, emptyCounts(type, field, schema) ? explicit(shape) : shape];
  });
  return struct(Object.fromEntries(fields));
}

const shapes = new Map<string, Shape>();

function shapeOfType(type: string): Shape {
  let inner: Shape | undefined;
  const shape: Shape = shapes.get(type) ?? {
    keepsEmpty: true,
    // A new one each time, since defaults are filled in later.
    get zero() {
      return {};
    },
    decode: (value, decoding) => (inner ??= structOf(type)).decode(value, decoding),
  };
  shapes.set(type, shape);
  return shape;
}

/** A well-typed copy of `given`, without the values that have an error. */
export function decodeObject(
  given: JsonObject,
  type: string,
  strict: boolean,
): { object: JsonObject; errors: FieldError[] } {
  const errors: FieldError[] = [];
  return { object: shapeOfType(type).decode(given, { at: [], errors, strict }) as JsonObject, errors };
}
