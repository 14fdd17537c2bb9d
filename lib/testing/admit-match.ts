// Whether the API server would call a webhook for a write, by its handlers, selectors and conditions.
import type { JsonObject } from '../core/json.js';
import {
  NAMESPACE_LABEL,
  namespaceSelectorOf,
  operationsFor,
  type Operation,
} from '../runtime/webhook/configuration.js';
import type { AdmissionSettings, AdmissionWebhook } from '../runtime/webhook/define.js';
import { selects } from '../validator/built-in/rules/values.js';
import { compilePolicy } from '../validator/admission/compile.js';
import { Evaluation } from '../validator/policy/evaluate.js';
import type { Resource as Stored } from '../validator/resource/write.js';
import { DEFAULT_VERSION } from '../validator/versions.js';

/** The `request` of an AdmissionReview. */
export type Review = JsonObject & { operation: Operation; object: Stored | null; oldObject: Stored | null };

/** A text is why the server refuses the write without a call. */
export function isCalled(webhook: AdmissionWebhook, review: Review, others: readonly object[]): boolean | string {
  const { settings = {} } = webhook;
  const objects = [review.object, review.oldObject].filter((object) => object !== null);
  const namespaceLabels = labelsOfNamespace(objects[0]!, others as Stored[]);
  return (
    operationsFor(webhook.type, (member) => Reflect.get(webhook, member) !== undefined).includes(review.operation) &&
    objects.some(({ metadata }) => selects(settings.objectSelector ?? {}, metadata.labels)) &&
    (!namespaceLabels || selects(namespaceSelectorOf(settings) ?? {}, namespaceLabels)) &&
    meetsConditions(settings, review)
  );
}

/** Undefined for an object of the cluster as a whole, unless it is a Namespace. */
function labelsOfNamespace(object: Stored, others: readonly Stored[]): Record<string, string> | undefined {
  const isNamespace = ({ apiVersion, kind }: Stored): boolean => apiVersion === 'v1' && kind === 'Namespace';
  const name = isNamespace(object) ? object.metadata.name : object.metadata.namespace;
  const namespace = [object, ...others].find((each) => isNamespace(each) && each.metadata.name === name);
  return name === undefined ? undefined : { ...namespace?.metadata.labels, [NAMESPACE_LABEL]: name };
}

/** The server runs them as it does a policy's. So they hold if a policy that always fails gets to its validation. */
function meetsConditions({ matchConditions, failurePolicy }: AdmissionSettings, review: Review): boolean | string {
  if (!matchConditions?.length) return true;
  const spec = { matchConditions, failurePolicy, validations: [{ expression: 'false' }] };
  const compiled = compilePolicy(spec, DEFAULT_VERSION);
  if (compiled.errors[0]) throw new TypeError(`A match condition is not valid: ${compiled.errors[0].message}`);
  const { object, oldObject, ...request } = review;
  const [outcome] = new Evaluation(spec, compiled, { object, oldObject, request }, { cost: 0 }).outcomes();
  if (outcome?.type === 'unchecked') throw new Error(`A match condition needs a cluster, for ${outcome.message}.`);
  return outcome !== undefined && (outcome.validation === 0 || outcome.message);
}
