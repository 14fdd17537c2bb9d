// Words that tell a union's unnamed arms apart, taken from their content so that a new arm renames no other.
import { nameSegment } from '../identifiers.js';
import type { Field, Shape } from './shape.js';

function fieldsOf(arm: Shape): Field<Shape>[] | undefined {
  return arm.form === 'declared' && arm.body.form === 'object' ? arm.body.fields : undefined;
}

function literalOf({ type }: Field<Shape>): string | undefined {
  const shape = type.form === 'declared' ? type.body : type;
  return shape.form === 'code' && /^('|-?\d|true$|false$)/.test(shape.read) ? shape.read : undefined;
}

/** The value of the arm's discriminator, or else a field that sets it apart, or else its form. */
export function armLabel(arm: Shape, arms: readonly Shape[]): string {
  const fields = fieldsOf(arm);
  if (!fields) return nameSegment(arm.form === 'declared' ? 'union' : arm.form);

  const otherFields = arms.flatMap((other) => (other === arm ? [] : (fieldsOf(other) ?? [])));
  const namesakes = (field: Field<Shape>): Field<Shape>[] => otherFields.filter(({ name }) => name === field.name);
  const discriminator = fields.find((field) => {
    const literal = literalOf(field);
    return literal !== undefined && !field.optionalWhenRead && namesakes(field).every((f) => literalOf(f) !== literal);
  });
  if (discriminator) return nameSegment(literalOf(discriminator) ?? '');

  const required = fields.filter((field) => !field.optionalWhenRead);
  const telling = required.find((field) => namesakes(field).every((other) => other.optionalWhenRead));
  return nameSegment((telling ?? required[0] ?? fields[0])?.name ?? 'empty');
}
