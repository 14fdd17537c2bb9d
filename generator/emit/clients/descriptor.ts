import type { Scope } from '../../../lib/validator/crd.js';
import { commentText, docComment, stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import { kindNames } from './names.js';

export interface Descriptor {
  group: string;
  version: string;
  kind: string;
  plural: string;
  scope: Scope;
  subresources: string[];
  /** The warning of a deprecated version, which may be empty. */
  deprecation?: string | undefined;
  /** The specifier of its outline, if it has one. */
  outlineModule?: string | undefined;
}

/** The constant that tells the runtime where the server keeps a kind. */
export function printDescriptor(descriptor: Descriptor): string {
  const { group, version, kind, plural, scope, subresources, deprecation } = descriptor;
  return renderTemplate('clients/descriptor.ts', {
    comment: docComment(deprecation === undefined ? '' : `@deprecated ${commentText(deprecation)}`.trimEnd()),
    names: kindNames(kind),
    group: stringLiteral(group),
    version: stringLiteral(version),
    kind: stringLiteral(kind),
    plural: stringLiteral(plural),
    scope: stringLiteral(scope),
    subresources: valueLiteral(subresources),
    outline: descriptor.outlineModule && stringLiteral(descriptor.outlineModule),
    subresourceType: subresources.map(stringLiteral).join(' | ') || 'never',
  });
}
