// A controller that names a version which is not served can never list it, and so never starts.
import type TypeScript from 'typescript';
import { warning, type Diagnostic } from '../../model/diagnostic.js';
import { locate } from '../typescript/compiler.js';
import { ifReadable, type Constants } from './constants.js';

/** `call` is a declaration that has been read whole. */
export function unservedVersions(call: TypeScript.CallExpression, constants: Constants): Diagnostic[] {
  const declared = constants.properties(call.arguments[0]!);
  const listed = (key: string): TypeScript.Node[] => {
    const list = declared.get(key);
    return (list && ifReadable(() => constants.list(list))) ?? [];
  };
  const others = [...listed('watches'), ...listed('uses')].map((item) =>
    ifReadable(() => constants.properties(item).get('resource')),
  );
  return [declared.get('for'), ...listed('owns'), ...others].flatMap((node) => {
    const descriptor = node && ifReadable(() => constants.properties(node));
    const instead = descriptor?.get('servedInstead');
    if (!descriptor || !instead) return [];
    const [plural, version] = ['plural', 'version'].map((key) => constants.text(descriptor.get(key)!));
    const served = constants.list(instead).map((name) => constants.text(name));
    return warning(
      'version-not-served',
      locate(node),
      `${plural} are not served in ${version}, so the server refuses every call for them here`,
      served.length > 0 ? `Import the kind from ${served.join(' or ')}, or serve ${version}.` : `Serve ${version}.`,
    );
  });
}
