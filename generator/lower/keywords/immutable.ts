// `x-immutable`: once set, a value can be neither changed nor removed. The server asks `self == oldSelf` only
// where both exist, so each field that may be missing on the way to it needs a rule on its parent.
import { error } from '../../model/diagnostic.js';
import { locationOf } from '../../model/schema.js';
import { conjunction, disjunction, negation, primary, selection } from '../conditions/cel-text.js';
import type { Draft } from '../draft.js';
import { INCOMPARABLE, isVisibleToCel, type Shape } from '../shape.js';

const KEYWORD = 'x-immutable';

export function lowerImmutable(draft: Draft): void {
  if (draft.flat[KEYWORD]) freeze(draft);
  else
    for (const [name, field] of draft.shape.fields)
      if (field.immutablePaths.length > 0) blockRemoval(draft, name, field);
}

function freeze(draft: Draft): void {
  const { scope, shape } = draft;
  const refuse = (message: string, hint: string): void =>
    draft.report(error('not-enforceable', draft.at(KEYWORD), message, hint));
  if (scope.role === 'root') {
    return refuse('a whole resource cannot be immutable: its status and metadata must change', 'Make spec immutable.');
  }
  if (scope.uncorrelated) {
    return refuse(
      'an immutable value cannot be inside a list without keys: the API server cannot tell which old item is which',
      'Give the list keys with @listType map and @listMapKey, or make the whole list immutable.',
    );
  }
  if (!isVisibleToCel(shape)) {
    return refuse(
      'a free-form value, or one of mixed types, cannot be immutable: CEL cannot see it',
      'Give it a type (a free-form object will do), or make the object around it immutable.',
    );
  }
  if (shape.incomparable)
    return refuse(`the API server cannot keep this immutable: ${INCOMPARABLE.cause}`, INCOMPARABLE.hint);
  draft.addRule({ rule: 'self == oldSelf', message: 'field is immutable' }, draft.at(KEYWORD));
  if (!scope.allow.includes('immutable-removal')) shape.immutablePaths = [[]];
}

/** The status subresource lets an object be created without its status, required or not. */
function mayBeMissing(parent: Shape, name: string): boolean {
  const field = parent.fields.get(name)!;
  const isRequired = parent.schema.required?.includes(name) && !(parent.isResource && name === 'status');
  return field.nullable || !(isRequired || field.schema.default !== undefined);
}

function blockRemoval(draft: Draft, name: string, field: Shape): void {
  const { shape } = draft;
  const paths = field.immutablePaths.map((path) => [name, ...path]);
  draft.scope.run.step(paths.length);
  const at = locationOf(paths[0]!.reduce((inner, step) => inner.fields.get(step)!, shape).flat, KEYWORD) ?? draft.at();
  shape.immutablePaths.push(...paths);
  if (!mayBeMissing(shape, name)) return;

  const unreachable = paths.flat().find((step) => selection('self', step) === undefined);
  if (unreachable !== undefined || !isVisibleToCel(shape)) {
    const cause = unreachable === undefined ? 'see a value of mixed types' : `name the field "${unreachable}"`;
    const message = `the API server cannot stop ${paths[0]!.join('.')} from being removed: CEL cannot ${cause}`;
    return draft.report(error('not-enforceable', at, message, `Make ${name} required.`));
  }
  draft.rewrite('immutable-removal');
  const hadOne = disjunction(paths.map((path) => conjunction(presenceTests(shape, path).map(primary))));
  const isCertain = paths.some((path) => presenceTests(shape, path).length === 1);
  const wasSet = isCertain ? primary(`has(${selection('oldSelf', name)})`) : hadOne;
  const rule = disjunction([negation(wasSet), primary(`has(${selection('self', name)})`)]).text;
  const message =
    paths[0]!.length === 1
      ? `${name} is immutable and cannot be removed`
      : `${name} cannot be removed: ${paths[0]!.join('.')} is immutable`;
  draft.scope.run.step(rule.length);
  draft.addRule({ rule, message }, at);
}

function presenceTests(shape: Shape, path: string[]): string[] {
  const tests: string[] = [];
  let [parent, expression] = [shape, 'oldSelf'];
  for (const name of path) {
    expression = selection(expression, name)!;
    if (mayBeMissing(parent, name)) tests.push(`has(${expression})`);
    parent = parent.fields.get(name)!;
  }
  return tests;
}
