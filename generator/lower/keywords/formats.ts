// `format`. Beside one that it knows, the server checks types in another way: any string or list passes for a
// type that is not numeric, and nothing else passes for a value without a type.
import { knownFormat } from '../../../lib/validator/formats/index.js';
import { minorVersion } from '../../../lib/validator/versions.js';
import { CORRECTIONS } from '../../model/corrections.js';
import { warning } from '../../model/diagnostic.js';
import { implies, isOfType } from '../conditions/condition.js';
import { enforce } from '../conditions/enforce.js';
import type { Draft } from '../draft.js';
import { STRING } from '../types.js';

export function lowerFormat(draft: Draft): void {
  const { schema, shape, scope } = draft;
  const { type, format } = schema;
  if (!format) return;
  if (!knownFormat(format)) {
    if (knownFormat(format, minorVersion(scope.run.kubernetesVersion))) return;
    if (type !== 'string' || scope.allow.includes('unknown-format')) return;
    const message = `the API server does not know the format ${format}, and takes any string for it`;
    const hint = 'Use a pattern or a rule to have it checked.';
    return draft.report(warning('unknown-format', draft.at('format'), message, hint));
  }
  const isReadRightly = schema['x-kubernetes-int-or-string'] ?? /^(string|integer|number)$/.test(type ?? '');
  if (isReadRightly || !draft.rewrite('mixed-format')) return;
  delete schema.format;
  const condition = implies(isOfType(STRING, shape.types), { kind: 'format', format });
  enforce(draft, condition, 'format', `must have the format ${format}`);
}

/** For the finished node, since a union's arms have formats and patterns too. */
export function correctStrings(draft: Draft): void {
  for (const code of Object.keys(CORRECTIONS) as (keyof typeof CORRECTIONS)[]) {
    const corrected = CORRECTIONS[code].correct(draft.schema);
    if (corrected !== draft.schema && draft.rewrite(code)) Object.assign(draft.schema, corrected);
  }
}
