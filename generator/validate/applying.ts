// The warning that a manifest which a create takes would fail a server-side apply.
import type { JsonObject } from '../../lib/core/json.js';
import { DEFINITION_TYPE } from '../../lib/validator/apply/merge-type.js';
import { checkApplied } from '../../lib/validator/apply/server-side.js';
import type { FieldError, ValidateOptions } from '../../lib/validator/index.js';
import type { Document } from '../files/documents.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';
import { findingOf } from './findings.js';

interface ApplyJudge {
  serverSideRefusals(object: JsonObject, options: ValidateOptions): FieldError[];
}

export const DEFINITIONS: ApplyJudge = {
  serverSideRefusals: (crd, { old }) => checkApplied(DEFINITION_TYPE, crd, old !== undefined),
};

/** For a valid document. Whoever says how it is sent gets that verdict and no warning. */
export function applyWarnings(document: Document, judge: ApplyJudge, options: ValidateOptions): Diagnostic[] {
  if (options.as ?? options.subresource) return [];
  return judge.serverSideRefusals(document.value as JsonObject, options).map((refusal) => {
    const finding = findingOf(refusal, document);
    const hint = `${finding.hint ?? ''} To choose how manifests are judged, use --as.`.trim();
    return warning('refused-by-apply', finding, `server-side apply would refuse this: ${finding.message}`, hint);
  });
}
